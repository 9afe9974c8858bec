use std::borrow::Cow;
use std::fmt;

use crate::handle::sized_text;
use crate::sys;

/// The type of a column. [`Type::unwrapped`] leads to the one that has a Nullable's scale, zone or labels.
#[derive(Clone, Copy)]
pub struct Type<'a>(&'a sys::chn_type);

// SAFETY: the C API calls types thread-safe.
unsafe impl Send for Type<'_> {}
unsafe impl Sync for Type<'_> {}

// SAFETY, for every call below: the type is live for 'a, and so are its texts and children.
impl<'a> Type<'a> {
    /// # Safety
    /// `pointer` must be null, or last for `'a`.
    pub(crate) unsafe fn new(pointer: *const sys::chn_type) -> Option<Self> {
        unsafe { pointer.as_ref() }.map(Self)
    }

    /// One of the `CHN_KIND_` constants in [`sys`].
    pub fn kind(self) -> sys::chn_kind {
        unsafe { sys::chn_type_kind(self.0) }
    }

    /// As the server spells it.
    pub fn name(self) -> Cow<'a, str> {
        self.text(sys::CHN_TYPE_NAME)
    }

    /// The type inside any Nullable, LowCardinality and SimpleAggregateFunction.
    pub fn unwrapped(self) -> Self {
        match self.kind() {
            sys::CHN_KIND_NULLABLE
            | sys::CHN_KIND_LOW_CARDINALITY
            | sys::CHN_KIND_SIMPLE_AGGREGATE_FUNCTION => self.child(0).map_or(self, Self::unwrapped),
            _ => self,
        }
    }

    /// The digits of a Decimal, and 0 for other types.
    pub fn precision(self) -> u32 {
        self.number(sys::CHN_TYPE_PRECISION) as u32
    }

    /// The digits after the point of a Decimal, a DateTime64 or a Time64, and 0 for other types.
    pub fn scale(self) -> u32 {
        self.number(sys::CHN_TYPE_SCALE) as u32
    }

    /// The zone that a DateTime or DateTime64 names. See also [`Column::time_zone`](crate::Column::time_zone).
    pub fn time_zone(self) -> Option<Cow<'a, str>> {
        Some(self.text(sys::CHN_TYPE_TIME_ZONE)).filter(|zone| !zone.is_empty())
    }

    /// An Enum's labels with their values, in ascending order of value.
    pub fn labels(self) -> impl ExactSizeIterator<Item = (Cow<'a, str>, i32)> {
        (0..self.number(sys::CHN_TYPE_ENUM_COUNT) as usize).map(move |index| {
            let mut value = 0;
            let label =
                unsafe { sized_text(|size| sys::chn_type_enum_entry(self.0, index, &mut value, size)) };
            (label.unwrap_or_default(), value)
        })
    }

    /// The label of an Enum's value.
    pub fn label(self, value: i32) -> Option<Cow<'a, str>> {
        unsafe { sized_text(|size| sys::chn_type_enum_label(self.0, value, size)) }
    }

    /// One of the types that this one is made of, such as an Array's element type.
    pub fn child(self, index: usize) -> Option<Self> {
        unsafe { Self::new(sys::chn_type_child(self.0, index)) }
    }

    /// Each of those, after its name in a Tuple or its JSON path.
    pub fn children(self) -> impl Iterator<Item = (Option<Cow<'a, str>>, Self)> {
        (0..).map_while(move |index| {
            let name = unsafe { sized_text(|size| sys::chn_type_child_name(self.0, index, size)) };
            Some((name, self.child(index)?))
        })
    }

    pub(crate) fn number(self, which: i32) -> u64 {
        unsafe { sys::chn_type_number(self.0, which) }
    }

    fn text(self, which: i32) -> Cow<'a, str> {
        unsafe { sized_text(|size| sys::chn_type_text(self.0, which, size)) }.unwrap_or_default()
    }
}

impl fmt::Debug for Type<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.name())
    }
}
