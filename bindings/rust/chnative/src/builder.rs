use std::ffi::c_void;
use std::marker::PhantomData;
use std::ptr::{self, NonNull};

use crate::column::check_meaning;
use crate::handle::{Handle, check, make};
use crate::{Block, Result, Value, sys};

/// Builds blocks with no connection: from whole buffers, which is fastest, or row by row.
pub struct Builder(Handle<sys::chn_builder>);

/// A value in a row. Every conversion to the column's type is checked.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Cell<'a> {
    /// NULL.
    Null,
    /// A number, or the days or ticks of a date or time.
    Int(i64),
    /// The same, unsigned.
    UInt(u64),
    /// A float.
    Float(f64),
    /// A string, an Enum's label, a JSON document, or the usual text of a number, date, UUID or address.
    Text(&'a str),
    /// A value as it lies in its column.
    Bytes(&'a [u8]),
    /// An Array, a Tuple, or a Map as key, value, key, value.
    List(&'a [Cell<'a>]),
}

// SAFETY, for every call below: the builder is live, and the library copies what it is not lent.
impl Builder {
    /// A builder for these names and types.
    pub fn new<'a>(columns: impl IntoIterator<Item = (&'a str, &'a str)>) -> Result<Self> {
        let builder = make(|builder, error| unsafe { sys::chn_builder_new(ptr::null(), builder, error) })?;
        for (name, kind) in columns {
            let (name_text, kind_text) = (name.as_ptr().cast(), kind.as_ptr().cast());
            check(|error| unsafe {
                sys::chn_builder_add_column(
                    builder.as_ptr(),
                    name_text,
                    name.len(),
                    kind_text,
                    kind.len(),
                    error,
                )
            })?;
        }
        Ok(Self(builder))
    }

    /// A builder for the columns of a block, such as an insert's header.
    pub fn for_header(header: &Block) -> Result<Self> {
        make(|builder, error| unsafe { sys::chn_builder_new(header.0.as_ptr(), builder, error) }).map(Self)
    }

    /// The bytes held so far, for cutting batches by size.
    pub fn bytes(&self) -> usize {
        unsafe { sys::chn_builder_bytes(self.0.as_ptr()) }
    }

    /// Where a column's buffers go.
    ///
    /// # Panics
    /// If there is no such column.
    pub fn slot(&mut self, column: usize) -> Slot<'_> {
        Slot::new(unsafe { sys::chn_builder_slot(self.0.as_ptr(), column) }, column)
    }

    /// Adds one value to each column. A row that fails is taken back, and its error names the column.
    pub fn push_row(&mut self, row: &[Cell<'_>]) -> Result<()> {
        row.iter().try_for_each(|cell| self.put(cell))?;
        check(|error| unsafe { sys::chn_builder_end_row(self.0.as_ptr(), error) })
    }

    /// Validates what was given and hands it over. The builder is then empty, with the same columns.
    pub fn finish(&mut self) -> Result<Block> {
        make(|block, error| unsafe { sys::chn_builder_finish(self.0.as_ptr(), block, error) }).map(Block)
    }

    fn put(&mut self, cell: &Cell<'_>) -> Result<()> {
        let builder = self.0.as_ptr();
        check(|error| unsafe {
            match *cell {
                Cell::Null => sys::chn_builder_put_null(builder, error),
                Cell::Int(value) => sys::chn_builder_put_int(builder, value, error),
                Cell::UInt(value) => sys::chn_builder_put_uint(builder, value, error),
                Cell::Float(value) => sys::chn_builder_put_double(builder, value, error),
                Cell::Text(text) => {
                    sys::chn_builder_put_text(builder, text.as_ptr().cast(), text.len(), error)
                }
                Cell::Bytes(raw) => sys::chn_builder_put_raw(builder, raw.as_ptr().cast(), raw.len(), error),
                Cell::List(_) => sys::chn_builder_open(builder, error),
            }
        })?;
        let Cell::List(elements) = cell else { return Ok(()) };
        elements.iter().try_for_each(|element| self.put(element))?;
        check(|error| unsafe { sys::chn_builder_close(builder, error) })
    }
}

/// One node of a column that is being built. Slots mirror the column's [`Layout`](crate::Layout).
pub struct Slot<'b>(NonNull<sys::chn_slot>, PhantomData<&'b mut Builder>);

// SAFETY, for every call below: a slot lasts as long as its builder is borrowed.
impl Slot<'_> {
    fn new(slot: *mut sys::chn_slot, index: usize) -> Self {
        Self(NonNull::new(slot).unwrap_or_else(|| panic!("there is no slot {index}")), PhantomData)
    }

    /// The slot of a child.
    ///
    /// # Panics
    /// If there is none.
    pub fn child(&mut self, index: usize) -> Slot<'_> {
        Slot::new(unsafe { sys::chn_slot_child(self.0.as_ptr(), index) }, index)
    }

    /// Copies the values, string bytes, null map, dictionary indexes or discriminators.
    pub fn set_values<T: Value>(&mut self, values: &[T]) -> Result<()> {
        unsafe { check_meaning::<T>(sys::chn_slot_type(self.0.as_ptr())) }?;
        self.set(values, None, ptr::null_mut())
    }

    /// The same with no copy: the block keeps the vector.
    pub fn give_values<T: Value>(&mut self, values: Vec<T>) -> Result<()> {
        unsafe extern "C" fn release<T>(owner: *mut c_void) {
            drop(unsafe { Box::from_raw(owner.cast::<Vec<T>>()) });
        }
        unsafe { check_meaning::<T>(sys::chn_slot_type(self.0.as_ptr())) }?;
        let items = ptr::slice_from_raw_parts(values.as_ptr(), values.len());
        self.set(items, Some(release::<T>), Box::into_raw(Box::new(values)).cast())
    }

    /// Copies the offsets of strings or arrays: one more than there are rows, the first 0.
    pub fn set_offsets(&mut self, offsets: &[u64]) -> Result<()> {
        let offsets = if offsets.is_empty() { &[0] } else { offsets };
        check(|error| unsafe {
            let (slot, rows) = (self.0.as_ptr(), offsets.len() - 1);
            sys::chn_slot_set_offsets(slot, offsets.as_ptr().cast(), rows, None, ptr::null_mut(), error)
        })
    }

    /// Sets the offsets and the bytes of a string slot.
    pub fn set_strings(&mut self, strings: impl IntoIterator<Item: AsRef<[u8]>>) -> Result<()> {
        let (mut offsets, mut bytes) = (vec![0], Vec::new());
        for string in strings {
            bytes.extend_from_slice(string.as_ref());
            offsets.push(bytes.len() as u64);
        }
        self.set_offsets(&offsets)?;
        self.give_values(bytes)
    }

    fn set<T>(&mut self, items: *const [T], release: sys::chn_release_fn, owner: *mut c_void) -> Result<()> {
        check(|error| unsafe {
            let (slot, width) = (self.0.as_ptr(), size_of::<T>());
            sys::chn_slot_set_values(slot, items.cast(), items.len(), width, release, owner, error)
        })
    }
}
