//! What each probe of `kernels/builtins.cl` must return.
//!
//! A vector form acts on each lane as the scalar one does, so the two share a function.

use std::array;

/// One item's input or result.
type Item = [u8; 64];

/// One probe: a stage of the `builtins` manifest, and a step of its reference.
pub struct Operation {
    pub name: &'static str,
    /// A regex that matches kernel source which uses the operation.
    pub used_by: &'static str,
    pub compute: fn(&[u8; 64]) -> [u8; 64],
}

const fn operation(name: &'static str, used_by: &'static str, compute: fn(&Item) -> Item) -> Operation {
    Operation { name, used_by, compute }
}

/// A regex for text that holds both patterns, in either order: a macro's call often comes before any type.
macro_rules! both {
    ($one:literal, $other:literal) => {
        concat!("(", $one, ")(?s:.*)(", $other, ")|(", $other, ")(?s:.*)(", $one, ")")
    };
}

/// In stage order. Neighbours give different results, so a stage that writes nothing cannot pass on the one before.
///
/// Source text does not show a call's type. For all but `uint`, a pattern asks that the source names the type.
pub const OPERATIONS: &[Operation] = &[
    operation("rotate-8", both!(r"char\b", r"\brotate\s*\("), rotations::<8>),
    operation("rotate-16", both!(r"short\b", r"\brotate\s*\("), rotations::<16>),
    operation("rotate-32", r"\brotate\s*\(", rotations::<32>),
    operation("rotate-64", both!(r"long\b", r"\brotate\s*\("), rotations::<64>),
    operation("rotate-8x16", both!(r"\bu?char\d+\b", r"\brotate\s*\("), rotations::<8>),
    operation("rotate-16x8", both!(r"\bu?short\d+\b", r"\brotate\s*\("), rotations::<16>),
    operation("rotate-32x4", both!(r"\bu?int\d+\b", r"\brotate\s*\("), rotations::<32>),
    operation("rotate-64x2", both!(r"\bu?long\d+\b", r"\brotate\s*\("), rotations::<64>),
    operation("shift-32", r"<<|>>", shifts::<32>),
    operation("shift-64", both!(r"long\b", r"<<|>>"), shifts::<64>),
    operation("shift-32x4", both!(r"\bu?int\d+\b", r"<<|>>"), shifts::<32>),
    operation("shift-64x2", both!(r"\bu?long\d+\b", r"<<|>>"), shifts::<64>),
    operation("shift-or-32", r"<<.*\|.*>>|>>.*\|.*<<", shift_ors::<32>),
    operation("shift-or-64", both!(r"long\b", r"<<.*\|.*>>|>>.*\|.*<<"), shift_ors::<64>),
    operation("swizzle-8x4", both!(r"char4\b", r"\.([xyzw]{2,4}|[sS][0-3]{2,4})\b"), byte_swaps::<32>),
    operation("swizzle-8x8", both!(r"char(8|16)\b", r"\.[sS][[:xdigit:]]{2,16}\b"), byte_swaps::<64>),
    operation("swizzle-32x4", r"\.([xyzw]{2,4}|[sS][[:xdigit:]]{2,16}|lo|hi|even|odd)\b", swizzles),
    operation("cast-32", r"\bas_u?(char4|short2)\s*\(", casts::<8, 4, 16, 2>),
    operation("cast-64", r"\bas_u?(char8|short4|int2|long)\s*\(", casts::<16, 4, 32, 2>),
    operation("cast-128", r"\bas_u?(char16|short8|int4|long2)\s*\(", casts::<64, 2, 16, 8>),
    operation("bitselect-32", r"\bbitselect\s*\(", bitselect),
    operation("mul-hi-32", r"\b(mul|mad)_hi\s*\(", mul_hi::<32>),
    operation("bitselect-64", both!(r"long\d*\b", r"\bbitselect\s*\("), bitselect),
    operation("mul-hi-64", both!(r"long\d*\b", r"\b(mul|mad)_hi\s*\("), mul_hi::<64>),
    operation("bitselect-32x4", both!(r"\bu?int\d+\b", r"\bbitselect\s*\("), bitselect),
    operation("upsample-16", both!(r"char\d*\b", r"\bupsample\s*\("), upsample::<16>),
    operation("upsample-32", both!(r"short\d*\b", r"\bupsample\s*\("), upsample::<32>),
    operation("upsample-64", r"\bupsample\s*\(", upsample::<64>),
    operation("atomic-local", both!(r"\b(__)?local\b", r"\batom(ic)?_\w+\s*\("), atomics),
    operation("barrier", r"\b(work_group_)?barrier\s*\(", barrier),
    operation("atomic-global", r"\batom(ic)?_\w+\s*\(", atomics),
];

/// The little-endian lane of `BITS` bits at `index`, wrapping round.
fn lane<const BITS: u32>(item: &Item, index: usize) -> u64 {
    let size = BITS as usize / 8;
    item[index * size % 64..][..size].iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte))
}

