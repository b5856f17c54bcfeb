//! CubeHash160+16/32+160-512, the second-round SHA-3 candidate. The later "CubeHash512" has other round counts.

use std::array::from_fn;
use std::sync::LazyLock;

const DIGEST_BYTES: usize = 64;
const BLOCK_BYTES: usize = 32;
const ROUNDS_PER_BLOCK: u32 = 16;
const OUTER_ROUNDS: u32 = 10 * ROUNDS_PER_BLOCK;

/// Words 0 to 15 and 16 to 31.
#[derive(Clone, Copy)]
struct State {
    low: [u32; 16],
    high: [u32; 16],
}

static INITIAL_STATE: LazyLock<State> = LazyLock::new(|| {
    let mut state = State { low: [0; 16], high: [0; 16] };
    state.low[..3].copy_from_slice(&[DIGEST_BYTES as u32, BLOCK_BYTES as u32, ROUNDS_PER_BLOCK]);
    state.rounds(OUTER_ROUNDS);
    state
});

/// The CubeHash-512 digest of `message`.
pub fn cubehash512(message: &[u8]) -> [u8; 64] {
    let mut state = *INITIAL_STATE;
    let (blocks, tail) = message.as_chunks();
    let mut last = [0; BLOCK_BYTES];
    last[..tail.len()].copy_from_slice(tail);
    last[tail.len()] = 0x80;
    for block in blocks.iter().chain([&last]) {
        state.absorb(block);
    }

    state.high[15] ^= 1;
    state.rounds(OUTER_ROUNDS);
    from_fn(|i| state.low[i / 4].to_le_bytes()[i % 4])
}

impl State {
    fn absorb(&mut self, block: &[u8; BLOCK_BYTES]) {
        for (word, &bytes) in self.low.iter_mut().zip(block.as_chunks().0) {
            *word ^= u32::from_le_bytes(bytes);
        }
        self.rounds(ROUNDS_PER_BLOCK);
    }

    fn rounds(&mut self, count: u32) {
        for _ in 0..count {
            self.half_round::<7, 8, 2>();
            self.half_round::<11, 4, 1>();
        }
    }

    /// Add, rotate, swap, xor, swap. A swap exchanges the words whose indices differ in the given bit.
    fn half_round<const ROTATION: u32, const LOW_SWAP: usize, const HIGH_SWAP: usize>(&mut self) {
        let Self { low, high } = *self;
        for i in 0..16 {
            let sum = high[i].wrapping_add(low[i]);
            self.low[i] = low[i ^ LOW_SWAP].rotate_left(ROTATION) ^ sum;
            self.high[i ^ HIGH_SWAP] = sum;
        }
    }
}
