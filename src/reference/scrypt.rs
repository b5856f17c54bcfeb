//! scrypt as Litecoin uses it: N = 1024, r = 1, p = 1, with the header as password and salt.

use ::scrypt::Params;
use pbkdf2::pbkdf2_hmac_array;
use sha2::Sha256;

use super::romix::{fill_and_mix, salsa};

/// The names of the states that [`trace`] returns before the result.
pub const STEPS: &[&str] = &["pbkdf2", "fill", "mix"];

const LOG_ROWS: u8 = 10;

/// The 128-byte state after each of [`STEPS`], then the 32-byte result.
pub fn trace(header: &[u8]) -> Vec<Vec<u8>> {
    let seed = pbkdf2_hmac_array::<Sha256, 128>(header, header, 1);
    let [filled, mixed] = fill_and_mix::<2>(&seed, 1 << LOG_ROWS, salsa::<8>);
    vec![seed.to_vec(), filled, mixed, result(header)]
}

/// Comes from an outside implementation, so that a kernel which matches it also vouches for the steps.
fn result(header: &[u8]) -> Vec<u8> {
    let params = Params::new(LOG_ROWS, 1, 1).expect("these parameters are valid");
    let mut digest = vec![0; 32];
    ::scrypt::scrypt(header, header, &params, &mut digest).expect("32 bytes is a valid length");
    digest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_steps_lead_to_the_outside_result() {
        let header: Vec<u8> = (0..80).collect();
        let [_, _, mixed, result] = &trace(&header)[..] else { panic!("expected three steps and a result") };
        assert_eq!(pbkdf2_hmac_array::<Sha256, 32>(&header, mixed, 1), result[..]);
    }
}
