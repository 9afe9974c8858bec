//! The C API of libchnative, as its headers declare and document it.

#![no_std]
#![allow(non_camel_case_types)]

#[rustfmt::skip]
mod generated;

pub use generated::*;
