use std::any::type_name;
use std::borrow::Cow;
use std::ffi::c_void;
use std::ptr;

use crate::handle::{borrowed, check, sized_text};
use crate::{Block, CellRef, Error, FromCell, Result, Type, sys};

/// A column of a block. Its accessors lend whole buffers, and each fails on a column of another layout.
#[derive(Clone, Copy)]
pub struct Column<'a>(&'a sys::chn_column, pub(crate) &'a Block);

// SAFETY: the C API calls columns thread-safe.
unsafe impl Send for Column<'_> {}
unsafe impl Sync for Column<'_> {}

/// How a column lies in memory, and so which accessor it has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Layout {
    /// [`Column::values`].
    Fixed,
    /// [`Column::strings`].
    String,
    /// [`Column::nulls`], and one child with a value for each row.
    Nullable,
    /// [`Column::offsets`], and one child with the elements. A Map is an array of tuples.
    Array,
    /// One child for each element.
    Tuple,
    /// [`Column::indexes`], and one child with the keys.
    Dictionary,
    /// [`Column::variants`], and one child for each type.
    Variant,
    /// JSON: one child for each path, and a last with all other paths.
    Object,
}

mod sealed {
    pub trait Sealed {}
}

/// What a fixed-width value can be seen as: an integer, a float or a byte array. Any bytes are valid as one.
pub trait Value: Copy + Send + Sync + sealed::Sealed + 'static {
    #[doc(hidden)]
    const STORAGE: Option<i32>;
}

macro_rules! values {
    ($($value:ty),* => $storage:expr) => {
        $(impl sealed::Sealed for $value {}
        impl Value for $value {
            const STORAGE: Option<i32> = Some($storage);
        })*
    };
}

values!(u8, u16, u32, u64, u128 => sys::CHN_STORAGE_UNSIGNED);
values!(i8, i16, i32, i64, i128 => sys::CHN_STORAGE_SIGNED);
values!(f32, f64 => sys::CHN_STORAGE_FLOAT);

impl<const N: usize> sealed::Sealed for [u8; N] {}
impl<const N: usize> Value for [u8; N] {
    const STORAGE: Option<i32> = None;
}

/// Fails if `T` would give the values of this type another meaning, as `f64` would those of UInt64.
pub(crate) fn check_meaning<T: Value>(column_type: Type<'_>) -> Result<()> {
    let storage = column_type.number(sys::CHN_TYPE_STORAGE) as i32;
    if storage == 0 || T::STORAGE.is_none_or(|wanted| wanted == storage) {
        return Ok(());
    }
    let message = format!("values of {:?} are not {}", column_type.name(), type_name::<T>());
    Err(Error::local(sys::CHN_ERR_TYPE, message))
}

// SAFETY, for every call below: the column is live for 'a, and so are its type, children and buffers. The
// library has validated their lengths.
impl<'a> Column<'a> {
    /// # Safety
    /// `column` must be null, or belong to `block`.
    pub(crate) unsafe fn new(column: *const sys::chn_column, block: &'a Block) -> Option<Self> {
        unsafe { column.as_ref() }.map(|column| Self(column, block))
    }

    /// The number of rows.
    pub fn rows(self) -> usize {
        unsafe { sys::chn_column_rows(self.0) }
    }

