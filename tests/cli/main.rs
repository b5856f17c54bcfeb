//! Tests of the real binary on real drivers.

mod catalogue;
mod sandbox;
