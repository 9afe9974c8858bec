//! From blocks to Rust's values.

mod cell;
mod rows;
mod view;

use std::any::type_name;

pub(crate) use cell::Moment;
pub use cell::{CellRef, OwnedCell};
#[cfg(feature = "tokio")]
pub(crate) use rows::Cursor;
pub(crate) use rows::only_row;
pub use rows::{BlockRows, Fields, Rows, check_tuple};
pub use view::View;

use crate::{Column, Error, Layout, Result, sys};

/// What a cell can be read as. It may borrow from a block that lasts for `'a`.
///
/// A value that does not fit is an error, and so is a NULL for anything but an `Option`.
pub trait FromCell<'a>: Sized {
    /// Refuses a column that cannot hold such values. It is called before the first row is read.
    fn check(_column: Column<'_>) -> Result<()> {
        Ok(())
    }

    /// Converts a cell, usually by [`CellRef::get`] of another type.
    fn from_cell(cell: CellRef<'a>) -> Result<Self>;

    /// The same value, straight from the buffers where they hold it as it is.
    #[doc(hidden)]
    #[inline]
    fn from_view(view: &View<'a>, row: usize) -> Result<Self> {
        Self::from_cell(view.cell(row))
    }

    /// For `u8` alone, whose vectors also stand for binary data.
    #[doc(hidden)]
    const FROM_BYTES: Option<FromBytes<Self>> = None;
}

/// The column that has the values, or `None` if each row has a type of its own or is NULL.
pub(crate) fn typed_values(column: Column<'_>) -> Option<Column<'_>> {
    Some(column.unwrapped())
        .filter(|values| values.layout() != Layout::Variant && values.kind() != sys::CHN_KIND_NOTHING)
}

pub(crate) fn check_kind<T>(column: Column<'_>, suits: impl Fn(sys::chn_kind) -> bool) -> Result<()> {
    match typed_values(column) {
        Some(values) if !suits(values.kind()) => Err(wrong_type::<T>(column)),
        _ => Ok(()),
    }
}

#[cold]
pub(crate) fn wrong_type<T>(column: Column<'_>) -> Error {
    Error::local(
        sys::CHN_ERR_TYPE,
        format_args!("{} cannot be read as {}", column.type_name(), type_name::<T>()),
    )
}

type FromBytes<T> = fn(&[u8]) -> Vec<T>;
