use std::fmt;

use crate::handle::{Handle, borrowed_text};
use crate::sys;

/// The result of a call that can fail.
pub type Result<T> = std::result::Result<T, Error>;

/// What failed, and what is safe to do next.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Error {
    /// One of the `CHN_ERR_` constants in [`sys`].
    pub status: sys::chn_status,
    /// Names the cause, and holds no secret.
    pub message: String,
    /// The server's error code, if it sent an exception.
    pub server_code: Option<i32>,
    /// Whether the connection can take another operation.
    pub connection_alive: bool,
    /// Whether the operation is known to have had no effect.
    pub retry_safe: bool,
    /// Whether the cause tends to pass, so that a later attempt may succeed.
    pub transient: bool,
}

impl Error {
    /// A fault that the crate found before it called the library.
    pub(crate) fn local(status: sys::chn_status, message: impl fmt::Display) -> Self {
        let message = message.to_string();
        Self {
            status,
            message,
            server_code: None,
            connection_alive: true,
            retry_safe: true,
            transient: false,
        }
    }

    /// A value that has no fitting form, for an implementation of [`FromCell`](crate::FromCell) or
    /// [`ToCell`](crate::ToCell).
    #[cold]
    pub fn value(message: impl fmt::Display) -> Self {
        Self::local(sys::CHN_ERR_VALUE, message)
    }

    /// Says where the fault lies.
    #[cold]
    pub(crate) fn at(mut self, place: fmt::Arguments<'_>) -> Self {
        self.message = format!("{place}: {}", self.message);
        self
    }

    #[cold]
    pub(crate) fn copy_of(handle: &Handle<sys::chn_error>) -> Self {
        let error = handle.as_ptr();
        // SAFETY: the handle is live, and its message lasts as long.
        unsafe {
            Self {
                status: sys::chn_error_status(error),
                message: borrowed_text(sys::chn_error_message(error)).into_owned(),
                server_code: (sys::chn_error_exception_count(error) != 0)
                    .then(|| sys::chn_error_exception_code(error, 0)),
                connection_alive: sys::chn_error_connection_alive(error) != 0,
                retry_safe: sys::chn_error_retry_safe(error) != 0,
                transient: sys::chn_error_transient(error) != 0,
            }
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
