use std::future::poll_fn;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use futures_core::Stream;

use super::QueryResult;
use crate::read::Cursor;
use crate::{OwnedRow, Result};

/// The rows of a result, as a [`Stream`]. They go on after one that does not fit its type, and end after any other
/// error. Dropping a future of the next row loses none.
pub struct Rows<'c, T> {
    /// What comes before the next call on the connection. It may watch the socket, so it is dropped first.
    waiting: Option<Pin<Box<dyn Future<Output = Result<()>> + Send>>>,
    cursor: Cursor<T>,
    result: QueryResult<'c>,
}

impl<'c, T: OwnedRow> Rows<'c, T> {
    pub(super) fn new(result: QueryResult<'c>) -> Self {
        Self { waiting: None, cursor: Cursor::new(), result }
    }

    /// The next row, for a program that has no `StreamExt`.
    pub async fn next_row(&mut self) -> Result<Option<T>> {
        poll_fn(|context| Pin::new(&mut *self).poll_next(context)).await.transpose()
    }

    /// For the totals, the progress and the query's id.
    pub fn result(&self) -> &QueryResult<'c> {
        &self.result
    }

    pub(super) async fn first(mut self, count: usize) -> Result<Vec<T>> {
        let mut rows = Vec::new();
        while rows.len() < count {
            let Some(row) = self.next_row().await? else { break };
            rows.push(row);
        }
        Ok(rows)
    }
}

impl<T: OwnedRow> Stream for Rows<'_, T> {
    type Item = Result<T>;

    #[inline]
    fn poll_next(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Result<T>>> {
        let rows = self.get_mut();
        loop {
            if let Some(row) = rows.cursor.next() {
                return Poll::Ready(Some(row));
            }
            if let Some(waiting) = &mut rows.waiting {
                let outcome = ready!(waiting.as_mut().poll(context));
                rows.waiting = None;
                outcome?;
            }
            rows.waiting = Some(match rows.cursor.step_block(&mut rows.result.0)? {
                Poll::Pending => Box::pin(rows.result.1.wait()),
                // A fast server never makes a task wait, so other tasks need this turn.
                Poll::Ready(true) => Box::pin(async {
                    tokio::task::coop::consume_budget().await;
                    Ok(())
                }),
                Poll::Ready(false) => return Poll::Ready(None),
            });
        }
    }
}

/// Keeps the connection borrowed for as long as its socket may be watched.
impl<T> Drop for Rows<'_, T> {
    fn drop(&mut self) {}
}
