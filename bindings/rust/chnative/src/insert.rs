use std::marker::PhantomData;
use std::task::Poll;

use crate::handle::{Handle, Step, finished, ready, step, step_to_new, step_to_next};
use crate::write::Batch;
use crate::{Block, Connection, Error, QueryResult, Result, ToRow, sys};

/// A running insert. Only [`Insert::finish`] completes it. Dropping it aborts it; once it has sent rows, that
/// closes the connection, and they may have been stored.
#[must_use = "an insert that is not finished is aborted"]
pub struct Insert<'c> {
    handle: Handle<sys::chn_insert>,
    /// Made for the first row.
    batch: Option<Batch>,
    connection: PhantomData<&'c mut Connection>,
}

impl<'c> Insert<'c> {
    pub(crate) fn new(handle: Handle<sys::chn_insert>) -> Self {
        Self { handle, batch: None, connection: PhantomData }
    }

    /// The columns that each block must have, for [`Builder::for_header`](crate::Builder::for_header).
    pub fn header(&mut self) -> Result<Block> {
        finished(self.step_header())
    }

    /// Sends a block, such as one of another query's result. It must have the header's names, in any order.
    /// Columns of other types are converted as rows would be.
    pub fn write(&mut self, block: &Block) -> Result<()> {
        finished(self.step_write(block))
    }

    /// Adds a row, and sends a block when enough have gathered. One that does not fit is refused, and the insert
    /// can go on. Columns that a struct has no field for get their defaults.
    #[inline]
    pub fn write_row(&mut self, row: &impl ToRow) -> Result<()> {
        if !self.has_batch() {
            finished(self.step_batch())?;
        }
        if self.push(row)? { finished(self.step_send()) } else { Ok(()) }
    }

    /// Sends rows. If one of them does not fit, none is taken, and the insert can go on.
    pub fn write_rows<T: ToRow>(&mut self, mut rows: &[T]) -> Result<()> {
        finished(self.step_batch())?;
        while !rows.is_empty() {
            rows = self.push_some(rows)?;
            finished(self.step_send())?;
        }
        Ok(())
    }

    /// Ends the rows, and waits for the server to confirm them.
    pub fn finish(mut self) -> Result<()> {
        finished(self.step_finish())
    }

    /// The same for an insert with a RETURNING clause, or with the query option `returning`. It gives what that
    /// returned.
    pub fn finish_returning(mut self) -> Result<QueryResult<'c>> {
        finished(self.step_finish_returning())
    }

    pub(crate) fn step_header(&mut self) -> Step<Block> {
        // SAFETY: the insert is live and borrows its connection, and its result belongs to it.
        let header = ready!(step_to_next(|block, error| unsafe {
            sys::chn_result_header(sys::chn_insert_result(self.handle.as_ptr()), block, error)
        }));
        let header =
            header.ok_or_else(|| Error::local(sys::CHN_ERR_MISUSE, "the statement takes no rows"))?;
        Ok(Poll::Ready(Block::new(header)))
    }

    pub(crate) fn step_write(&mut self, block: &Block) -> Step<()> {
        ready!(self.step_send_all());
        write(&self.handle, block)
    }

    pub(crate) fn step_finish(&mut self) -> Step<()> {
        ready!(self.step_send_all());
        // SAFETY: as above.
        step(|error| unsafe { sys::chn_insert_finish(self.handle.as_ptr(), error) })
    }

    pub(crate) fn step_finish_returning(&mut self) -> Step<QueryResult<'c>> {
        ready!(self.step_send_all());
        // SAFETY: as above.
        let result = ready!(step_to_new(|result, error| unsafe {
            sys::chn_insert_returned(self.handle.as_ptr(), result, error)
        }));
        Ok(Poll::Ready(QueryResult::new(result)))
    }

    #[inline]
    pub(crate) fn has_batch(&self) -> bool {
        self.batch.is_some()
    }

    pub(crate) fn step_batch(&mut self) -> Step<()> {
        if !self.has_batch() {
            self.batch = Some(Batch::new(ready!(self.step_header()))?);
        }
        Ok(Poll::Ready(()))
    }

    /// Returns whether there is a block to send.
    #[inline]
    pub(crate) fn push(&mut self, row: &impl ToRow) -> Result<bool> {
        let batch = self.batch.as_mut().expect("step_batch is done");
        batch.push(row)?;
        Ok(!batch.blocks.is_empty())
    }

    pub(crate) fn push_some<'r, T: ToRow>(&mut self, rows: &'r [T]) -> Result<&'r [T]> {
        self.batch.as_mut().expect("step_batch is done").push_some(rows)
    }

    /// Sends the whole blocks.
    pub(crate) fn step_send(&mut self) -> Step<()> {
        if let Some(batch) = &mut self.batch {
            while let Some(block) = batch.blocks.front() {
                ready!(write(&self.handle, block));
                batch.blocks.pop_front();
            }
        }
        Ok(Poll::Ready(()))
    }

    fn step_send_all(&mut self) -> Step<()> {
        self.batch.as_mut().map_or(Ok(()), Batch::end_block)?;
        self.step_send()
    }
}

fn write(insert: &Handle<sys::chn_insert>, block: &Block) -> Step<()> {
    // SAFETY: the insert is live, and takes its own reference to the block.
    step(|error| unsafe { sys::chn_insert_write(insert.as_ptr(), block.0.as_ptr(), error) })
}