/// The item whose lanes are the low `BITS` bits of `value(index)`.
fn from_lanes<const BITS: u32>(value: impl Fn(usize) -> u64) -> Item {
    let mut item = [0; 64];
    for (index, bytes) in item.chunks_exact_mut(BITS as usize / 8).enumerate() {
        bytes.copy_from_slice(&value(index).to_le_bytes()[..bytes.len()]);
    }
    item
}

/// Gives `probe` each lane, and those 16 and 32 bytes on.
fn each_lane<const BITS: u32>(input: &Item, probe: impl Fn(u64, u64, u64) -> u64) -> Item {
    let quad = 128 / BITS as usize;
    from_lanes::<BITS>(|i| {
        probe(lane::<BITS>(input, i), lane::<BITS>(input, i + quad), lane::<BITS>(input, i + 2 * quad))
    })
}

fn truncate(x: u64, bits: u32) -> u64 {
    x & u64::MAX >> (64 - bits)
}

fn signed(x: u64, bits: u32) -> i64 {
    (x << (64 - bits)) as i64 >> (64 - bits)
}

/// Every count that a lane has room for, and two past its width.
fn counts(bits: u32) -> impl Iterator<Item = u64> {
    0..u64::from(bits) + 2
}

fn rotate_left(x: u64, count: u64, bits: u32) -> u64 {
    let wide = u128::from(truncate(x, bits)) << (count % u64::from(bits));
    truncate((wide | wide >> bits) as u64, bits)
}

fn turns<const BITS: u32>(input: &Item, turn: impl Fn(u64, u64) -> u64) -> Item {
    each_lane::<BITS>(input, |a, b, _| turn(counts(BITS).fold(a, |a, count| turn(a, count).wrapping_add(b)), b))
}

fn rotations<const BITS: u32>(input: &Item) -> Item {
    turns::<BITS>(input, |x, count| rotate_left(x, count, BITS))
}

/// These turn to the right.
fn shift_ors<const BITS: u32>(input: &Item) -> Item {
    turns::<BITS>(input, |x, count| rotate_left(x, count.wrapping_neg(), BITS))
}

/// Left, logical right and arithmetic right. OpenCL takes a count modulo the width.
fn shifts<const BITS: u32>(input: &Item) -> Item {
    each_lane::<BITS>(input, |a, b, c| {
        counts(BITS).chain([c]).fold(c, |sum, count| {
            let n = count % u64::from(BITS);
            (sum.wrapping_add(a << n) ^ (a >> n)).wrapping_sub((signed(b, BITS) >> n) as u64)
        })
    })
}

fn byte_swaps<const BITS: u32>(input: &Item) -> Item {
    each_lane::<BITS>(input, |a, _, _| a.swap_bytes() >> (64 - BITS))
}

fn swizzles(input: &Item) -> Item {
    // Where the two terms of x, y, z and w come from, in words from the start of their own vector.
    const SOURCES: [[usize; 2]; 4] = [[1, 6], [2, 11], [3, 7], [0, 9]];
    from_lanes::<32>(|i| SOURCES[i % 4].iter().map(|source| lane::<32>(input, i / 4 * 4 + source)).sum())
}

/// `a` as vectors of `A_LANES` lanes of `A_BITS` bits, and `b` likewise, each lane times its own odd factor.
fn casts<const A_BITS: u32, const A_LANES: usize, const B_BITS: u32, const B_LANES: usize>(input: &Item) -> Item {
    let factor = |place: usize| 3 + 2 * place as u64;
    let a = from_lanes::<A_BITS>(|i| lane::<A_BITS>(input, i).wrapping_mul(factor(i % A_LANES)));
    let b = from_lanes::<B_BITS>(|i| lane::<B_BITS>(input, i).wrapping_mul(factor(i % B_LANES)));
    array::from_fn(|i| a[i] ^ b[(i + 16) % 64])
}

fn bitselect(input: &Item) -> Item {
    each_lane::<64>(input, |a, b, c| (a & !c) | (b & c))
}

/// Unsigned and signed.
fn mul_hi<const BITS: u32>(input: &Item) -> Item {
    each_lane::<BITS>(input, |a, b, c| {
        let unsigned_product = u128::from(a) * u128::from(b);
        let signed_product = i128::from(signed(a, BITS)) * i128::from(signed(c, BITS));
        ((unsigned_product ^ signed_product as u128) >> BITS) as u64
    })
}

fn upsample<const BITS: u32>(input: &Item) -> Item {
    each_lane::<BITS>(input, |a, b, _| a << (BITS / 2) | truncate(b, BITS / 2))
}

/// Each value that the cell holds in turn. The last three words, which check the contended counter, stay as they are.
fn atomics(input: &Item) -> Item {
    let x: [u32; 16] = array::from_fn(|i| lane::<32>(input, i) as u32);
    let mut held = x;
    held[2] = held[1];
    held[3] = held[2].wrapping_add(x[3]);
    held[4] = held[3].wrapping_sub(x[4]);
    held[5] = held[4].wrapping_add(1);
    held[6] = held[5] ^ x[5];
    held[7] = held[6].wrapping_sub(1);
    held[8] = held[7].min(x[6]);
    held[9] = held[8].max(x[7]);
    held[10] = held[9] & x[8];
    held[11] = held[10] | x[9];
    held[12] = x[10];
    from_lanes::<32>(|i| held[i].into())
}

