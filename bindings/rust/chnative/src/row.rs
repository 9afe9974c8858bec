//! What a row is, and how its fields find their columns.

use std::any::type_name;

use crate::internal::{Buffers, Fields};
use crate::{CellWriter, Column, Error, Result, Type, sys};

/// A struct that derives this, a tuple, or a single number, string or time.
pub trait Row {
    /// The columns of a struct's fields. Other rows have no names, and go by position.
    const COLUMNS: &'static [&'static str] = &[];
    #[doc(hidden)]
    const FIELDS: usize;
}

/// A [`Row`] whose fields are all [`FromCell`](crate::FromCell). It may borrow from a block that lasts for `'a`.
pub trait FromRow<'a>: Row + Sized {
    #[doc(hidden)]
    fn check_field(field: usize, column: Column<'_>) -> Result<()>;
    #[doc(hidden)]
    fn from_fields(row: Fields<'_, 'a>) -> Result<Self>;
}

/// A [`FromRow`] that borrows nothing.
pub trait OwnedRow: for<'a> FromRow<'a> {}

impl<T: for<'a> FromRow<'a>> OwnedRow for T {}

/// A [`Row`] whose fields are all [`ToCell`](crate::ToCell).
pub trait ToRow: Row {
    #[doc(hidden)]
    fn put_field(&self, field: usize, writer: &mut CellWriter<'_>) -> Result<()>;
    #[doc(hidden)]
    fn field_buffers(field: usize, target: Type<'_>) -> Option<Buffers>;
    #[doc(hidden)]
    fn push_fields(&self, buffers: &mut [Buffers]);
}

/// Each field's position among `count` columns. `find` gives the position of a name.
pub(crate) fn positions<T: Row>(count: usize, find: impl Fn(&str) -> Option<usize>) -> Result<Vec<usize>> {
    let mismatch = |message| Error::local(sys::CHN_ERR_TYPE, message);
    let row = type_name::<T>();
    if !T::COLUMNS.is_empty() {
        let missing = |name| mismatch(format!("there is no column '{name}' for {row}"));
        T::COLUMNS.iter().map(|name| find(name).ok_or_else(|| missing(name))).collect()
    } else if count == T::FIELDS {
        Ok((0..count).collect())
    } else {
        Err(mismatch(format!("there are {count} columns, but {row} has {}", T::FIELDS)))
    }
}

/// Makes each of these cells a row of one column.
macro_rules! single_columns {
    ($($cell:ty),*) => {$(
        impl $crate::Row for $cell {
            const FIELDS: usize = 1;
        }

        impl<'a> $crate::FromRow<'a> for $cell {
            fn check_field(_: usize, column: $crate::Column<'_>) -> $crate::Result<()> {
                <Self as $crate::FromCell>::check(column)
            }

            #[inline]
            fn from_fields(row: $crate::internal::Fields<'_, 'a>) -> $crate::Result<Self> {
                row.get(0)
            }
        }
    )*};
}
pub(crate) use single_columns;

impl<T: Row> Row for &T {
    const COLUMNS: &'static [&'static str] = T::COLUMNS;
    const FIELDS: usize = T::FIELDS;
}

impl<T: ToRow> ToRow for &T {
    fn put_field(&self, field: usize, writer: &mut CellWriter<'_>) -> Result<()> {
        T::put_field(self, field, writer)
    }

    fn field_buffers(field: usize, target: Type<'_>) -> Option<Buffers> {
        T::field_buffers(field, target)
    }

    fn push_fields(&self, buffers: &mut [Buffers]) {
        T::push_fields(self, buffers);
    }
}
