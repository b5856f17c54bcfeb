//! BLAKE-512, the SHA-3 finalist: 16 rounds, big-endian words, no salt.

use std::array;

const BLOCK: usize = 128;
const ROUNDS: usize = 16;

#[rustfmt::skip]
const IV: [u64; 8] = [
    0x6a09e667f3bcc908, 0xbb67ae8584caa73b, 0x3c6ef372fe94f82b, 0xa54ff53a5f1d36f1,
    0x510e527fade682d1, 0x9b05688c2b3e6c1f, 0x1f83d9abfb41bd6b, 0x5be0cd19137e2179,
];

/// The first digits of pi's fraction.
#[rustfmt::skip]
const PI: [u64; 16] = [
    0x243f6a8885a308d3, 0x13198a2e03707344, 0xa4093822299f31d0, 0x082efa98ec4e6c89,
    0x452821e638d01377, 0xbe5466cf34e90c6c, 0xc0ac29b7c97c50dd, 0x3f84d5b5b5470917,
    0x9216d5d98979fb1b, 0xd1310ba698dfb5ac, 0x2ffd72dbd01adfb7, 0xb8e1afed6a267e96,
    0xba7c9045f12c7f99, 0x24a19947b3916cf7, 0x0801f2e2858efc16, 0x636920d871574e69,
];

const SIGMA: [[usize; 16]; 10] = [
    [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15],
    [14, 10, 4, 8, 9, 15, 13, 6, 1, 12, 0, 2, 11, 7, 5, 3],
    [11, 8, 12, 0, 5, 2, 15, 13, 10, 14, 3, 6, 7, 1, 9, 4],
    [7, 9, 3, 1, 13, 12, 11, 14, 2, 6, 5, 10, 4, 0, 15, 8],
    [9, 0, 5, 7, 2, 4, 10, 15, 14, 1, 11, 12, 6, 8, 3, 13],
    [2, 12, 6, 10, 0, 11, 8, 3, 4, 13, 7, 5, 15, 14, 1, 9],
    [12, 5, 1, 15, 14, 13, 4, 10, 0, 7, 6, 3, 9, 2, 8, 11],
    [13, 11, 7, 14, 12, 1, 3, 9, 5, 0, 15, 4, 8, 6, 2, 10],
    [6, 15, 14, 9, 11, 3, 0, 8, 12, 2, 13, 7, 1, 4, 10, 5],
    [10, 2, 8, 4, 7, 6, 1, 5, 15, 11, 9, 14, 3, 12, 13, 0],
];

/// The words that each G of a round works on: four columns, then four diagonals.
#[rustfmt::skip]
const QUARTETS: [[usize; 4]; 8] = [
    [0, 4, 8, 12], [1, 5, 9, 13], [2, 6, 10, 14], [3, 7, 11, 15],
    [0, 5, 10, 15], [1, 6, 11, 12], [2, 7, 8, 13], [3, 4, 9, 14],
];

pub fn blake512(message: &[u8]) -> [u8; 64] {
    let mut h = IV;
    for (index, block) in pad(message).chunks_exact(BLOCK).enumerate() {
        let at = index * BLOCK;
        // The counter is zero for a block of padding alone.
        let counted = if at < message.len() { message.len().min(at + BLOCK) } else { 0 };
        let (words, _) = block.as_chunks();
        compress(&mut h, &array::from_fn(|i| u64::from_be_bytes(words[i])), 8 * counted as u128);
    }
    array::from_fn(|i| h[i / 8].to_be_bytes()[i % 8])
}

/// A one bit, zeros, another one bit and the length in bits.
fn pad(message: &[u8]) -> Vec<u8> {
    let length_at = (message.len() + 17).next_multiple_of(BLOCK) - 16;
    let mut padded = [message, &[0x80]].concat();
    padded.resize(length_at, 0);
    padded[length_at - 1] |= 1;
    padded.extend((8 * message.len() as u128).to_be_bytes());
    padded
}

fn compress(h: &mut [u64; 8], m: &[u64; 16], counter: u128) {
    let mut v: [u64; 16] = array::from_fn(|i| if i < 8 { h[i] } else { PI[i - 8] });
    let (low, high) = (counter as u64, (counter >> 64) as u64);
    for (word, part) in v[12..].iter_mut().zip([low, low, high, high]) {
        *word ^= part;
    }
    for sigma in SIGMA.iter().cycle().take(ROUNDS) {
        for (i, &quartet) in QUARTETS.iter().enumerate() {
            let (j, k) = (sigma[2 * i], sigma[2 * i + 1]);
            half_g(&mut v, quartet, m[j] ^ PI[k], 32, 25);
            half_g(&mut v, quartet, m[k] ^ PI[j], 16, 11);
        }
    }
    *h = array::from_fn(|i| h[i] ^ v[i] ^ v[8 + i]);
}

fn half_g(v: &mut [u64; 16], [a, b, c, d]: [usize; 4], word: u64, d_turn: u32, b_turn: u32) {
    v[a] = v[a].wrapping_add(v[b]).wrapping_add(word);
    v[d] = (v[d] ^ v[a]).rotate_right(d_turn);
    v[c] = v[c].wrapping_add(v[d]);
    v[b] = (v[b] ^ v[c]).rotate_right(b_turn);
}
