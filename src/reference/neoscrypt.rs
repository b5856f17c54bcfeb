//! NeoScrypt's default profile: N = 128, r = 2, p = 1, with FastKDF on either side of two ROMixes.

use std::array;

use blake2::Blake2sMac256;
use blake2::digest::{KeyInit, Mac};

use super::romix::{chacha, fill_and_mix, salsa};

/// The names of the states that [`trace`] returns before the result.
pub const STEPS: &[&str] = &["fastkdf", "salsa-fill", "salsa-mix", "chacha-fill", "chacha-mix"];

const ROWS: usize = 128;
const RING: usize = 256;

/// The 256-byte state after each of [`STEPS`], then the 32-byte result.
pub fn trace(header: &[u8]) -> Vec<Vec<u8>> {
    let mut seed = vec![0; 256];
    fastkdf(header, header, &mut seed);
    let [salsa_filled, salsa_mixed] = fill_and_mix::<4>(&seed, ROWS, salsa::<20>);
    let [chacha_filled, chacha_mixed] = fill_and_mix::<4>(&seed, ROWS, chacha::<20>);
    let salt: Vec<u8> = salsa_mixed.iter().zip(&chacha_mixed).map(|(a, b)| a ^ b).collect();
    let mut result = vec![0; 32];
    fastkdf(header, &salt, &mut result);
    vec![seed, salsa_filled, salsa_mixed, chacha_filled, chacha_mixed, result]
}

/// Fills `out`, of up to 256 bytes, from two rings that repeat the password and the salt.
///
/// # Panics
///
/// If the password or the salt is empty.
pub fn fastkdf(password: &[u8], salt: &[u8], out: &mut [u8]) {
    let password: [u8; RING] = read_around(password, 0);
    let mut salt: [u8; RING] = read_around(salt, 0);
    let mut at = 0;
    for _ in 0..32 {
        let prf = Blake2sMac256::new(&read_around::<32>(&salt, at).into());
        let digest = prf.chain_update(read_around::<64>(&password, at)).finalize().into_bytes();
        at = digest.iter().map(|&byte| usize::from(byte)).sum::<usize>() % RING;
        for (i, byte) in digest.iter().enumerate() {
            salt[(at + i) % RING] ^= byte;
        }
    }
    for (i, byte) in out.iter_mut().enumerate() {
        *byte = password[i % RING] ^ salt[(at + i) % RING];
    }
}

/// `N` bytes from `at`, starting over at the ring's end.
fn read_around<const N: usize>(ring: &[u8], at: usize) -> [u8; N] {
    array::from_fn(|i| ring[(at + i) % ring.len()])
}
