use std::marker::PhantomData;

use crate::handle::{Handle, Step, finished, step_to_next};
use crate::{Block, Connection, Result, sys};

/// A running query, as an iterator over its blocks. Dropping it before the end cancels the query.
pub struct QueryResult<'c> {
    handle: Handle<sys::chn_result>,
    failed: bool,
    connection: PhantomData<&'c mut Connection>,
}

/// What the server has done so far.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Progress {
    /// Rows read from tables.
    pub read_rows: u64,
    /// Bytes read from tables.
    pub read_bytes: u64,
    /// The server's estimate of all the rows that it will read.
    pub total_rows_to_read: u64,
    /// Rows written to tables.
    pub written_rows: u64,
}

impl QueryResult<'_> {
    pub(crate) fn new(handle: Handle<sys::chn_result>) -> Self {
        Self { handle, failed: false, connection: PhantomData }
    }

    /// The columns, with no rows; `None` for a statement that has no result.
    pub fn header(&mut self) -> Result<Option<Block>> {
        finished(self.step_header())
    }

    /// As of the last block.
    pub fn progress(&self) -> Progress {
        // SAFETY: the result is live, and is not `Sync`.
        let number = |which| unsafe { sys::chn_result_number(self.handle.as_ptr(), which) };
        Progress {
            read_rows: number(sys::CHN_RESULT_READ_ROWS),
            read_bytes: number(sys::CHN_RESULT_READ_BYTES),
            total_rows_to_read: number(sys::CHN_RESULT_TOTAL_ROWS_TO_READ),
            written_rows: number(sys::CHN_RESULT_WRITTEN_ROWS),
        }
    }

    pub(crate) fn step_header(&mut self) -> Step<Option<Block>> {
        // SAFETY: the result is live, and borrows its connection.
        let step = step_to_next(|block, error| unsafe {
            sys::chn_result_header(self.handle.as_ptr(), block, error)
        });
        Ok(step?.map(|block| block.map(Block)))
    }

    pub(crate) fn step_block(&mut self) -> Step<Option<Block>> {
        // SAFETY: as above.
        let step = step_to_next(|block, error| unsafe {
            sys::chn_result_next_block(self.handle.as_ptr(), block, error)
        });
        Ok(step?.map(|block| block.map(Block)))
    }
}

/// Gives an error once, and then ends.
impl Iterator for QueryResult<'_> {
    type Item = Result<Block>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.failed {
            return None;
        }
        let next = finished(self.step_block());
        self.failed = next.is_err();
        next.transpose()
    }
}
