use std::sync::Arc;

use crate::builder::release;
use crate::handle::check;
use crate::{Layout, Result, Slot, Type, sys};

/// A column whose values need no converting, gathered with no call into the library.
#[derive(Clone, PartialEq)]
pub struct Buffers {
    layout: Layout,
    /// Of an item of `values`; 0 if there are none.
    width: usize,
    /// Fixed-width values, the bytes of strings, or a null map.
    values: Vec<u8>,
    /// Empty, or one more than there are rows.
    offsets: Vec<u64>,
    pub(crate) children: Vec<Buffers>,
}

impl Buffers {
    /// For values that are stored as they are in these kinds of type.
    pub(crate) fn fixed(target: Type<'_>, kinds: &[sys::chn_kind]) -> Option<Self> {
        let target = values_type(target);
        let width = target.number(sys::CHN_TYPE_WIDTH) as usize;
        kinds.contains(&target.kind()).then(|| Self::new(Layout::Fixed, width, vec![]))
    }

    pub(crate) fn strings(target: Type<'_>) -> Option<Self> {
        (values_type(target).kind() == sys::CHN_KIND_STRING).then(|| Self::new(Layout::String, 1, vec![]))
    }

    pub(crate) fn nullable(target: Type<'_>, values: impl FnOnce(Type<'_>) -> Option<Self>) -> Option<Self> {
        let target = if target.kind() == sys::CHN_KIND_LOW_CARDINALITY { target.child(0)? } else { target };
        let values = values(target.child(0).filter(|_| target.kind() == sys::CHN_KIND_NULLABLE)?)?;
        Some(Self::new(Layout::Nullable, 1, vec![values]))
    }

    pub(crate) fn array(target: Type<'_>, elements: impl FnOnce(Type<'_>) -> Option<Self>) -> Option<Self> {
        let is_array =
            matches!(target.kind(), sys::CHN_KIND_ARRAY | sys::CHN_KIND_MAP | sys::CHN_KIND_NESTED);
        Some(Self::new(Layout::Array, 0, vec![elements(target.child(0).filter(|_| is_array)?)?]))
    }

    pub(crate) fn tuple(
        target: Type<'_>,
        count: usize,
        element: impl Fn(usize, Type<'_>) -> Option<Self>,
    ) -> Option<Self> {
        if target.kind() != sys::CHN_KIND_TUPLE || target.children().count() != count {
            return None;
        }
        let elements = target.children().enumerate().map(|(index, (_, child))| element(index, child));
        Some(Self::new(Layout::Tuple, 0, elements.collect::<Option<_>>()?))
    }

    fn new(layout: Layout, width: usize, children: Vec<Self>) -> Self {
        let offsets = if matches!(layout, Layout::String | Layout::Array) { vec![0] } else { vec![] };
        Self { layout, width, values: vec![], offsets, children }
    }

    #[inline]
    pub(crate) fn push_fixed(&mut self, bytes: &[u8]) {
        self.values.extend_from_slice(bytes);
    }

    #[inline]
    pub(crate) fn push_string(&mut self, bytes: &[u8]) {
        self.values.extend_from_slice(bytes);
        self.offsets.push(self.values.len() as u64);
    }

    /// Ends a row whose `count` elements were pushed to the child.
    #[inline]
    pub(crate) fn push_array(&mut self, count: usize) {
        self.offsets.push(self.offsets[self.offsets.len() - 1] + count as u64);
    }

    /// Zeros, empty text or NULL.
    pub(crate) fn push_empty(&mut self) {
        match self.layout {
            Layout::String | Layout::Array => return self.push_array(0),
            Layout::Nullable => self.values.push(1),
            _ => self.values.resize(self.values.len() + self.width, 0),
        }
        self.children.iter_mut().for_each(Self::push_empty);
    }

    pub(crate) fn bytes(&self) -> usize {
        self.values.len()
            + size_of_val(&self.offsets[..])
            + self.children.iter().map(Self::bytes).sum::<usize>()
    }

    /// Drops the rows, and keeps their memory.
    pub(crate) fn clear(&mut self) {
        self.values.clear();
        self.offsets.truncate(1);
        self.children.iter_mut().for_each(Self::clear);
    }

    /// Lends the buffers to a slot of the type that they were made for, which keeps `owner` meanwhile.
    pub(crate) fn lend(&self, mut slot: Slot<'_>, owner: &Arc<Vec<Self>>) -> Result<()> {
        // The library makes a dictionary's indexes, and the null map of a column that has no NULLs.
        let kind = slot.data_type().kind();
        if kind == sys::CHN_KIND_LOW_CARDINALITY
            || (kind == sys::CHN_KIND_NULLABLE && self.layout != Layout::Nullable)
        {
            return self.lend(slot.child(0), owner);
        }
        let release: sys::chn_release_fn = Some(release::<Arc<Vec<Self>>>);
        let share = || Box::into_raw(Box::new(owner.clone())).cast();
        // SAFETY, for both calls: the slot is live, and the buffers cannot change while their owner is shared.
        if let Some(count) = self.values.len().checked_div(self.width) {
            let values = self.values.as_ptr().cast();
            check(|error| unsafe {
                sys::chn_slot_set_values(slot.as_ptr(), values, count, self.width, release, share(), error)
            })?;
        }
        if let Some(rows) = self.offsets.len().checked_sub(1) {
            let offsets = self.offsets.as_ptr().cast();
            check(|error| unsafe {
                sys::chn_slot_set_offsets(slot.as_ptr(), offsets, rows, release, share(), error)
            })?;
        }
        self.children.iter().enumerate().try_for_each(|(index, child)| child.lend(slot.child(index), owner))
    }
}

/// The type inside any Nullable and LowCardinality.
fn values_type(target: Type<'_>) -> Type<'_> {
    match (target.kind(), target.child(0)) {
        (sys::CHN_KIND_NULLABLE | sys::CHN_KIND_LOW_CARDINALITY, Some(inner)) => values_type(inner),
        _ => target,
    }
}
