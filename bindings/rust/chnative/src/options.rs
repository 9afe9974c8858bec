use std::ptr;

use crate::handle::{Handle, c_string, check, make};
use crate::{Result, sys};

/// Options by name, as the library's manual lists them.
pub struct Options(pub(crate) Handle<sys::chn_options>);

impl Options {
    /// The defaults.
    pub fn new() -> Result<Self> {
        // SAFETY: a null URL is allowed.
        make(|options, error| unsafe { sys::chn_options_new(ptr::null(), options, error) }).map(Self)
    }

    /// The defaults, changed by a URL.
    pub fn from_url(url: &str) -> Result<Self> {
        let url = c_string(url, "the URL")?;
        // SAFETY: the text outlives the call.
        make(|options, error| unsafe { sys::chn_options_new(url.as_ptr(), options, error) }).map(Self)
    }

    /// Sets an option, or with `setting.NAME` a server setting.
    pub fn set(self, name: &str, value: impl AsRef<[u8]>) -> Result<Self> {
        let (name, value) = (c_string(name, "the option's name")?, value.as_ref());
        // SAFETY: the texts outlive the call.
        check(|error| unsafe {
            sys::chn_options_set(self.0.as_ptr(), name.as_ptr(), value.as_ptr().cast(), value.len(), error)
        })?;
        Ok(self)
    }
}
