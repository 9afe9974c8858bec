use std::marker::PhantomData;

use crate::handle::{ErrorOut, check};
use crate::{Result, sys};

/// Takes the value of a cell or a parameter, for [`ToCell`](crate::ToCell).
pub struct CellWriter<'b>(*mut sys::chn_builder, PhantomData<&'b mut ()>);

// SAFETY, for every call below: the builder is live, and the library copies what it is given.
impl CellWriter<'_> {
    /// # Safety
    /// Nothing else may use or free `builder` while the writer lasts.
    pub(crate) unsafe fn new(builder: *mut sys::chn_builder) -> Self {
        Self(builder, PhantomData)
    }

    /// NULL.
    #[inline]
    pub fn null(&mut self) -> Result<()> {
        self.call(|builder, error| unsafe { sys::chn_builder_put_null(builder, error) })
    }

    /// An exact number of any size, by its digits.
    pub fn number(&mut self, digits: &str) -> Result<()> {
        self.call(|builder, error| unsafe {
            sys::chn_builder_put_number(builder, digits.as_ptr().cast(), digits.len(), error)
        })
    }

    /// A string, an Enum's label, a JSON document, or a value of any other type as the server would write it.
    #[inline]
    pub fn text(&mut self, text: &str) -> Result<()> {
        self.call(|builder, error| unsafe {
            sys::chn_builder_put_text(builder, text.as_ptr().cast(), text.len(), error)
        })
    }

    /// A string or an aggregate function's state; a UUID or an address in network order; a number of 16 or 32
    /// bytes in little-endian order; the elements of an Array of integers. For other types it is text.
    pub fn bytes(&mut self, bytes: &[u8]) -> Result<()> {
        self.call(|builder, error| unsafe {
            sys::chn_builder_put_bytes(builder, bytes.as_ptr().cast(), bytes.len(), error)
        })
    }

    /// A UUID, with its bytes in the order of its text.
    pub fn uuid(&mut self, bytes: &[u8; 16]) -> Result<()> {
        self.call(|builder, error| unsafe {
            sys::chn_builder_put_uuid(builder, bytes.as_ptr().cast(), error)
        })
    }

    /// A time since 1970 began in UTC, on a clock that is `utc_offset` seconds ahead. With no offset, the count is
    /// of a wall clock in the column's zone.
    pub fn time(&mut self, seconds: i64, nanoseconds: i32, utc_offset: Option<i32>) -> Result<()> {
        let offset = utc_offset.unwrap_or(sys::CHN_NO_ZONE);
        self.call(|builder, error| unsafe {
            sys::chn_builder_put_time(builder, seconds, sys::CHN_UNIT_SECOND, nanoseconds, offset, error)
        })
    }

    /// A date, as days since 1970.
    pub fn date(&mut self, days: i64) -> Result<()> {
        self.call(|builder, error| unsafe {
            sys::chn_builder_put_time(builder, days, sys::CHN_UNIT_DAY, 0, sys::CHN_NO_ZONE, error)
        })
    }

    /// A length of time.
    pub fn duration(&mut self, seconds: i64, nanoseconds: i32) -> Result<()> {
        self.call(|builder, error| unsafe {
            sys::chn_builder_put_duration(builder, seconds, sys::CHN_UNIT_SECOND, nanoseconds, error)
        })
    }

    /// A list of the elements that `put` writes. A Map takes a list of pairs.
    #[inline]
    pub fn list(&mut self, put: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.container(sys::CHN_SHAPE_LIST, put)
    }

    /// A tuple of the elements that `put` writes.
    #[inline]
    pub fn tuple(&mut self, put: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.container(sys::CHN_SHAPE_TUPLE, put)
    }

    /// A tuple with names: `put` writes name, value, name, value.
    pub fn record(&mut self, put: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.container(sys::CHN_SHAPE_RECORD, put)
    }

    /// A map or a JSON object: `put` writes key, value, key, value.
    #[inline]
    pub fn map(&mut self, put: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.container(sys::CHN_SHAPE_MAP, put)
    }

    pub(crate) fn column_default(&mut self) -> Result<()> {
        self.call(|builder, error| unsafe { sys::chn_builder_put_default(builder, error) })
    }

    #[inline]
    pub(crate) fn bool(&mut self, value: bool) -> Result<()> {
        self.call(|builder, error| unsafe { sys::chn_builder_put_bool(builder, value.into(), error) })
    }

    #[inline]
    pub(crate) fn int(&mut self, value: i64) -> Result<()> {
        self.call(|builder, error| unsafe { sys::chn_builder_put_int(builder, value, error) })
    }

    #[inline]
    pub(crate) fn uint(&mut self, value: u64) -> Result<()> {
        self.call(|builder, error| unsafe { sys::chn_builder_put_uint(builder, value, error) })
    }

    #[inline]
    pub(crate) fn float(&mut self, value: f64) -> Result<()> {
        self.call(|builder, error| unsafe { sys::chn_builder_put_double(builder, value, error) })
    }

    pub(crate) fn raw(&mut self, bytes: &[u8]) -> Result<()> {
        self.call(|builder, error| unsafe {
            sys::chn_builder_put_raw(builder, bytes.as_ptr().cast(), bytes.len(), error)
        })
    }

    #[inline]
    pub(crate) fn choose(&mut self, name: &str) -> Result<()> {
        self.call(|builder, error| unsafe {
            sys::chn_builder_choose(builder, name.as_ptr().cast(), name.len(), error)
        })
    }

    #[inline]
    pub(crate) fn close(&mut self) -> Result<()> {
        self.call(|builder, error| unsafe { sys::chn_builder_close(builder, error) })
    }

    #[inline]
    pub(crate) fn call(
        &mut self,
        call: impl FnOnce(*mut sys::chn_builder, ErrorOut) -> sys::chn_status,
    ) -> Result<()> {
        check(|error| call(self.0, error))
    }

    #[inline]
    fn container(&mut self, shape: sys::chn_shape, put: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.call(|builder, error| unsafe { sys::chn_builder_open_shape(builder, shape, error) })?;
        put(self)?;
        self.close()
    }
}
