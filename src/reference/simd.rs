//! SIMD-512, version 1.1: eight Feistel ladders, fed by a 256-point transform of the block modulo 257.

use std::array::from_fn;
use std::sync::LazyLock;

/// One word for each ladder.
type Row = [u32; 8];
/// The rows A, B, C and D.
type State = [Row; 4];
type Block = [u8; BLOCK_BYTES];

const BLOCK_BYTES: usize = 128;
const MODULUS: u32 = 257;

/// The powers of 41, which has order 256.
const POWERS: [u32; 256] = {
    let mut powers = [1; 256];
    let mut i = 1;
    while i < 256 {
        powers[i] = powers[i - 1] * 41 % MODULUS;
        i += 1;
    }
    powers
};

/// By round. The feed-forward steps use the last round's.
const ROTATIONS: [[u32; 4]; 4] = [[3, 23, 17, 27], [28, 19, 22, 7], [29, 9, 15, 5], [4, 13, 10, 25]];

/// In step i, ladder j takes a word from ladder `j ^ PARTNERS[i % 7]`.
const PARTNERS: [usize; 7] = [1, 6, 2, 3, 5, 7, 4];

/// The row of the expanded message that each step takes, by round.
const ROW_ORDER: [[usize; 8]; 4] = [
    [4, 6, 0, 2, 7, 5, 3, 1],
    [15, 11, 12, 8, 9, 13, 10, 14],
    [17, 18, 23, 20, 22, 21, 16, 19],
    [30, 24, 25, 31, 27, 29, 28, 26],
];

static INITIAL_STATE: LazyLock<State> = LazyLock::new(|| compress([[0; 8]; 4], &zero_filled(b"SIMD-512 v1.1"), false));

/// The SIMD-512 digest of `message`.
pub fn simd512(message: &[u8]) -> [u8; 64] {
    let mut state = *INITIAL_STATE;
    for block in message.chunks(BLOCK_BYTES) {
        state = compress(state, &zero_filled(block), false);
    }
    let bits = 8 * message.len() as u64;
    state = compress(state, &zero_filled(&bits.to_le_bytes()), true);
    from_fn(|i| state.as_flattened()[i / 4].to_le_bytes()[i % 4])
}

fn zero_filled(bytes: &[u8]) -> Block {
    let mut block = [0; BLOCK_BYTES];
    block[..bytes.len()].copy_from_slice(bytes);
    block
}

fn compress(chain: State, block: &Block, is_final: bool) -> State {
    let points = transform(block, is_final);
    let mut state = chain;
    for (word, &bytes) in state.as_flattened_mut().iter_mut().zip(block.as_chunks().0) {
        *word ^= u32::from_le_bytes(bytes);
    }
    for (i, &row) in ROW_ORDER.as_flattened().iter().enumerate() {
        state = step(state, expanded_row(&points, row), i, ROTATIONS[i / 8]);
    }
    for (i, row) in (32..).zip(chain) {
        state = step(state, row, i, ROTATIONS[3]);
    }
    state
}

/// The block as a polynomial, plus X^255 and in the final block X^253, at each power of 41; in -128..=128.
fn transform(block: &Block, is_final: bool) -> [i16; 256] {
    let bit_reversed = |i: usize| usize::from((i as u8).reverse_bits());
    let mut values = [0; 256];
    for (i, &byte) in block.iter().enumerate() {
        values[bit_reversed(i)] = u32::from(byte);
    }
    values[bit_reversed(255)] = 1;
    values[bit_reversed(253)] = u32::from(is_final);

    // Each level adds less than the modulus to a value, so only the products need reducing.
    for half in (0..8).map(|level| 1 << level) {
        let stride = 128 / half;
        for part in values.chunks_exact_mut(2 * half) {
            for k in 0..half {
                let odd = part[half + k] * POWERS[k * stride] % MODULUS;
                part[half + k] = part[k] + MODULUS - odd;
                part[k] += odd;
            }
        }
    }
    values.map(|value| ((value + 128) % MODULUS) as i16 - 128)
}

/// The inner code: each word is two points, each multiplied by 185 or 233 modulo 2^16.
fn expanded_row(points: &[i16; 256], row: usize) -> Row {
    let (first, distance, factor) = match row {
        0..16 => (16 * row, 1, 185),
        16..24 => (16 * (row - 16), 128, 233),
        _ => (16 * (row - 24) + 1, 128, 233),
    };
    let code = |i: usize| u32::from((points[i] * factor) as u16);
    from_fn(|j| code(first + 2 * j) | code(first + 2 * j + distance) << 16)
}

fn step([a, b, c, d]: State, words: Row, i: usize, rotations: [u32; 4]) -> State {
    let boolean = if i % 8 < 4 { choose } else { majority };
    let partner = PARTNERS[i % 7];
    let rotated = a.map(|word| word.rotate_left(rotations[i % 4]));
    let mixed = from_fn(|j| {
        let sum = d[j].wrapping_add(words[j]).wrapping_add(boolean(a[j], b[j], c[j]));
        sum.rotate_left(rotations[(i + 1) % 4]).wrapping_add(rotated[j ^ partner])
    });
    [mixed, rotated, b, c]
}

fn choose(a: u32, b: u32, c: u32) -> u32 {
    (a & b) | (!a & c)
}

fn majority(a: u32, b: u32, c: u32) -> u32 {
    (a & b) | (a & c) | (b & c)
}
