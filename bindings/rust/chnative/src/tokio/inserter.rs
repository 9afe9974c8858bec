use std::time::Duration;

use super::{Connection, Watch};
use crate::inserter::Flush;
use crate::{Block, Limits, Query, Result, ToRow};

/// An asynchronous [`Inserter`](crate::Inserter). Dropping a future while it flushes is like a failed insert: the
/// rows stay, and may have been stored.
#[must_use = "rows that are not flushed are dropped"]
pub struct Inserter<'c>(crate::Inserter<'c>, Watch);

impl<'c> Inserter<'c> {
    /// `query` is from [`Query::insert`], and may have settings.
    pub fn new(connection: &'c mut Connection, query: Query, limits: Limits) -> Self {
        let watch = connection.watch();
        Self(crate::Inserter::new(&mut connection.0, query, limits), watch)
    }

    /// Adds a row, and flushes if that reaches a limit. One that does not fit is refused, and the rest stay.
    pub async fn write(&mut self, row: &impl ToRow) -> Result<()> {
        if !self.0.has_batch() {
            self.insert().await?;
        }
        if self.0.push(row)? { self.insert().await } else { Ok(()) }
    }

    /// Stores the pending rows now.
    pub async fn flush(&mut self) -> Result<()> {
        if self.pending_rows() == 0 { Ok(()) } else { self.insert().await }
    }

    /// Stores the last rows.
    pub async fn finish(mut self) -> Result<()> {
        self.flush().await
    }

    /// Until the pending rows reach the limit on their age; `None` with no rows or no such limit. Wait at most this
    /// long for the next row, and then [`Inserter::flush`].
    pub fn time_left(&self) -> Option<Duration> {
        self.0.time_left()
    }

    /// The rows that were written and are not yet stored.
    pub fn pending_rows(&self) -> usize {
        self.0.pending_rows()
    }

    /// Takes those rows out, to be dropped or written to another connection's insert.
    pub fn take_pending(&mut self) -> Result<Vec<Block>> {
        self.0.take_pending()
    }

    async fn insert(&mut self) -> Result<()> {
        let mut flush = Flush::default();
        self.1.drive(|| self.0.step_flush(&mut flush)).await
    }
}
