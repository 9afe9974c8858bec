use std::ops::Range;

use crate::{CellRef, Column, Layout, Result, sys};

/// A column with its buffers at hand, so that reading the usual cells takes no call into the library.
pub struct View<'a> {
    column: Column<'a>,
    buffers: Lent<'a>,
}

enum Lent<'a> {
    Fixed { kind: sys::chn_kind, values: &'a [u8] },
    Text { offsets: &'a [u64], text: &'a str },
    Nullable { nulls: &'a [u8], values: Box<View<'a>> },
    Array { offsets: &'a [u64], elements: Box<View<'a>> },
    Tuple(Vec<View<'a>>),
    Dictionary { indexes: Indexes<'a>, keys: Box<View<'a>> },
    None,
}

enum Indexes<'a> {
    U8(&'a [u8]),
    U16(&'a [u16]),
    U32(&'a [u32]),
    U64(&'a [u64]),
}

impl<'a> View<'a> {
    pub(crate) fn new(column: Column<'a>) -> Result<Self> {
        let child = || Self::new(column.child(0)).map(Box::new);
        let buffers = match column.layout() {
            Layout::Fixed => Lent::Fixed { kind: column.kind(), values: column.stored_bytes()? },
            Layout::String if column.kind() == sys::CHN_KIND_STRING => {
                // One check for the column costs far less than one for each row.
                let strings = column.strings()?;
                std::str::from_utf8(strings.bytes)
                    .map_or(Lent::None, |text| Lent::Text { offsets: strings.offsets, text })
            }
            Layout::Nullable => Lent::Nullable { nulls: column.nulls()?, values: child()? },
            Layout::Array => Lent::Array { offsets: column.offsets()?, elements: child()? },
            Layout::Tuple => {
                Lent::Tuple(column.children().map(|(_, child)| Self::new(child)).collect::<Result<_>>()?)
            }
            Layout::Dictionary => Lent::Dictionary { indexes: Indexes::new(column)?, keys: child()? },
            _ => Lent::None,
        };
        Ok(Self { column, buffers })
    }

    #[inline]
    pub(crate) fn cell(&self, row: usize) -> CellRef<'a> {
        CellRef { column: self.column, row }
    }

    /// The stored bytes of a value, if the column's kind suits.
    #[inline]
    pub(crate) fn fixed<const WIDTH: usize>(
        &self,
        row: usize,
        suits: impl Fn(sys::chn_kind) -> bool,
    ) -> Option<[u8; WIDTH]> {
        match self.buffers {
            Lent::Fixed { kind, values } if suits(kind) => {
                values.get(row * WIDTH..(row + 1) * WIDTH)?.try_into().ok()
            }
            _ => None,
        }
    }

    #[inline]
    pub(crate) fn text(&self, row: usize) -> Option<&'a str> {
        let (view, row) = self.key(row);
        match view.buffers {
            Lent::Text { offsets, text } => text.get(range(offsets, row)),
            _ => None,
        }
    }

    /// For a Nullable: where its value is, unless that is NULL.
    #[inline]
    pub(crate) fn nullable(&self, row: usize) -> Option<Option<(&Self, usize)>> {
        let (view, row) = self.key(row);
        match &view.buffers {
            Lent::Nullable { nulls, values } => Some((nulls[row] == 0).then_some((values, row))),
            _ => None,
        }
    }

    #[inline]
    pub(crate) fn array(&self, row: usize) -> Option<(&Self, Range<usize>)> {
        match &self.buffers {
            Lent::Array { offsets, elements } => Some((elements, range(offsets, row))),
            _ => None,
        }
    }

    #[inline]
    pub(crate) fn tuple(&self) -> Option<&[Self]> {
        match &self.buffers {
            Lent::Tuple(elements) => Some(elements),
            _ => None,
        }
    }

    /// Follows a dictionary to the key of a row.
    #[inline]
    fn key(&self, row: usize) -> (&Self, usize) {
        match &self.buffers {
            Lent::Dictionary { indexes, keys } => (keys, indexes.get(row)),
            _ => (self, row),
        }
    }
}

impl<'a> Indexes<'a> {
    fn new(column: Column<'a>) -> Result<Self> {
        match column.width() {
            1 => column.indexes().map(Self::U8),
            2 => column.indexes().map(Self::U16),
            4 => column.indexes().map(Self::U32),
            _ => column.indexes().map(Self::U64),
        }
    }

    #[inline]
    fn get(&self, row: usize) -> usize {
        match self {
            Self::U8(indexes) => indexes[row].into(),
            Self::U16(indexes) => indexes[row].into(),
            Self::U32(indexes) => indexes[row] as usize,
            Self::U64(indexes) => indexes[row] as usize,
        }
    }
}

#[inline]
fn range(offsets: &[u64], row: usize) -> Range<usize> {
    offsets[row] as usize..offsets[row + 1] as usize
}
