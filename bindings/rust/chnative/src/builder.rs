use std::ffi::c_void;
use std::marker::PhantomData;
use std::ptr::{self, NonNull};

use crate::column::check_meaning;
use crate::handle::{Handle, borrowed, check, make};
use crate::{Block, Cell, CellWriter, Result, ToCell, Type, Value, sys};

/// Builds blocks with no connection: from whole buffers, which is fastest, or row by row.
pub struct Builder(Handle<sys::chn_builder>);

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
        self.push_with(|writer| row.iter().try_for_each(|cell| cell.to_cell(writer)))
    }

    /// Validates what was given and hands it over. The builder is then empty, with the same columns.
    pub fn finish(&mut self) -> Result<Block> {
        make(|block, error| unsafe { sys::chn_builder_finish(self.0.as_ptr(), block, error) }).map(Block::new)
    }

    /// Whether a streamed insert should now send what the builder holds, by its rows, bytes and age.
    #[inline]
    pub fn is_due(&self) -> bool {
        unsafe { sys::chn_builder_due(self.as_ptr()) != 0 }
    }

    /// Drops all rows. Errors count the next from `first_row`.
    pub(crate) fn restart(&mut self, first_row: u64) {
        unsafe {
            sys::chn_builder_reset(self.as_ptr());
            sys::chn_builder_set_first_row(self.as_ptr(), first_row);
        }
    }

    #[inline]
    fn as_ptr(&self) -> *mut sys::chn_builder {
        self.0.as_ptr()
    }

    /// Adds the row that `put` writes, or takes it back.
    #[inline]
    pub(crate) fn push_with(&mut self, put: impl FnOnce(&mut CellWriter<'_>) -> Result<()>) -> Result<()> {
        put(&mut unsafe { CellWriter::new(self.as_ptr()) })
            .inspect_err(|_| unsafe { sys::chn_builder_cancel_row(self.as_ptr()) })?;
        check(|error| unsafe { sys::chn_builder_end_row(self.as_ptr(), error) })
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

    /// Copies the values, string bytes, null map, dictionary indexes or discriminators. A UUID's bytes are in
    /// the order of its text.
    pub fn set_values<T: Value>(&mut self, values: &[T]) -> Result<()> {
        check_meaning::<T>(self.data_type())?;
        if self.takes_uuids::<T>() {
            return self.set_uuids(unsafe { borrowed(values.as_ptr().cast(), values.len()) });
        }
        self.set(values, None, ptr::null_mut())
    }

    /// The same with no copy: the block keeps the vector.
    pub fn give_values<T: Value>(&mut self, values: Vec<T>) -> Result<()> {
        if self.takes_uuids::<T>() {
            return self.set_values(&values);
        }
        check_meaning::<T>(self.data_type())?;
        let items = ptr::slice_from_raw_parts(values.as_ptr(), values.len());
        self.set(items, Some(release::<Vec<T>>), Box::into_raw(Box::new(values)).cast())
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

    pub(crate) fn as_ptr(&self) -> *mut sys::chn_slot {
        self.0.as_ptr()
    }

    pub(crate) fn data_type(&self) -> Type<'_> {
        unsafe { Type::new(sys::chn_slot_type(self.0.as_ptr())) }.expect("a slot has a type")
    }

    fn takes_uuids<T>(&self) -> bool {
        let slot_type = self.data_type();
        size_of::<T>() == 16
            && slot_type.number(sys::CHN_TYPE_WIDTH) == 16
            && slot_type.unwrapped().kind() == sys::CHN_KIND_UUID
    }

    fn set_uuids(&mut self, uuids: &[[u8; 16]]) -> Result<()> {
        let mut builder = Builder::new([("uuid", "UUID")])?;
        uuids.iter().try_for_each(|uuid| builder.push_with(|writer| writer.uuid(uuid)))?;
        let block = builder.finish()?;
        check(|error| unsafe { sys::chn_slot_set_column(self.0.as_ptr(), block.0.as_ptr(), 0, error) })
    }

    fn set<T>(&mut self, items: *const [T], release: sys::chn_release_fn, owner: *mut c_void) -> Result<()> {
        check(|error| unsafe {
            let (slot, width) = (self.0.as_ptr(), size_of::<T>());
            sys::chn_slot_set_values(slot, items.cast(), items.len(), width, release, owner, error)
        })
    }
}

/// Frees the `Box<T>` that the library was given.
pub(crate) unsafe extern "C" fn release<T>(owner: *mut c_void) {
    drop(unsafe { Box::from_raw(owner.cast::<T>()) });
}
