//! Luffa-512, version 2: five lanes of eight big-endian words.

use std::array::from_fn;
use std::sync::LazyLock;

type Lane = [u32; 8];
type State = [Lane; 5];

const BLOCK_BYTES: usize = 32;
const STEPS: usize = 8;

const INITIAL_STATE: State = [
    [0x6d251e69, 0x44b051e0, 0x4eaa6fb4, 0xdbf78465, 0x6e292011, 0x90152df4, 0xee058139, 0xdef610bb],
    [0xc3b44b95, 0xd9d2f256, 0x70eee9a0, 0xde099fa3, 0x5d9b0557, 0x8fc944b3, 0xcf1ccf0e, 0x746cd581],
    [0xf7efc89d, 0x5dba5781, 0x04016ce5, 0xad659c05, 0x0306194f, 0x666d1836, 0x24aa230a, 0x8b264ae7],
    [0x858075d5, 0x36d79cce, 0xe571f7d7, 0x204b1f67, 0x35870c6a, 0x57e9e923, 0x14bcb808, 0x7cde72ce],
    [0x6c68e9be, 0x5ec41e22, 0xc825b7c7, 0xaffb4363, 0xf5df3999, 0x0fc688f1, 0xb07224cc, 0x03e86cea],
];

/// Where each lane's constant generator starts.
const SEEDS: [u64; 5] =
    [0x181cca53_380cde06, 0x5b6f0876_f16f8594, 0x7e106ce9_38979cb0, 0xbb62f364_92e93c29, 0x9a025047_cff2a940];

/// What each step adds to words 0 and 4, by lane and step: the output of a 64-bit shift register.
static STEP_CONSTANTS: LazyLock<[[[u32; 2]; STEPS]; 5]> = LazyLock::new(|| {
    SEEDS.map(|mut register| {
        let mut next = || {
            let feedback = (register >> 63) * 0xc4d6496c_55c61c8d;
            register = ((register << 1) ^ feedback).rotate_left(32);
            register as u32
        };
        from_fn(|_| [next(), next()])
    })
});

/// The Luffa-512 digest of `message`.
pub fn luffa512(message: &[u8]) -> [u8; 64] {
    let mut state = INITIAL_STATE;
    let (blocks, tail) = message.as_chunks();
    let mut last = [0; BLOCK_BYTES];
    last[..tail.len()].copy_from_slice(tail);
    last[tail.len()] = 0x80;
    for block in blocks.iter().chain([&last]) {
        round(&mut state, block);
    }

    let mut digest = [0; 64];
    for half in digest.chunks_exact_mut(32) {
        round(&mut state, &[0; BLOCK_BYTES]);
        half.copy_from_slice(sum_of(&state).map(u32::to_be_bytes).as_flattened());
    }
    digest
}

fn round(state: &mut State, block: &[u8; BLOCK_BYTES]) {
    let (words, _) = block.as_chunks();
    inject_message(state, from_fn(|i| u32::from_be_bytes(words[i])));
    for (j, lane) in state.iter_mut().enumerate() {
        tweak(lane, j as u32);
        for &constants in &STEP_CONSTANTS[j] {
            step(lane, constants);
        }
    }
}

fn inject_message(state: &mut State, mut block: Lane) {
    let feedback = times2(sum_of(state));
    let fed = state.map(|lane| xor(lane, feedback));
    let mixed: State = from_fn(|j| xor(times2(fed[j]), fed[(j + 1) % 5]));
    for (j, lane) in state.iter_mut().enumerate() {
        *lane = xor(xor(times2(mixed[j]), mixed[(j + 4) % 5]), block);
        block = times2(block);
    }
}

fn tweak(lane: &mut Lane, j: u32) {
    for word in &mut lane[4..] {
        *word = word.rotate_left(j);
    }
}

fn step(a: &mut Lane, constants: [u32; 2]) {
    [a[0], a[1], a[2], a[3]] = sub_crumb([a[0], a[1], a[2], a[3]]);
    [a[5], a[6], a[7], a[4]] = sub_crumb([a[5], a[6], a[7], a[4]]);
    for k in 0..4 {
        (a[k], a[k + 4]) = mix_word(a[k], a[k + 4]);
    }
    a[0] ^= constants[0];
    a[4] ^= constants[1];
}

/// The S-box 13 14 0 1 5 10 7 6 11 3 9 12 15 8 2 4 on 32 crumbs at once; word i holds bit i of each.
fn sub_crumb([a0, a1, a2, a3]: [u32; 4]) -> [u32; 4] {
    let p = (a0 | a1) ^ a3;
    let q = (a0 | a3) ^ a2;
    let bit3 = (p | !q) ^ a1;
    let bit0 = (bit3 & !a0) | (!bit3 & q);
    [bit0, !(a0 ^ p ^ bit0), a0 ^ q ^ bit3, bit3]
}

fn mix_word(mut left: u32, mut right: u32) -> (u32, u32) {
    right ^= left;
    left = left.rotate_left(2) ^ right;
    right = right.rotate_left(14) ^ left;
    left = left.rotate_left(10) ^ right;
    (left, right.rotate_left(1))
}

/// Multiplies by x modulo x^8 + x^4 + x^3 + x + 1; word i is the coefficient of x^i.
fn times2(a: Lane) -> Lane {
    [a[7], a[0] ^ a[7], a[1], a[2] ^ a[7], a[3] ^ a[7], a[4], a[5], a[6]]
}

fn sum_of(state: &State) -> Lane {
    state.iter().copied().fold([0; 8], xor)
}

fn xor(a: Lane, b: Lane) -> Lane {
    from_fn(|i| a[i] ^ b[i])
}
