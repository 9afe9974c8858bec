use std::marker::PhantomData;
use std::task::Poll;

use crate::handle::{Handle, Step, finished, step, step_to_next};
use crate::{Block, Connection, Error, Result, sys};

/// A running insert. Only [`Insert::finish`] completes it; dropping it aborts it and closes the connection.
#[must_use = "an insert that is not finished is aborted"]
pub struct Insert<'c> {
    handle: Handle<sys::chn_insert>,
    connection: PhantomData<&'c mut Connection>,
}

impl Insert<'_> {
    pub(crate) fn new(handle: Handle<sys::chn_insert>) -> Self {
        Self { handle, connection: PhantomData }
    }

    /// The columns that each block must have, for [`Builder::for_header`](crate::Builder::for_header).
    pub fn header(&mut self) -> Result<Block> {
        finished(self.step_header())
    }

    /// Sends a block. One whose names or types differ from the header's is refused.
    pub fn write(&mut self, block: &Block) -> Result<()> {
        finished(self.step_write(block))
    }

    /// Ends the rows, and waits for the server to confirm them.
    pub fn finish(mut self) -> Result<()> {
        finished(self.step_finish())
    }

    pub(crate) fn step_header(&mut self) -> Step<Block> {
        // SAFETY: the insert is live and borrows its connection, and its result belongs to it.
        let step = step_to_next(|block, error| unsafe {
            sys::chn_result_header(sys::chn_insert_result(self.handle.as_ptr()), block, error)
        });
        match step? {
            Poll::Ready(None) => Err(Error::local(sys::CHN_ERR_MISUSE, "the statement takes no rows")),
            Poll::Ready(Some(header)) => Ok(Poll::Ready(Block(header))),
            Poll::Pending => Ok(Poll::Pending),
        }
    }

    pub(crate) fn step_write(&mut self, block: &Block) -> Step<()> {
        // SAFETY: as above; the insert takes its own reference to the block.
        step(|error| unsafe { sys::chn_insert_write(self.handle.as_ptr(), block.0.as_ptr(), error) })
    }

    pub(crate) fn step_finish(&mut self) -> Step<()> {
        // SAFETY: as above.
        step(|error| unsafe { sys::chn_insert_finish(self.handle.as_ptr(), error) })
    }
}
