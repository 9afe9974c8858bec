//! Rust's types as cells, each both ways.

#[cfg(feature = "chrono")]
mod chrono;
mod collections;
#[cfg(feature = "rust_decimal")]
mod decimal;
#[cfg(feature = "jiff")]
mod jiff;
mod net;
mod numbers;
mod text;
#[cfg(feature = "time")]
mod time;
mod times;
mod tuples;
#[cfg(feature = "uuid")]
mod uuid;
