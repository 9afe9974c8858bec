//! A ClickHouse client on libchnative. Rows are structs that derive [`Row`], or tuples. They travel as
//! [`Block`]s, whose [`Column`]s also lend typed slices.
//!
//! [`FromCell`] and [`ToCell`] list the types that a field or a parameter can have. The features `chrono`,
//! `jiff`, `time`, `uuid` and `rust_decimal` add those crates' types, `tokio` an asynchronous connection, and
//! `arrow` conversions to and from record batches.

#![warn(missing_docs)]

#[cfg(feature = "arrow")]
mod arrow;
mod block;
mod builder;
mod column;
mod connection;
mod data_type;
mod error;
mod handle;
mod hosts;
mod insert;
mod inserter;
mod options;
mod query;
mod read;
mod result;
mod row;
#[cfg(all(feature = "tokio", unix))]
pub mod tokio;
#[cfg(all(feature = "tokio", not(unix)))]
compile_error!("the feature tokio needs Unix: elsewhere, call the blocking API in spawn_blocking");
mod write;

#[cfg(feature = "arrow")]
pub use arrow::RecordBatches;
pub use block::Block;
pub use builder::{Builder, Slot};
#[cfg(feature = "derive")]
pub use chnative_derive::Row;
pub use chnative_sys as sys;
pub use column::{Column, Layout, Strings, Value};
pub use connection::{Cancel, Connection, Pool};
pub use data_type::Type;
pub use error::{Error, Result};
pub use insert::Insert;
pub use inserter::{Inserter, Limits};
pub use options::Options;
pub use query::{Param, Query, Sql, ToParam};
pub use read::{BlockRows, CellRef, FromCell, OwnedCell, Rows};
pub use result::{Progress, QueryResult};
pub use row::{FromRow, OwnedRow, Row, ToRow};
pub use write::{Cell, CellWriter, OrDefault, ToCell, Typed};

/// For the derive macro. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::read::{Fields, View, check_tuple};
    pub use crate::write::Buffers;
}
