use std::borrow::Cow;
use std::collections::btree_map::{BTreeMap, Entry};
use std::fmt;
use std::sync::{Mutex, PoisonError};

use crate::handle::{Handle, borrowed, sized_text};
use crate::{BlockRows, Column, FromRow, Result, sys};

/// Named columns of equal length. It is immutable and cheap to clone, and may outlive its connection.
pub struct Block(pub(crate) Handle<sys::chn_block>, Mutex<UuidsByColumn>);

/// The UUID columns that were asked for as slices. The library stores their bytes in another order.
type UuidsByColumn = BTreeMap<usize, Vec<[u8; 16]>>;

impl Block {
    pub(crate) fn new(handle: Handle<sys::chn_block>) -> Self {
        Self(handle, Mutex::default())
    }

    /// The rows as structs or tuples, which may borrow text from the block.
    pub fn read<'a, T: FromRow<'a>>(&'a self) -> Result<BlockRows<'a, T>> {
        BlockRows::new(self)
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        // SAFETY: the block is live.
        unsafe { sys::chn_block_rows(self.0.as_ptr()) }
    }

    /// The bytes that its buffers hold.
    pub fn bytes(&self) -> usize {
        // SAFETY: the block is live.
        unsafe { sys::chn_block_bytes(self.0.as_ptr()) }
    }

    /// The column at a position.
    ///
    /// # Panics
    /// If there is none.
    pub fn column(&self, index: usize) -> Column<'_> {
        // SAFETY: a column lasts as long as its block.
        unsafe { Column::new(sys::chn_block_column(self.0.as_ptr(), index), self) }
            .unwrap_or_else(|| panic!("the block has no column {index}"))
    }

    /// The first column of this name.
    pub fn column_named(&self, name: &str) -> Option<Column<'_>> {
        self.position(name).map(|index| self.column(index))
    }

    /// Each column, after its name.
    pub fn columns(&self) -> impl ExactSizeIterator<Item = (Cow<'_, str>, Column<'_>)> {
        // SAFETY: the block is live.
        (0..unsafe { sys::chn_block_column_count(self.0.as_ptr()) })
            .map(|index| (self.name(index), self.column(index)))
    }

    pub(crate) fn name(&self, index: usize) -> Cow<'_, str> {
        // SAFETY: the block is live, and its names last as long.
        unsafe { sized_text(|size| sys::chn_block_column_name(self.0.as_ptr(), index, size)) }
            .unwrap_or_default()
    }

    pub(crate) fn position(&self, name: &str) -> Option<usize> {
        // SAFETY: the block is live.
        let index = unsafe { sys::chn_block_find_column(self.0.as_ptr(), name.as_ptr().cast(), name.len()) };
        (index != usize::MAX).then_some(index)
    }

    pub(crate) fn uuids(&self, column: Column<'_>) -> Result<&[[u8; 16]]> {
        let mut known = self.1.lock().unwrap_or_else(PoisonError::into_inner);
        let uuids = match known.entry(column.as_ptr().addr()) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                entry.insert(column.cells().map(|cell| cell.uuid()).collect::<Result<_>>()?)
            }
        };
        // SAFETY: a vector is never changed or removed, so its items stay in place as long as the block.
        Ok(unsafe { borrowed(uuids.as_ptr(), uuids.len()) })
    }
}

impl Clone for Block {
    fn clone(&self) -> Self {
        // SAFETY: retaining gives a reference that is ours to free.
        Self::new(unsafe { Handle::own(sys::chn_block_retain(self.0.as_ptr())) }.expect("the block is live"))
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
