use std::task::Poll;
use std::time::{Duration, Instant};

use crate::handle::{Step, finished, ready};
use crate::write::Batch;
use crate::{Block, Connection, Insert, Query, Result, ToRow};

/// An [`Inserter`] stores its rows when they reach any of these. With none, it does for each block that the
/// library finds due.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Limits {
    rows: Option<usize>,
    bytes: Option<usize>,
    age: Option<Duration>,
}

impl Limits {
    /// This many rows.
    #[must_use]
    pub fn rows(self, rows: usize) -> Self {
        Self { rows: Some(rows), ..self }
    }

    /// This many bytes, before compression.
    #[must_use]
    pub fn bytes(self, bytes: usize) -> Self {
        Self { bytes: Some(bytes), ..self }
    }

    /// This long since the oldest row was written.
    #[must_use]
    pub fn age(self, age: Duration) -> Self {
        Self { age: Some(age), ..self }
    }
}

/// Collects rows in memory, and stores them by one insert after another. No insert is open in between.
///
/// When an insert fails, its rows stay, and the next flush sends them again. The server may have stored them
/// unless the error is [`retry_safe`](crate::Error::retry_safe); [`Inserter::take_pending`] takes them out.
#[must_use = "rows that are not flushed are dropped"]
pub struct Inserter<'c> {
    connection: &'c mut Connection,
    query: Query,
    limits: Limits,
    batch: Option<Batch>,
    oldest: Option<Instant>,
}

/// One insert in progress. Its caller owns it, so that giving up on a flush aborts it.
#[derive(Default)]
pub(crate) struct Flush<'c> {
    insert: Option<Insert<'c>>,
    sent: usize,
}

impl<'c> Inserter<'c> {
    /// `query` is from [`Query::insert`], and may have settings.
    pub fn new(connection: &'c mut Connection, query: Query, limits: Limits) -> Self {
        Self { connection, query, limits, batch: None, oldest: None }
    }

    /// Adds a row, and flushes if that reaches a limit. One that does not fit is refused, and the rest stay.
    pub fn write(&mut self, row: &impl ToRow) -> Result<()> {
        if !self.has_batch() {
            finished(self.step_flush(&mut Flush::default()))?;
        }
        if self.push(row)? { self.flush() } else { Ok(()) }
    }

    /// Stores the pending rows now.
    pub fn flush(&mut self) -> Result<()> {
        if self.pending_rows() == 0 { Ok(()) } else { finished(self.step_flush(&mut Flush::default())) }
    }

    /// Stores the last rows.
    pub fn finish(mut self) -> Result<()> {
        self.flush()
    }

    /// Until the pending rows reach the limit on their age; `None` with no rows or no such limit. There is no timer
    /// thread: wait at most this long for the next row, and then [`Inserter::flush`].
    pub fn time_left(&self) -> Option<Duration> {
        Some(self.limits.age?.saturating_sub(self.oldest?.elapsed()))
    }

    /// The rows that were written and are not yet stored.
    pub fn pending_rows(&self) -> usize {
        self.batch.as_ref().map_or(0, Batch::rows)
    }

    /// Takes those rows out, to be dropped or written to another connection's insert.
    pub fn take_pending(&mut self) -> Result<Vec<Block>> {
        self.oldest = None;
        let Some(batch) = &mut self.batch else { return Ok(Vec::new()) };
        batch.end_block()?;
        Ok(batch.blocks.drain(..).collect())
    }

    pub(crate) fn has_batch(&self) -> bool {
        self.batch.is_some()
    }

    /// Returns whether a limit is reached.
    pub(crate) fn push(&mut self, row: &impl ToRow) -> Result<bool> {
        let batch = self.batch.as_mut().expect("the first flush is done");
        batch.push(row)?;
        self.oldest.get_or_insert_with(Instant::now);
        Ok((self.limits == Limits::default() && !batch.blocks.is_empty())
            || self.limits.rows.is_some_and(|limit| batch.rows() >= limit)
            || self.limits.bytes.is_some_and(|limit| batch.bytes() >= limit)
            || self.time_left() == Some(Duration::ZERO))
    }

    /// The first has no rows, and finds the columns.
    pub(crate) fn step_flush(&mut self, flush: &mut Flush<'_>) -> Step<()> {
        let insert = match &mut flush.insert {
            Some(insert) => insert,
            none => none.insert(Insert::new(ready!(self.connection.step_insert(&self.query, None)))),
        };
        let batch = match &mut self.batch {
            Some(batch) => batch,
            none => none.insert(Batch::new(ready!(insert.step_header()))?),
        };
        batch.end_block()?;
        while let Some(block) = batch.blocks.get(flush.sent) {
            ready!(insert.step_write(block));
            flush.sent += 1;
        }
        ready!(insert.step_finish());
        self.take_pending()?;
        Ok(Poll::Ready(()))
    }
}
