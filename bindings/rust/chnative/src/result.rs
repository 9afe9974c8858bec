use std::marker::PhantomData;
use std::task::Poll;

use crate::handle::{Handle, Step, finished, ready, sized_text, step_to_next};
use crate::{Block, Connection, OwnedRow, Result, Rows, sys};

/// A running query, as an iterator over its blocks. Dropping it before the end cancels the query.
pub struct QueryResult<'c> {
    handle: Handle<sys::chn_result>,
    failed: bool,
    totals: Option<Block>,
    extremes: Option<Block>,
    on_progress: Option<Box<dyn FnMut(Progress) + Send>>,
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

impl<'c> QueryResult<'c> {
    pub(crate) fn new(handle: Handle<sys::chn_result>) -> Self {
        Self {
            handle,
            failed: false,
            totals: None,
            extremes: None,
            on_progress: None,
            connection: PhantomData,
        }
    }

    /// The rows as structs or tuples. For rows that borrow, call [`Block::read`] on each block.
    pub fn rows<T: OwnedRow>(self) -> Rows<'c, T> {
        Rows::new(self)
    }

    /// Has `report` called whenever the server tells of its progress, while the result is being read.
    #[must_use]
    pub fn on_progress(mut self, report: impl FnMut(Progress) + Send + 'static) -> Self {
        self.on_progress = Some(Box::new(report));
        self
    }

    /// The id by which the server's logs and `KILL QUERY` know the query.
    pub fn query_id(&self) -> String {
        // SAFETY: the result is live, and the text is copied before the next call.
        let id = unsafe {
            sized_text(|size| sys::chn_result_text(self.handle.as_ptr(), sys::CHN_RESULT_QUERY_ID, size))
        };
        id.unwrap_or_default().into_owned()
    }

    /// The row of `WITH TOTALS`, once the result has been read to its end.
    pub fn totals(&self) -> Option<&Block> {
        self.totals.as_ref()
    }

    /// The least and the greatest values under the setting `extremes`, likewise.
    pub fn extremes(&self) -> Option<&Block> {
        self.extremes.as_ref()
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
        Ok(step?.map(|block| block.map(Block::new)))
    }

    pub(crate) fn step_block(&mut self) -> Step<Option<Block>> {
        let progress = if self.on_progress.is_some() { sys::CHN_EVENT_PROGRESS } else { 0 };
        let mask = sys::CHN_EVENT_DATA | sys::CHN_EVENT_TOTALS | sys::CHN_EVENT_EXTREMES | progress;
        loop {
            let mut event = 0;
            // SAFETY: as above.
            let block = ready!(step_to_next(|block, error| unsafe {
                sys::chn_result_next(self.handle.as_ptr(), mask, &mut event, block, error)
            }));
            let block = block.map(Block::new);
            match event {
                sys::CHN_EVENT_TOTALS => self.totals = block,
                sys::CHN_EVENT_EXTREMES => self.extremes = block,
                sys::CHN_EVENT_PROGRESS => {
                    let progress = self.progress();
                    self.on_progress.iter_mut().for_each(|report| report(progress));
                }
                _ => return Ok(Poll::Ready(block)),
            }
        }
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
