//! From Rust's values to rows and parameters. The library converts and checks them.

mod batch;
mod buffers;
mod writer;

pub(crate) use batch::Batch;
pub use buffers::Buffers;
pub use writer::CellWriter;

use crate::{CellRef, Column, FromCell, Result, Type, sys};

/// What a cell or a parameter can be made from. A value that its column cannot hold is an error.
pub trait ToCell {
    /// Puts exactly one value, usually by `to_cell` of another type.
    fn to_cell(&self, writer: &mut CellWriter<'_>) -> Result<()>;

    /// Empty buffers, if `target` stores every value of this type as it is. There is then nothing to convert or
    /// to check, and `push_to` takes the place of `to_cell`.
    #[doc(hidden)]
    fn buffers(_target: Type<'_>) -> Option<Buffers> {
        None
    }

    #[doc(hidden)]
    fn push_to(&self, _buffers: &mut Buffers) {
        unreachable!("the type has no buffers")
    }

    /// This and the next are for `u8` alone, whose slices also stand for binary data.
    #[doc(hidden)]
    const IS_BYTE: bool = false;

    #[doc(hidden)]
    fn as_bytes(_items: &[Self]) -> Option<&[u8]>
    where
        Self: Sized,
    {
        None
    }
}

impl<T: ToCell + ?Sized> ToCell for &T {
    #[inline]
    fn to_cell(&self, writer: &mut CellWriter<'_>) -> Result<()> {
        T::to_cell(self, writer)
    }

    fn buffers(target: Type<'_>) -> Option<Buffers> {
        T::buffers(target)
    }

    #[inline]
    fn push_to(&self, buffers: &mut Buffers) {
        T::push_to(self, buffers);
    }
}

/// A value whose type is known only at run time.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Cell<'a> {
    /// NULL.
    Null,
    /// The column's DEFAULT.
    Default,
    /// A number, or the days or ticks of a date or time.
    Int(i64),
    /// The same, unsigned.
    UInt(u64),
    /// A float.
    Float(f64),
    /// A string, an Enum's label, a JSON document, or a value of any other type as the server would write it.
    Text(&'a str),
    /// Binary data, as for [`CellWriter::bytes`].
    Bytes(&'a [u8]),
    /// A value as it lies in its column.
    Raw(&'a [u8]),
    /// An Array, a Tuple, or a Map as key, value, key, value.
    List(&'a [Cell<'a>]),
}

impl ToCell for Cell<'_> {
    fn to_cell(&self, writer: &mut CellWriter<'_>) -> Result<()> {
        match *self {
            Self::Null => writer.null(),
            Self::Default => writer.column_default(),
            Self::Int(value) => writer.int(value),
            Self::UInt(value) => writer.uint(value),
            Self::Float(value) => writer.float(value),
            Self::Text(text) => writer.text(text),
            Self::Bytes(bytes) => writer.bytes(bytes),
            Self::Raw(bytes) => writer.raw(bytes),
            Self::List(cells) => {
                // SAFETY: the builder is live.
                writer.call(|builder, error| unsafe { sys::chn_builder_open(builder, error) })?;
                cells.iter().try_for_each(|cell| cell.to_cell(writer))?;
                writer.close()
            }
        }
    }
}

/// A value, or with `None` the column's DEFAULT. It is read as its value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct OrDefault<T>(pub Option<T>);

impl<T: ToCell> ToCell for OrDefault<T> {
    fn to_cell(&self, writer: &mut CellWriter<'_>) -> Result<()> {
        match &self.0 {
            Some(value) => value.to_cell(writer),
            None => writer.column_default(),
        }
    }
}

impl<'a, T: FromCell<'a>> FromCell<'a> for OrDefault<T> {
    fn check(column: Column<'_>) -> Result<()> {
        T::check(column)
    }

    fn from_cell(cell: CellRef<'a>) -> Result<Self> {
        Ok(Self(Some(cell.get()?)))
    }
}

/// A value with its type, such as `Typed("Polygon", rings)`. A Variant or a Dynamic keeps that type, and any other
/// column converts from it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Typed<'t, T>(pub &'t str, pub T);

impl<T: ToCell> ToCell for Typed<'_, T> {
    #[inline]
    fn to_cell(&self, writer: &mut CellWriter<'_>) -> Result<()> {
        writer.choose(self.0)?;
        self.1.to_cell(writer)
    }
}
