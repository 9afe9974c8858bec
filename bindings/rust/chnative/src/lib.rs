//! A ClickHouse client on libchnative. Results come as [`Block`]s, whose [`Column`]s lend typed slices.
//!
//! The `tokio` feature adds an asynchronous connection, and `arrow` conversions to and from record batches.

#![warn(missing_docs)]

#[cfg(feature = "arrow")]
mod arrow;
mod block;
mod builder;
mod column;
mod connection;
mod error;
mod handle;
mod insert;
mod options;
mod query;
mod result;
#[cfg(feature = "tokio")]
pub mod tokio;

#[cfg(feature = "arrow")]
pub use arrow::RecordBatches;
pub use block::Block;
pub use builder::{Builder, Cell, Slot};
pub use chnative_sys as sys;
pub use column::{Column, Layout, Strings, Value};
pub use connection::{Cancel, Connection, Pool};
pub use error::{Error, Result};
pub use insert::Insert;
pub use options::Options;
pub use query::{Param, Query};
pub use result::{Progress, QueryResult};