    /// The type, as the server spells it.
    pub fn type_name(self) -> Cow<'a, str> {
        self.data_type().name()
    }

    /// The type, with its scale, labels and children.
    pub fn data_type(self) -> Type<'a> {
        unsafe { Type::new(sys::chn_column_type(self.0)) }.expect("a column has a type")
    }

    /// The zone that a DateTime or DateTime64 is shown in: its type's, else the session's, else the server's.
    pub fn time_zone(self) -> Option<Cow<'a, str>> {
        unsafe { sized_text(|size| sys::chn_column_time_zone(self.unwrapped().0, size)) }
            .filter(|zone| !zone.is_empty())
    }

    /// The cell of a row.
    ///
    /// # Panics
    /// If there is no such row.
    pub fn cell(self, row: usize) -> CellRef<'a> {
        assert!(row < self.rows(), "a column of {} rows has no row {row}", self.rows());
        CellRef { column: self, row }
    }

    /// Each row's cell.
    pub fn cells(self) -> impl ExactSizeIterator<Item = CellRef<'a>> {
        (0..self.rows()).map(move |row| CellRef { column: self, row })
    }

    /// Short for `cell(row).get()`.
    pub fn get<T: FromCell<'a>>(self, row: usize) -> Result<T> {
        self.cell(row).get()
    }

    /// The column inside any Nullable and LowCardinality.
    pub(crate) fn unwrapped(self) -> Self {
        match self.layout() {
            Layout::Nullable | Layout::Dictionary => self.child(0).unwrapped(),
            _ => self,
        }
    }

    pub(crate) fn kind(self) -> sys::chn_kind {
        self.data_type().unwrapped().kind()
    }

    pub(crate) fn as_ptr(self) -> *const sys::chn_column {
        self.0
    }

    /// The values of a fixed-width column, as they are stored.
    pub(crate) fn stored_bytes(self) -> Result<&'a [u8]> {
        let mut values = ptr::null();
        check(|error| unsafe { sys::chn_column_values(self.0, self.width(), &mut values, error) })?;
        Ok(unsafe { borrowed(values.cast(), self.rows() * self.width()) })
    }

    /// Ask this, not the type: JSON that was sent as text has the string layout.
    pub fn layout(self) -> Layout {
        match unsafe { sys::chn_column_layout(self.0) } {
            sys::CHN_LAYOUT_FIXED => Layout::Fixed,
            sys::CHN_LAYOUT_STRING => Layout::String,
            sys::CHN_LAYOUT_NULLABLE => Layout::Nullable,
            sys::CHN_LAYOUT_ARRAY => Layout::Array,
            sys::CHN_LAYOUT_TUPLE => Layout::Tuple,
            sys::CHN_LAYOUT_DICTIONARY => Layout::Dictionary,
            sys::CHN_LAYOUT_VARIANT => Layout::Variant,
            sys::CHN_LAYOUT_OBJECT => Layout::Object,
            other => unreachable!("the C API has no layout {other}"),
        }
    }

    /// The bytes of a fixed-width value or of a dictionary index.
    pub fn width(self) -> usize {
        unsafe { sys::chn_column_width(self.0) }
    }

    /// One value a row. Dates, times, Decimals and Enums are their integers; any type is also `[u8; WIDTH]`.
    /// A UUID's bytes are in the order of its text.
    pub fn values<T: Value>(self) -> Result<&'a [T]> {
        let mut values = ptr::null();
        check(|error| unsafe { sys::chn_column_values(self.0, size_of::<T>(), &mut values, error) })?;
        check_meaning::<T>(self.data_type())?;
        if self.kind() == sys::CHN_KIND_UUID {
            values = self.1.uuids(self)?.as_ptr().cast();
        }
        unsafe { aligned(values, self.rows()) }
    }

    /// One string a row.
    pub fn strings(self) -> Result<Strings<'a>> {
        let (mut offsets, mut bytes) = (ptr::null(), ptr::null());
        check(|error| unsafe { sys::chn_column_strings(self.0, &mut offsets, &mut bytes, error) })?;
        let offsets: &[u64] = unsafe { aligned(offsets.cast(), self.rows() + 1) }?;
        Ok(Strings { offsets, bytes: unsafe { borrowed(bytes.cast(), offsets[self.rows()] as usize) } })
    }

    /// One byte a row, nonzero for NULL.
    pub fn nulls(self) -> Result<&'a [u8]> {
        let mut nulls = ptr::null();
        check(|error| unsafe { sys::chn_column_nulls(self.0, &mut nulls, error) })?;
        Ok(unsafe { borrowed(nulls, self.rows()) })
    }

    /// The rows of a Nullable of a fixed-width type.
    pub fn optional_values<T: Value>(self) -> Result<impl ExactSizeIterator<Item = Option<T>> + 'a> {
        let (nulls, values) = (self.nulls()?, self.child(0).values::<T>()?);
        Ok(nulls.iter().zip(values).map(|(&null, &value)| (null == 0).then_some(value)))
    }

    /// Row `i` is the child's rows from `offsets[i]` up to `offsets[i + 1]`.
    pub fn offsets(self) -> Result<&'a [u64]> {
        let mut offsets = ptr::null();
        check(|error| unsafe { sys::chn_column_offsets(self.0, &mut offsets, error) })?;
        unsafe { aligned(offsets.cast(), self.rows() + 1) }
    }

    /// The rows of an Array of a fixed-width type.
    pub fn arrays<T: Value>(self) -> Result<impl ExactSizeIterator<Item = &'a [T]>> {
        let (offsets, elements) = (self.offsets()?, self.child(0).values::<T>()?);
        Ok(offsets.windows(2).map(move |row| &elements[row[0] as usize..row[1] as usize]))
    }

    /// Row `i` is the child's row `indexes[i]`. `T` must be [`Column::width`] wide, which varies by block.
    pub fn indexes<T: Value>(self) -> Result<&'a [T]> {
        let mut indexes = ptr::null();
        check(|error| unsafe { sys::chn_column_indexes(self.0, size_of::<T>(), &mut indexes, error) })?;
        unsafe { aligned(indexes, self.rows()) }
    }

    /// For each row, its child and its row there; `None` for NULL.
    pub fn variants(self) -> Result<impl ExactSizeIterator<Item = Option<(usize, usize)>> + 'a> {
        let (children, positions) = self.variant_buffers()?;
        Ok(children.iter().zip(positions).map(|(&child, &position)| {
            (child != sys::CHN_NULL_DISCRIMINATOR).then_some((child as usize, position as usize))
        }))
    }

    /// The discriminators and the positions.
    pub(crate) fn variant_buffers(self) -> Result<(&'a [u32], &'a [u32])> {
        let (mut children, mut positions) = (ptr::null(), ptr::null());
        check(|error| unsafe { sys::chn_column_variants(self.0, &mut children, &mut positions, error) })?;
        unsafe { Ok((aligned(children.cast(), self.rows())?, aligned(positions.cast(), self.rows())?)) }
    }

    /// The child at a position.
    ///
    /// # Panics
    /// If there is none.
    pub fn child(self, index: usize) -> Self {
        unsafe { Self::new(sys::chn_column_child(self.0, index), self.1) }
            .unwrap_or_else(|| panic!("a column of {} has no child {index}", self.type_name()))
    }

    /// Each child, after its JSON path or its name in a Tuple.
    pub fn children(self) -> impl ExactSizeIterator<Item = (Option<Cow<'a, str>>, Self)> {
        (0..unsafe { sys::chn_column_child_count(self.0) }).map(move |index| {
            (unsafe { sized_text(|size| sys::chn_column_child_name(self.0, index, size)) }, self.child(index))
        })
    }
}

