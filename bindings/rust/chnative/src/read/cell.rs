use std::any::type_name;
use std::{fmt, ptr};

use super::wrong_type;
use crate::handle::{ErrorOut, borrowed, check};
use crate::{Block, CellWriter, Column, Error, FromCell, Layout, Result, ToCell, Type, sys};

/// A cell of any type. It is inserted or bound with that type, so a value of a Variant, a Dynamic or a JSON
/// goes back as it came. `Display` gives its text, and `NULL` for a NULL.
#[derive(Clone, Copy)]
pub struct CellRef<'a> {
    pub(crate) column: Column<'a>,
    pub(crate) row: usize,
}

/// A time or a length of time: `seconds` are floored, so `nanoseconds` are never negative.
#[derive(Clone, Copy)]
pub(crate) struct Moment {
    pub(crate) seconds: i64,
    pub(crate) nanoseconds: u32,
    #[cfg_attr(not(any(feature = "chrono", feature = "jiff", feature = "time")), expect(dead_code))]
    pub(crate) utc_offset: i32,
}

// SAFETY, for every call below: the column and all that it lends last for 'a.
impl<'a> CellRef<'a> {
    /// The cell as a Rust value.
    pub fn get<T: FromCell<'a>>(self) -> Result<T> {
        T::from_cell(self)
    }

    /// Whether it is NULL.
    pub fn is_null(self) -> bool {
        self.holder().is_none()
    }

    /// The type of the value, which in a Variant or a Dynamic is its own; `None` for a NULL.
    pub fn value_type(self) -> Option<Type<'a>> {
        let holder = self.holder()?.column;
        if self.column.layout() != Layout::Variant {
            return Some(holder.data_type());
        }
        // The holder would lack a LowCardinality that is part of the value's own type.
        let (children, _) = self.column.variant_buffers().ok()?;
        Some(self.column.child(children[self.row] as usize).data_type())
    }

    /// The text, as the server's TabSeparatedRaw shows it; `None` for a NULL. It must be UTF-8.
    pub fn text(self) -> Result<Option<&'a str>> {
        self.get()
    }

    /// An element of a Tuple with names, or the value at a dotted path of a JSON; `None` if that JSON has none.
    pub fn member(self, name: &str) -> Result<Option<Self>> {
        let value = self.value::<Self>()?;
        if value.column.layout() == Layout::Tuple {
            self.field(name).map(Some)
        } else {
            self.locate(Some(name))
        }
    }

    #[doc(hidden)]
    pub fn field(self, name: &str) -> Result<Self> {
        let Self { column, row } = self.value::<Self>()?;
        let is_it = |(found, _): &(Option<_>, _)| found.as_deref() == Some(name);
        match column.children().find(is_it).filter(|_| column.layout() == Layout::Tuple) {
            Some((_, column)) => Ok(Self { column, row }),
            None => Err(Error::value(format_args!("{} has no element '{name}'", column.type_name()))),
        }
    }

    /// The cell inside any Nullable, LowCardinality, Variant and Dynamic, for reading as a `T`.
    pub(crate) fn value<T>(self) -> Result<Self> {
        self.holder().ok_or_else(|| {
            Error::value(format_args!("NULL cannot be read as {}: use an Option", type_name::<T>()))
        })
    }

    /// The same, if its kind is one of these.
    pub(crate) fn value_of_kind<T>(self, suits: impl Fn(sys::chn_kind) -> bool) -> Result<Self> {
        let value = self.value::<T>()?;
        if suits(value.column.kind()) { Ok(value) } else { Err(wrong_type::<T>(value.column)) }
    }

    #[cold]
    pub(crate) fn out_of_range<T>(self) -> Error {
        Error::value(format_args!("{self} does not fit {}", type_name::<T>()))
    }

    pub(crate) fn int(self) -> Result<i64> {
        self.output(sys::chn_cell_int)
    }

    pub(crate) fn uint(self) -> Result<u64> {
        self.output(sys::chn_cell_uint)
    }

    pub(crate) fn float(self) -> Result<f64> {
        self.output(sys::chn_cell_double)
    }

    pub(crate) fn uuid(self) -> Result<[u8; 16]> {
        let mut bytes = [0; 16];
        check(|error| unsafe {
            sys::chn_cell_uuid(self.column.as_ptr(), self.row, bytes.as_mut_ptr().cast(), error)
        })?;
        Ok(bytes)
    }

    pub(crate) fn moment(self) -> Result<Moment> {
        let (mut seconds, mut nanoseconds, mut utc_offset) = (0, 0, 0);
        check(|error| unsafe {
            let (column, unit) = (self.column.as_ptr(), sys::CHN_UNIT_SECOND);
            sys::chn_cell_time(column, self.row, unit, &mut seconds, &mut nanoseconds, &mut utc_offset, error)
        })?;
        Ok(Moment { seconds, nanoseconds: nanoseconds as u32, utc_offset })
    }

    /// The bytes of a value in a string or fixed-width column, as they are stored.
    pub(crate) fn stored_bytes(self) -> Result<&'a [u8]> {
        if self.column.layout() == Layout::String {
            return Ok(self.column.strings()?.get(self.row).unwrap_or_default());
        }
        Ok(&self.column.stored_bytes()?[self.row * self.column.width()..][..self.column.width()])
    }

    /// The text of a value, in any encoding.
    pub(crate) fn text_bytes(self) -> Result<&'a [u8]> {
        if matches!(self.column.kind(), sys::CHN_KIND_STRING | sys::CHN_KIND_FIXED_STRING) {
            return self.stored_bytes();
        }
        let (mut text, mut size) = (ptr::null(), 0);
        check(|error| unsafe {
            sys::chn_cell_text(self.column.as_ptr(), self.row, &mut text, &mut size, error)
        })?;
        Ok(unsafe { borrowed(text.cast(), size) })
    }

    fn holder(self) -> Option<Self> {
        self.locate(None).expect("the row exists").filter(|cell| cell.column.kind() != sys::CHN_KIND_NOTHING)
    }

    fn locate(self, path: Option<&str>) -> Result<Option<Self>> {
        let (path, path_size) = path.map_or((ptr::null(), 0), |path| (path.as_ptr().cast(), path.len()));
        let (mut holder, mut row) = (ptr::null(), 0);
        check(|error| unsafe {
            sys::chn_column_locate(
                self.column.as_ptr(),
                self.row,
                path,
                path_size,
                &mut holder,
                &mut row,
                error,
            )
        })?;
        Ok(unsafe { Column::new(holder, self.column.1) }.map(|column| Self { column, row }))
    }

    fn output<T: Default>(
        self,
        get: unsafe extern "C" fn(*const sys::chn_column, usize, *mut T, ErrorOut) -> sys::chn_status,
    ) -> Result<T> {
        let mut value = T::default();
        check(|error| unsafe { get(self.column.as_ptr(), self.row, &mut value, error) })?;
        Ok(value)
    }
}

