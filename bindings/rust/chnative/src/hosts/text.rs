//! Text, which any cell has, and binary data.

use std::borrow::Cow;
use std::rc::Rc;
use std::sync::Arc;

use crate::internal::{Buffers, View};
use crate::read::{check_kind, typed_values, wrong_type};
use crate::row::single_columns;
use crate::sys::*;
use crate::{CellRef, CellWriter, Column, Error, FromCell, Layout, Result, ToCell, Type};

impl<'a: 'b, 'b> FromCell<'a> for &'b str {
    fn from_cell(cell: CellRef<'a>) -> Result<Self> {
        let value = cell.value::<Self>()?;
        if matches!(value.column.kind(), CHN_KIND_ENUM8 | CHN_KIND_ENUM16) {
            // The type has its labels already, so the block need not keep a text for each row.
            if let Some(Cow::Borrowed(label)) =
                value.column.data_type().unwrapped().label(value.int()? as i32)
            {
                return Ok(label);
            }
        }
        std::str::from_utf8(value.text_bytes()?)
            .map_err(|_| Error::value("the text is not UTF-8: read it as bytes"))
    }

    #[inline]
    fn from_view(view: &View<'a>, row: usize) -> Result<Self> {
        view.text(row).map_or_else(|| Self::from_cell(view.cell(row)), Ok)
    }
}

macro_rules! texts {
    ($($text:ty),*) => {$(
        impl<'a: 'b, 'b> FromCell<'a> for $text {
            fn from_cell(cell: CellRef<'a>) -> Result<Self> {
                cell.value::<Self>()?.get::<&'b str>().map(Self::from)
            }

            #[inline]
            fn from_view(view: &View<'a>, row: usize) -> Result<Self> {
                view.text(row).map_or_else(|| Self::from_cell(view.cell(row)), |text| Ok(text.into()))
            }
        }
    )*};
}

texts!(String, Cow<'b, str>, Box<str>, Rc<str>, Arc<str>);
single_columns!(String);

impl ToCell for str {
    #[inline]
    fn to_cell(&self, writer: &mut CellWriter<'_>) -> Result<()> {
        writer.text(self)
    }

    fn buffers(target: Type<'_>) -> Option<Buffers> {
        Buffers::strings(target)
    }

    #[inline]
    fn push_to(&self, buffers: &mut Buffers) {
        buffers.push_string(self.as_bytes());
    }
}

pub(super) fn is_binary(kind: chn_kind) -> bool {
    matches!(kind, CHN_KIND_STRING | CHN_KIND_FIXED_STRING | CHN_KIND_AGGREGATE_FUNCTION)
}

impl<'a: 'b, 'b> FromCell<'a> for &'b [u8] {
    fn check(column: Column<'_>) -> Result<()> {
        check_kind::<Self>(column, is_binary)
    }

    fn from_cell(cell: CellRef<'a>) -> Result<Self> {
        cell.value_of_kind::<Self>(is_binary)?.stored_bytes()
    }
}

/// Whether `N` bytes stand for a value as [`CellWriter::bytes`] takes them.
fn has_bytes<const N: usize>(column: Column<'_>) -> bool {
    match column.kind() {
        CHN_KIND_STRING => true,
        CHN_KIND_FIXED_STRING | CHN_KIND_IPV4 => column.width() == N,
        CHN_KIND_QBIT => false,
        _ => column.layout() == Layout::Fixed && column.width() == N && N >= 16,
    }
}

impl<const N: usize> FromCell<'_> for [u8; N] {
    fn check(column: Column<'_>) -> Result<()> {
        if typed_values(column).is_none_or(has_bytes::<N>) { Ok(()) } else { Err(wrong_type::<Self>(column)) }
    }

    fn from_cell(cell: CellRef<'_>) -> Result<Self> {
        let value = cell.value::<Self>()?;
        Self::check(value.column)?;
        let bytes = match value.column.kind() {
            CHN_KIND_UUID => value.uuid()?[..].try_into(),
            CHN_KIND_IPV4 => (value.uint()? as u32).to_be_bytes()[..].try_into(),
            _ => value.stored_bytes()?.try_into(),
        };
        bytes.map_err(|_| Error::value(format_args!("the string does not have {N} bytes")))
    }
}