/// A block that was built from borrowed buffers has their alignment.
unsafe fn aligned<'a, T>(items: *const c_void, count: usize) -> Result<&'a [T]> {
    if count != 0 && !items.cast::<T>().is_aligned() {
        return Err(Error::local(
            sys::CHN_ERR_MISUSE,
            format!("the buffer is not aligned for {}", type_name::<T>()),
        ));
    }
    Ok(unsafe { borrowed(items.cast(), count) })
}

/// The strings of a column. They are bytes, since ClickHouse does not require UTF-8.
#[derive(Clone, Copy, Debug)]
pub struct Strings<'a> {
    /// Row `i` is the bytes from `offsets[i]` up to `offsets[i + 1]`.
    pub offsets: &'a [u64],
    /// All rows, back to back.
    pub bytes: &'a [u8],
}

impl<'a> Strings<'a> {
    /// The string of a row.
    pub fn get(self, row: usize) -> Option<&'a [u8]> {
        let bounds = self.offsets.get(row..)?.get(..2)?;
        self.bytes.get(bounds[0] as usize..bounds[1] as usize)
    }

    /// Each row's string.
    pub fn iter(self) -> impl ExactSizeIterator<Item = &'a [u8]> {
        self.offsets.windows(2).map(move |row| &self.bytes[row[0] as usize..row[1] as usize])
    }
}