/// What another item of the group does to the words that it is sent.
fn barrier(input: &Item) -> Item {
    each_lane::<32>(input, |a, _, _| 3 * a + 1)
}

#[cfg(test)]
mod tests {
    use regex::Regex;

    use super::*;

    fn find(name: &str) -> &'static Operation {
        OPERATIONS.iter().find(|operation| operation.name == name).unwrap()
    }

    /// Distinct bytes, with top bits of both kinds in the lanes that meet.
    fn sample() -> Item {
        array::from_fn(|i| (i * 167 + 13) as u8)
    }

    /// The values come from arbitrary-precision arithmetic, with rotations done on strings of binary digits.
    #[test]
    fn results_start_with_known_bytes() {
        let known = [
            ("rotate-8", "e1af6e13feda217ffcc8db9a120912bf"),
            ("rotate-16x8", "1bb1e6223fed8938d2750635115ab386"),
            ("rotate-32", "71cdab13d8149973e6f20a04228b4dea"),
            ("rotate-64", "d901c9f20cd5fd154c4c45f7c60009e4"),
            ("shift-32", "6dc7afcbaab3906b6f57f3cd3ab6f266"),
            ("shift-64x2", "ec80eeed332cb9f3964471af45b87087"),
            ("shift-or-64", "7ca862d566c94bb6e89f7a740ce7144d"),
            ("swizzle-8x8", "9ef750a9025bb40dd62f88e13a93ec45"),
            ("mul-hi-32", "5378b7fe31da1dc7f07aeb20ae680537"),
            ("mul-hi-64", "fc67ddf431da1dc763f2a956ae680537"),
            ("upsample-32", "7d240db419c0a950b55c45ec51f8e188"),
        ];
        for (name, expected) in known {
            assert_eq!(hex::encode(&(find(name).compute)(&sample())[..16]), expected, "{name}");
        }
    }

    #[test]
    fn atomics_return_what_the_cell_held() {
        let words = |words: [u64; 16]| from_lanes::<32>(|i| words[i]);
        let input = words([7, 100, 55, 20, 121, 12, 9, 14, 6, 17, 40, 0, 0, 1, 2, 3]);
        assert_eq!(atomics(&input), words([7, 100, 100, 120, 0xffffffff, 0, 12, 11, 9, 14, 6, 23, 40, 1, 2, 3]));
    }

    #[test]
    fn a_wrong_rotation_at_any_one_count_changes_every_lane() {
        let right = rotations::<32>(&sample());
        for wrong_at in counts(32) {
            let wrong =
                turns::<32>(&sample(), |x, count| rotate_left(x, count, 32) ^ u64::from(count == wrong_at) << 31);
            assert!((0..16).all(|i| lane::<32>(&wrong, i) != lane::<32>(&right, i)), "count {wrong_at}");
        }
    }

    #[test]
    fn no_stage_can_pass_on_the_result_of_the_one_before() {
        for pair in OPERATIONS.windows(2) {
            assert_ne!((pair[0].compute)(&sample()), (pair[1].compute)(&sample()), "{}", pair[1].name);
        }
    }

    #[test]
    fn the_manifest_has_one_stage_for_each_operation() {
        let manifest: toml::Table = include_str!("../../manifests/builtins.toml").parse().unwrap();
        let stages = manifest["stage"].as_array().unwrap();
        assert_eq!(stages.len(), OPERATIONS.len());
        for (number, (stage, operation)) in stages.iter().zip(OPERATIONS).enumerate() {
            assert_eq!(stage["name"].as_str(), Some(operation.name));
            assert_eq!(stage["check"]["result"].as_str(), Some(operation.name));
            assert_eq!(stage["args"][2]["uint"].as_integer(), Some(number as i64));
        }
    }

    #[test]
    fn patterns_match_the_operations_that_a_source_uses() {
        let used = |source: &str| -> Vec<_> {
            let matches = |operation: &&Operation| Regex::new(operation.used_by).unwrap().is_match(source);
            OPERATIONS.iter().filter(matches).map(|operation| operation.name).collect()
        };
        assert_eq!(used(include_str!("../../kernels/builtins.cl")).len(), OPERATIONS.len());
        assert!(used("uint rotated(uint x) { return x + 1; }").is_empty());
        assert_eq!(used("uint x;\nx = rotate (x, 7u);"), ["rotate-32"]);
        assert_eq!(used("ulong x;\nx = rotate(x, 7ul);"), ["rotate-32", "rotate-64"]);
        assert_eq!(used("#define TURN(x) rotate(x, 7ul)\nulong x;"), ["rotate-32", "rotate-64"]);
        assert_eq!(used("x = x << 7 | x >> 25;"), ["shift-32", "shift-or-32"]);
        assert_eq!(used("atomic_inc(hits);"), ["atomic-global"]);
    }
}
