use std::borrow::Cow;
use std::fmt;

use crate::handle::{Handle, sized_text};
use crate::{Column, sys};

/// Named columns of equal length. It is immutable and cheap to clone, and may outlive its connection.
pub struct Block(pub(crate) Handle<sys::chn_block>);

impl Block {
    /// The number of rows.
    pub fn rows(&self) -> usize {
        // SAFETY: the block is live.
        unsafe { sys::chn_block_rows(self.0.as_ptr()) }
    }

    /// The column at a position.
    ///
    /// # Panics
    /// If there is none.
    pub fn column(&self, index: usize) -> Column<'_> {
        // SAFETY: a column lasts as long as its block.
        unsafe { Column::new(sys::chn_block_column(self.0.as_ptr(), index)) }
            .unwrap_or_else(|| panic!("the block has no column {index}"))
    }

    /// The first column of this name.
    pub fn column_named(&self, name: &str) -> Option<Column<'_>> {
        self.columns().find_map(|(found, column)| (found == name).then_some(column))
    }

    /// Each column, after its name.
    pub fn columns(&self) -> impl ExactSizeIterator<Item = (Cow<'_, str>, Column<'_>)> {
        // SAFETY: the block is live, and its names last as long.
        (0..unsafe { sys::chn_block_column_count(self.0.as_ptr()) }).map(|index| {
            let name = unsafe { sized_text(|size| sys::chn_block_column_name(self.0.as_ptr(), index, size)) };
            (name.unwrap_or_default(), self.column(index))
        })
    }
}

impl Clone for Block {
    fn clone(&self) -> Self {
        // SAFETY: retaining gives a reference that is ours to free.
        Self(unsafe { Handle::own(sys::chn_block_retain(self.0.as_ptr())) }.expect("the block is live"))
    }
}

impl fmt::Debug for Block {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} rows of ", self.rows())?;
        formatter
            .debug_map()
            .entries(self.columns().map(|(name, column)| (name, column.type_name())))
            .finish()
    }
}
