//! Tests of the real binary on real drivers.

mod catalogue;
mod diagnosis;
mod drivers;
mod kernels;
mod reports;
mod sandbox;
