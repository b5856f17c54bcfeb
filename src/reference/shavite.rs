//! SHAvite-3-512 as sphlib and the X11 family have it: 14 rounds, the standard AES round, little-endian, no salt.

use std::sync::LazyLock;

use super::aes::{self, Block, Quad, xor};

const ROUNDS: usize = 14;
const DIGEST_BITS: u16 = 512;

type Chain = [Quad; 4];

static IV: LazyLock<Chain> = LazyLock::new(|| {
    let mut block = Block::default();
    let master = compress(Chain::default(), block, 0);
    block[0][0] = DIGEST_BITS.into();
    compress(master, block, 0)
});

pub fn shavite512(message: &[u8]) -> [u8; 64] {
    let bits = 8 * message.len() as u128;
    let trailer = [&bits.to_le_bytes()[..], &DIGEST_BITS.to_le_bytes()].concat();
    let blocks = aes::counted_blocks(message, &trailer);
    aes::digest_of(&blocks.fold(*IV, |chain, (block, counter)| compress(chain, block, counter)))
}

/// The block is the first round's eight subkeys, and each round's are made in place from those before.
fn compress(chain: Chain, mut keys: Block, counter: u128) -> Chain {
    let mut lanes = chain;
    for round in 0..ROUNDS {
        if round % 2 == 1 {
            expand_nonlinear(&mut keys, round, aes::quad_of(counter));
        } else if round > 0 {
            expand_linear(&mut keys);
        }
        let [a, b, c, d] = lanes;
        lanes = [d, xor(a, feistel(b, &keys[..4])), b, xor(c, feistel(d, &keys[4..]))];
    }
    std::array::from_fn(|i| xor(chain[i], lanes[i]))
}

fn feistel(lane: Quad, keys: &[Quad]) -> Quad {
    keys.iter().fold(lane, |state, &key| aes::round(xor(state, key)))
}

fn expand_nonlinear(keys: &mut Block, round: usize, [c0, c1, c2, c3]: Quad) {
    for i in 0..8 {
        let counter = match (round, i) {
            (1, 0) => [c0, c1, c2, !c3],
            (5, 1) => [c3, c2, c1, !c0],
            (9, 7) => [c2, c3, c0, !c1],
            (13, 6) => [c1, c0, c3, !c2],
            _ => [0; 4],
        };
        let [a, b, c, d] = keys[i];
        keys[i] = xor(xor(aes::round([b, c, d, a]), keys[(i + 7) % 8]), counter);
    }
}

/// Each word takes in the one seven places before it.
fn expand_linear(keys: &mut Block) {
    let words = keys.as_flattened_mut();
    for i in 0..32 {
        words[i] ^= words[(i + 32 - 7) % 32];
    }
}
