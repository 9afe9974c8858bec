//! The C API's conventions: owned handles, statuses and text.

use std::borrow::Cow;
use std::ffi::{CStr, CString, c_char};
use std::ptr::{self, NonNull};
use std::task::Poll;

use crate::{Error, Result, sys};

pub(crate) trait Free {
    const FREE: unsafe extern "C" fn(*mut Self);
}

macro_rules! freed_by {
    ($($handle:ident: $free:ident,)*) => {
        $(impl Free for sys::$handle {
            const FREE: unsafe extern "C" fn(*mut Self) = sys::$free;
        })*
    };
}

freed_by! {
    chn_block: chn_block_free,
    chn_builder: chn_builder_free,
    chn_cancel: chn_cancel_free,
    chn_conn: chn_conn_free,
    chn_error: chn_error_free,
    chn_insert: chn_insert_free,
    chn_options: chn_options_free,
    chn_pool: chn_pool_free,
    chn_query: chn_query_free,
    chn_result: chn_result_free,
}

pub(crate) struct Handle<T: Free>(NonNull<T>);

// SAFETY: every handle may move between threads, and the C API calls these three thread-safe.
unsafe impl<T: Free> Send for Handle<T> {}
unsafe impl Sync for Handle<sys::chn_block> {}
unsafe impl Sync for Handle<sys::chn_cancel> {}
unsafe impl Sync for Handle<sys::chn_pool> {}
// SAFETY: the crate changes these only through `&mut`, and the library only reads one that is const.
unsafe impl Sync for Handle<sys::chn_options> {}
unsafe impl Sync for Handle<sys::chn_query> {}

impl<T: Free> Handle<T> {
    /// # Safety
    /// `pointer` must be null, or a handle that the caller owns.
    pub(crate) unsafe fn own(pointer: *mut T) -> Option<Self> {
        NonNull::new(pointer).map(Self)
    }

    pub(crate) fn as_ptr(&self) -> *mut T {
        self.0.as_ptr()
    }
}

impl<T: Free> Drop for Handle<T> {
    fn drop(&mut self) {
        // SAFETY: the handle is owned.
        unsafe { T::FREE(self.as_ptr()) }
    }
}

pub(crate) type ErrorOut = *mut *mut sys::chn_error;

/// One try at a call that may give `CHN_AGAIN`.
pub(crate) type Step<T> = Result<Poll<T>>;

#[inline]
pub(crate) fn step(call: impl FnOnce(ErrorOut) -> sys::chn_status) -> Step<()> {
    let mut error = ptr::null_mut();
    let status = call(&mut error);
    // SAFETY: an error that a call stores is the caller's.
    match unsafe { Handle::own(error) } {
        Some(error) => Err(Error::copy_of(&error)),
        None if status == sys::CHN_AGAIN => Ok(Poll::Pending),
        None => Ok(Poll::Ready(())),
    }
}

/// The value of a step that is done. Otherwise the step that called it returns, to be tried again.
macro_rules! ready {
    ($step:expr) => {
        match $step? {
            std::task::Poll::Ready(value) => value,
            std::task::Poll::Pending => return Ok(std::task::Poll::Pending),
        }
    };
}
pub(crate) use ready;

/// A try at a call that gives a handle, or none with `CHN_DONE`.
pub(crate) fn step_to_next<T: Free>(
    call: impl FnOnce(*mut *mut T, ErrorOut) -> sys::chn_status,
) -> Step<Option<Handle<T>>> {
    let mut pointer = ptr::null_mut();
    let outcome = step(|error| call(&mut pointer, error))?;
    // SAFETY: a handle that a call stores is the caller's.
    Ok(outcome.map(|()| unsafe { Handle::own(pointer) }))
}

pub(crate) fn step_to_new<T: Free>(
    call: impl FnOnce(*mut *mut T, ErrorOut) -> sys::chn_status,
) -> Step<Handle<T>> {
    Ok(step_to_next(call)?.map(|made| made.expect("a successful call gives its handle")))
}

/// The outcome of a call that blocks, or that never waits.
#[inline]
pub(crate) fn finished<T>(step: Step<T>) -> Result<T> {
    match step? {
        Poll::Ready(value) => Ok(value),
        Poll::Pending => unreachable!("a blocking call gave CHN_AGAIN"),
    }
}

#[inline]
pub(crate) fn check(call: impl FnOnce(ErrorOut) -> sys::chn_status) -> Result<()> {
    finished(step(call))
}

pub(crate) fn make<T: Free>(
    call: impl FnOnce(*mut *mut T, ErrorOut) -> sys::chn_status,
) -> Result<Handle<T>> {
    finished(step_to_new(call))
}

pub(crate) fn c_string(text: &str, what: &str) -> Result<CString> {
    CString::new(text).map_err(|_| Error::local(sys::CHN_ERR_MISUSE, format_args!("{what} holds a NUL")))
}

/// # Safety
/// `pointer` must lead to `count` items that last for `'a`, unless `count` is 0.
pub(crate) unsafe fn borrowed<'a, T>(pointer: *const T, count: usize) -> &'a [T] {
    if count == 0 { &[] } else { unsafe { std::slice::from_raw_parts(pointer, count) } }
}

/// # Safety
/// `text` must end in a NUL, and last for `'a`.
pub(crate) unsafe fn borrowed_text<'a>(text: *const c_char) -> Cow<'a, str> {
    unsafe { CStr::from_ptr(text) }.to_string_lossy()
}

/// # Safety
/// `call` must return null, or text of the size that it stores, which lasts for `'a`.
pub(crate) unsafe fn sized_text<'a>(call: impl FnOnce(*mut usize) -> *const c_char) -> Option<Cow<'a, str>> {
    let mut size = 0;
    let text = call(&mut size);
    (!text.is_null()).then(|| String::from_utf8_lossy(unsafe { borrowed(text.cast(), size) }))
}
