//! What SHAvite-3 and ECHO share: the keyless AES round, and the way they cut a message into counted blocks.

use std::array;

/// An AES state: four columns, each with row 0 in its lowest byte.
pub type Quad = [u32; 4];

/// A block of either hash.
pub type Block = [Quad; 8];

const BLOCK_BYTES: usize = size_of::<Block>();

/// Doubles each of four bytes in AES's field.
pub const fn double_bytes(x: u32) -> u32 {
    ((x & 0x7f7f_7f7f) << 1) ^ (((x >> 7) & 0x0101_0101) * 0x1b)
}

/// The second half of SubBytes, after inversion in the field.
const fn affine_map(x: u8) -> u8 {
    0x63 ^ x ^ x.rotate_left(1) ^ x.rotate_left(2) ^ x.rotate_left(3) ^ x.rotate_left(4)
}

/// What MixColumns makes of a column with `byte` in row 0 and zeros below: 2, 1, 1 and 3 times that byte.
const fn mix(byte: u8) -> u32 {
    (double_bytes(byte as u32) * 0x0100_0001) ^ (byte as u32 * 0x0101_0100)
}

/// SubBytes and MixColumns for a byte in row 0.
static TABLE: [u32; 256] = {
    // 3 generates the field's 255 units, so the inverse of its nth power is its (255 - n)th. Zero maps to itself.
    let mut powers = [1; 256];
    let mut n = 0;
    while n < 255 {
        powers[n + 1] = powers[n] ^ double_bytes(powers[n]);
        n += 1;
    }
    let mut table = [mix(affine_map(0)); 256];
    while n > 0 {
        table[powers[n] as usize] = mix(affine_map(powers[255 - n] as u8));
        n -= 1;
    }
    table
};

/// SubBytes, ShiftRows and MixColumns, with no key.
#[inline(always)]
pub fn round(state: Quad) -> Quad {
    let term = |word: u32, row: u32| TABLE[usize::from((word >> (8 * row)) as u8)].rotate_left(8 * row);
    let column = |a, b, c, d| term(a, 0) ^ term(b, 1) ^ term(c, 2) ^ term(d, 3);
    let [a, b, c, d] = state;
    [column(a, b, c, d), column(b, c, d, a), column(c, d, a, b), column(d, a, b, c)]
}

#[inline(always)]
pub fn xor(a: Quad, b: Quad) -> Quad {
    [a[0] ^ b[0], a[1] ^ b[1], a[2] ^ b[2], a[3] ^ b[3]]
}

/// The little-endian words of a 128-bit number.
pub fn quad_of(number: u128) -> Quad {
    [number as u32, (number >> 32) as u32, (number >> 64) as u32, (number >> 96) as u32]
}

/// The digest that is the first four quads of a chaining value.
pub fn digest_of(chain: &[Quad]) -> [u8; 64] {
    array::from_fn(|i| chain.as_flattened()[i / 4].to_le_bytes()[i % 4])
}

/// The blocks of `message`, 0x80, zeros and `trailer`. Each comes with its counter: the message's bits up to the
/// block's end, or 0 if it holds none of them.
pub fn counted_blocks(message: &[u8], trailer: &[u8]) -> impl Iterator<Item = (Block, u128)> {
    let length = message.len();
    let mut padded = [message, &[0x80]].concat();
    padded.resize((padded.len() + trailer.len()).next_multiple_of(BLOCK_BYTES) - trailer.len(), 0);
    padded.extend(trailer);
    (0..padded.len()).step_by(BLOCK_BYTES).map(move |at| {
        let (quads, _) = padded[at..].as_chunks();
        let counted = if at < length { length.min(at + BLOCK_BYTES) } else { 0 };
        (array::from_fn(|i| quad_of(u128::from_le_bytes(quads[i]))), 8 * counted as u128)
    })
}
