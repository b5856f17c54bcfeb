//! scrypt's memory-hard ROMix (RFC 7914), with the Salsa20 and ChaCha cores that scrypt and NeoScrypt put into it.

use std::array;

/// 64 bytes of a state, as little-endian words.
pub type Part = [u32; 16];

/// The Salsa20 core.
pub fn salsa<const ROUNDS: usize>(input: Part) -> Part {
    #[inline(always)]
    fn quarter_round(x: &mut Part, a: usize, b: usize, c: usize, d: usize) {
        x[b] ^= x[a].wrapping_add(x[d]).rotate_left(7);
        x[c] ^= x[b].wrapping_add(x[a]).rotate_left(9);
        x[d] ^= x[c].wrapping_add(x[b]).rotate_left(13);
        x[a] ^= x[d].wrapping_add(x[c]).rotate_left(18);
    }
    run_core(input, ROUNDS, |x| {
        quarter_round(x, 0, 4, 8, 12);
        quarter_round(x, 5, 9, 13, 1);
        quarter_round(x, 10, 14, 2, 6);
        quarter_round(x, 15, 3, 7, 11);
        quarter_round(x, 0, 1, 2, 3);
        quarter_round(x, 5, 6, 7, 4);
        quarter_round(x, 10, 11, 8, 9);
        quarter_round(x, 15, 12, 13, 14);
    })
}

/// The ChaCha core.
pub fn chacha<const ROUNDS: usize>(input: Part) -> Part {
    #[inline(always)]
    fn quarter_round(x: &mut Part, a: usize, b: usize, c: usize, d: usize) {
        x[a] = x[a].wrapping_add(x[b]);
        x[d] = (x[d] ^ x[a]).rotate_left(16);
        x[c] = x[c].wrapping_add(x[d]);
        x[b] = (x[b] ^ x[c]).rotate_left(12);
        x[a] = x[a].wrapping_add(x[b]);
        x[d] = (x[d] ^ x[a]).rotate_left(8);
        x[c] = x[c].wrapping_add(x[d]);
        x[b] = (x[b] ^ x[c]).rotate_left(7);
    }
    run_core(input, ROUNDS, |x| {
        quarter_round(x, 0, 4, 8, 12);
        quarter_round(x, 1, 5, 9, 13);
        quarter_round(x, 2, 6, 10, 14);
        quarter_round(x, 3, 7, 11, 15);
        quarter_round(x, 0, 5, 10, 15);
        quarter_round(x, 1, 6, 11, 12);
        quarter_round(x, 2, 7, 8, 13);
        quarter_round(x, 3, 4, 9, 14);
    })
}

fn run_core(input: Part, rounds: usize, double_round: impl Fn(&mut Part)) -> Part {
    let mut x = input;
    for _ in 0..rounds / 2 {
        double_round(&mut x);
    }
    array::from_fn(|i| x[i].wrapping_add(input[i]))
}

/// The state after a pad of `rows` states is filled from `seed`, and after the pad is mixed back in.
///
/// # Panics
///
/// If `seed` is shorter than `PARTS` parts.
pub fn fill_and_mix<const PARTS: usize>(seed: &[u8], rows: usize, core: impl Fn(Part) -> Part) -> [Vec<u8>; 2] {
    let (words, _) = seed.as_chunks();
    let mut state: [Part; PARTS] = array::from_fn(|part| array::from_fn(|i| u32::from_le_bytes(words[16 * part + i])));
    let mut pad = Vec::with_capacity(rows);
    for _ in 0..rows {
        pad.push(state);
        state = block_mix(state, &core);
    }
    let filled = state;
    for _ in 0..rows {
        let row = &pad[state[PARTS - 1][0] as usize % rows];
        state = block_mix(array::from_fn(|i| xor(&state[i], &row[i])), &core);
    }
    [filled, state].map(|state| state.as_flattened().iter().flat_map(|word| word.to_le_bytes()).collect())
}

/// Chains the parts through the core, and puts the even results before the odd ones.
fn block_mix<const PARTS: usize>(state: [Part; PARTS], core: impl Fn(Part) -> Part) -> [Part; PARTS] {
    let mut mixed = state;
    let mut last = state[PARTS - 1];
    for (i, part) in state.iter().enumerate() {
        last = core(xor(&last, part));
        mixed[i / 2 + i % 2 * (PARTS / 2)] = last;
    }
    mixed
}

fn xor(a: &Part, b: &Part) -> Part {
    array::from_fn(|i| a[i] ^ b[i])
}