impl<'a: 'b, 'b> FromCell<'a> for CellRef<'b> {
    fn from_cell(cell: CellRef<'a>) -> Result<Self> {
        Ok(cell)
    }
}

impl ToCell for CellRef<'_> {
    fn to_cell(&self, writer: &mut CellWriter<'_>) -> Result<()> {
        // SAFETY: the column is live, and the value is copied.
        writer.call(|builder, error| unsafe {
            sys::chn_builder_put_cell(builder, self.column.as_ptr(), self.row, error)
        })
    }
}

impl fmt::Display for CellRef<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.holder().map(Self::text_bytes) {
            None => formatter.pad("NULL"),
            Some(Ok(text)) => formatter.pad(&String::from_utf8_lossy(text)),
            Some(Err(error)) => write!(formatter, "<{error}>"),
        }
    }
}

impl fmt::Debug for CellRef<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.value_type() {
            Some(value_type) => write!(formatter, "{:?}::{value_type:?}", self.to_string()),
            None => formatter.write_str("NULL"),
        }
    }
}

/// A [`CellRef`] for a row that borrows nothing. It keeps its whole block in memory.
#[derive(Clone)]
pub struct OwnedCell {
    block: Block,
    column: *const sys::chn_column,
    row: usize,
}

// SAFETY: the column is the block's, and both are thread-safe.
unsafe impl Send for OwnedCell {}
unsafe impl Sync for OwnedCell {}

impl OwnedCell {
    /// The cell, to be read.
    pub fn cell(&self) -> CellRef<'_> {
        // SAFETY: the column is the block's.
        CellRef {
            column: unsafe { Column::new(self.column, &self.block) }.expect("it is not null"),
            row: self.row,
        }
    }
}

impl FromCell<'_> for OwnedCell {
    fn from_cell(cell: CellRef<'_>) -> Result<Self> {
        Ok(Self { block: cell.column.1.clone(), column: cell.column.as_ptr(), row: cell.row })
    }
}

impl ToCell for OwnedCell {
    fn to_cell(&self, writer: &mut CellWriter<'_>) -> Result<()> {
        self.cell().to_cell(writer)
    }
}

impl fmt::Debug for OwnedCell {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.cell(), formatter)
    }
}
