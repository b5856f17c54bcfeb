//! ECHO-512 with no salt.

use std::array;

use super::aes::{self, Block, Quad, double_bytes, xor};

const ROUNDS: usize = 10;
const DIGEST_BITS: u16 = 512;

type Chain = [Quad; 8];

/// A 4 x 4 matrix of AES states, stored by column.
type State = [Quad; 16];

pub fn echo512(message: &[u8]) -> [u8; 64] {
    let bits = 8 * message.len() as u128;
    let trailer = [&DIGEST_BITS.to_le_bytes()[..], &bits.to_le_bytes()].concat();
    let iv = [aes::quad_of(DIGEST_BITS.into()); 8];
    let blocks = aes::counted_blocks(message, &trailer);
    aes::digest_of(&blocks.fold(iv, |chain, (block, counter)| compress(chain, block, counter)))
}

fn compress(chain: Chain, block: Block, mut counter: u128) -> Chain {
    let mut state: State = array::from_fn(|i| if i < 8 { chain[i] } else { block[i - 8] });
    for _ in 0..ROUNDS {
        big_sub_words(&mut state, &mut counter);
        big_shift_rows(&mut state);
        big_mix_columns(&mut state);
    }
    array::from_fn(|i| xor(xor(chain[i], block[i]), xor(state[i], state[i + 8])))
}

/// Two AES rounds on each cell: the first keyed with the counter, the second with the salt.
fn big_sub_words(state: &mut State, counter: &mut u128) {
    for cell in state {
        *cell = aes::round(xor(aes::round(*cell), aes::quad_of(*counter)));
        *counter += 1;
    }
}

/// Row r moves r columns to the left.
fn big_shift_rows(state: &mut State) {
    let before = *state;
    for (i, cell) in state.iter_mut().enumerate() {
        *cell = before[(i + i % 4 * 4) % 16];
    }
}

/// AES's MixColumns, on all 16 bytes of the cells at once.
fn big_mix_columns(state: &mut State) {
    for column in state.as_chunks_mut::<4>().0 {
        for word in 0..4 {
            let mix = |a: u32, b, c, d| double_bytes(a ^ b) ^ b ^ c ^ d;
            let [a, b, c, d] = column.map(|cell| cell[word]);
            column[0][word] = mix(a, b, c, d);
            column[1][word] = mix(b, c, d, a);
            column[2][word] = mix(c, d, a, b);
            column[3][word] = mix(d, a, b, c);
        }
    }
}
