//! Runs the Rust example of the manual's page on ADBC.

#[cfg(doctest)]
#[doc = include_str!("../../../../docs/adbc.md")]
struct Manual;
