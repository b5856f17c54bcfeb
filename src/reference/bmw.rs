//! Blue Midnight Wish 512, as tweaked for the second round of the SHA-3 competition.

use std::array;

const BLOCK: usize = 128;

/// A message block, a chaining value or half of the quadruple pipe.
type Words = [u64; 16];

/// `W[j]` adds or subtracts the words at `j` plus each offset.
const W_OFFSETS: [usize; 5] = [5, 7, 10, 13, 14];
#[rustfmt::skip]
const W_SIGNS: [&[u8; 5]; 16] = [
    b"+-+++", b"+-++-", b"++-++", b"+-++-", b"+--++", b"+-+-+", b"-+--+", b"--+--",
    b"+-+--", b"++-+-", b"+---+", b"---++", b"++--+", b"+++++", b"+-+--", b"---++",
];

/// The rotations r1 to r7.
const R_TURNS: [u32; 7] = [5, 11, 27, 32, 37, 43, 53];

/// The shifts of f2, to the right where negative.
const XH_SHIFTS: [i32; 8] = [5, -7, -5, -1, -3, 6, -4, -11];
const Q_SHIFTS: [i32; 8] = [-5, 8, 5, 5, 0, -6, 6, 2];
const XL_SHIFTS: [i32; 8] = [8, -6, 6, 4, -3, -4, -7, -2];

pub fn bmw512(message: &[u8]) -> [u8; 64] {
    let mut h = array::from_fn(|i| 0x8081828384858687 + i as u64 * 0x0808080808080808);
    for block in pad(message).chunks_exact(BLOCK) {
        let (words, _) = block.as_chunks();
        h = compress(&h, &array::from_fn(|i| u64::from_le_bytes(words[i])));
    }
    // The final compression takes the chaining value as its message.
    h = compress(&array::from_fn(|i| 0xaaaaaaaaaaaaaaa0 + i as u64), &h);
    array::from_fn(|i| h[8 + i / 8].to_le_bytes()[i % 8])
}

/// A one bit, zeros and the length in bits.
fn pad(message: &[u8]) -> Vec<u8> {
    let mut padded = [message, &[0x80]].concat();
    padded.resize((message.len() + 9).next_multiple_of(BLOCK) - 8, 0);
    padded.extend((8 * message.len() as u64).to_le_bytes());
    padded
}

fn compress(h: &Words, m: &Words) -> Words {
    let qa = f0(m, h);
    f2(m, &qa, &f1(m, h, &qa))
}

fn f0(m: &Words, h: &Words) -> Words {
    array::from_fn(|j| {
        let w = sum(W_OFFSETS.iter().zip(W_SIGNS[j]).map(|(offset, &sign)| {
            let term = m[(j + offset) % 16] ^ h[(j + offset) % 16];
            if sign == b'+' { term } else { term.wrapping_neg() }
        }));
        s(j % 5, w).wrapping_add(h[(j + 1) % 16])
    })
}

fn f1(m: &Words, h: &Words, qa: &Words) -> Words {
    let mut window = *qa;
    for j in 0..16 {
        let expanded = if j < 2 { expand1(&window) } else { expand2(&window) };
        window.copy_within(1.., 0);
        window[15] = expanded.wrapping_add(add_element(m, h, j));
    }
    window
}

fn expand1(q: &Words) -> u64 {
    sum((0..16).map(|i| s((i + 1) % 4, q[i])))
}

fn expand2(q: &Words) -> u64 {
    let pairs = (0..7).map(|i| q[2 * i].wrapping_add(q[2 * i + 1].rotate_left(R_TURNS[i])));
    sum([sum(pairs), s(4, q[14]), s(5, q[15])])
}

fn add_element(m: &Words, h: &Words, j: usize) -> u64 {
    let turned = |i: usize| m[i % 16].rotate_left(i as u32 % 16 + 1);
    let k = (j as u64 + 16) * 0x0555555555555555;
    sum([turned(j), turned(j + 3), turned(j + 10).wrapping_neg(), k]) ^ h[(j + 7) % 16]
}

fn f2(m: &Words, qa: &Words, qb: &Words) -> Words {
    let xl = qb[..8].iter().fold(0, |all, word| all ^ word);
    let xh = qb[8..].iter().fold(xl, |all, word| all ^ word);
    let mut h = [0; 16];
    for j in 0..8 {
        h[j] = sum([shift(xh, XH_SHIFTS[j]) ^ shift(qb[j], Q_SHIFTS[j]) ^ m[j], xl ^ qb[8 + j] ^ qa[j]]);
    }
    for j in 0..8 {
        let turned = h[(j + 4) % 8].rotate_left(j as u32 + 9);
        h[8 + j] = sum([turned, xh ^ qb[8 + j] ^ m[8 + j], shift(xl, XL_SHIFTS[j]) ^ qb[(j + 7) % 8] ^ qa[8 + j]]);
    }
    h
}

/// The functions s0 to s5.
fn s(i: usize, x: u64) -> u64 {
    match i {
        0 => (x >> 1) ^ (x << 3) ^ x.rotate_left(4) ^ x.rotate_left(37),
        1 => (x >> 1) ^ (x << 2) ^ x.rotate_left(13) ^ x.rotate_left(43),
        2 => (x >> 2) ^ (x << 1) ^ x.rotate_left(19) ^ x.rotate_left(53),
        3 => (x >> 2) ^ (x << 2) ^ x.rotate_left(28) ^ x.rotate_left(59),
        4 => (x >> 1) ^ x,
        _ => (x >> 2) ^ x,
    }
}

fn shift(x: u64, n: i32) -> u64 {
    if n < 0 { x >> -n } else { x << n }
}

fn sum(terms: impl IntoIterator<Item = u64>) -> u64 {
    terms.into_iter().fold(0, u64::wrapping_add)
}
