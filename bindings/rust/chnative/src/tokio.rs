//! Connections for tokio. They never block a thread, and dropping a result or an insert cancels it.

use std::io;
use std::task::Poll;
use std::time::Duration;

use ::tokio::io::Interest;
use ::tokio::io::unix::AsyncFd;
use ::tokio::{task, time};

use crate::handle::Step;
use crate::{Block, Cancel, Error, Options, Pool, Progress, Query, Result, sys};

/// An asynchronous [`Connection`](crate::Connection). It needs a runtime with I/O and time enabled.
pub struct Connection(crate::Connection);

impl Connection {
    /// Connects to a URL and logs in.
    pub async fn connect(url: &str) -> Result<Self> {
        Self::connect_with(&Options::from_url(url)?).await
    }

    /// Connects and logs in.
    pub async fn connect_with(options: &Options) -> Result<Self> {
        Self::open(crate::Connection::unopened(options)?).await
    }

    /// Waits for a place in a pool.
    pub async fn from_pool(pool: &Pool) -> Result<Self> {
        Self::open(pool.unopened()?).await
    }

    /// Checks that the server answers.
    pub async fn ping(&mut self) -> Result<()> {
        let token = FiredOnDrop(Cancel::new()?);
        self.watch().drive(|| self.0.step_ping(Some(&token.0))).await
    }

    /// Runs a statement to its end, and drops any rows.
    pub async fn execute(&mut self, sql: &str) -> Result<()> {
        let mut result = self.query(sql).await?;
        while result.next_block().await?.is_some() {}
        Ok(())
    }

    /// Sends a query. The server's errors come from the result.
    pub async fn query(&mut self, sql: &str) -> Result<QueryResult<'_>> {
        self.start_query(&Query::new(sql)?).await
    }

    /// Sends a query that has parameters or settings.
    pub async fn start_query(&mut self, query: &Query) -> Result<QueryResult<'_>> {
        let watch = self.watch();
        let handle = watch.drive(|| self.0.step_query(query, None)).await?;
        Ok(QueryResult(crate::QueryResult::new(handle), watch))
    }

    /// Starts an insert into some columns of a table, or with none into all.
    pub async fn insert(&mut self, table: &str, columns: &[&str]) -> Result<Insert<'_>> {
        self.start_insert(&Query::insert(None, table, columns)?).await
    }

    /// Starts an insert from [`Query::insert`], or from SQL that has no data of its own.
    pub async fn start_insert(&mut self, query: &Query) -> Result<Insert<'_>> {
        let watch = self.watch();
        let handle = watch.drive(|| self.0.step_insert(query, None)).await?;
        Ok(Insert(crate::Insert::new(handle), watch))
    }

    async fn open(inner: crate::Connection) -> Result<Self> {
        // SAFETY: the connection is live.
        unsafe { sys::chn_conn_set_wait(inner.0.as_ptr(), 0) };
        let mut connection = Self(inner);
        connection.watch().drive(|| connection.0.step_connect()).await?;
        Ok(connection)
    }

    fn watch(&self) -> Watch {
        Watch(self.0.0.as_ptr())
    }
}

/// An asynchronous [`QueryResult`](crate::QueryResult). Dropping one of its futures loses no block.
pub struct QueryResult<'c>(crate::QueryResult<'c>, Watch);

impl QueryResult<'_> {
    /// The columns, with no rows; `None` for a statement that has no result.
    pub async fn header(&mut self) -> Result<Option<Block>> {
        self.1.drive(|| self.0.step_header()).await
    }

    /// The next block, or `None` once the server has confirmed the end.
    pub async fn next_block(&mut self) -> Result<Option<Block>> {
        self.1.drive(|| self.0.step_block()).await
    }

    /// As of the last block.
    pub fn progress(&self) -> Progress {
        self.0.progress()
    }
}

/// An asynchronous [`Insert`](crate::Insert).
#[must_use = "an insert that is not finished is aborted"]
pub struct Insert<'c>(crate::Insert<'c>, Watch);

impl Insert<'_> {
    /// The columns that each block must have.
    pub async fn header(&mut self) -> Result<Block> {
        self.1.drive(|| self.0.step_header()).await
    }

    /// Sends a block. If the future is dropped, the block was not taken.
    pub async fn write(&mut self, block: &Block) -> Result<()> {
        self.1.drive(|| self.0.step_write(block)).await
    }

    /// Ends the rows, and waits for the server to confirm them.
    pub async fn finish(mut self) -> Result<()> {
        self.1.drive(|| self.0.step_finish()).await
    }
}

/// Gives up a ping whose future is dropped, which would otherwise keep the connection busy.
struct FiredOnDrop(Cancel);

impl Drop for FiredOnDrop {
    fn drop(&mut self) {
        self.0.fire();
    }
}

/// Waits for a connection. It is only ever held beside a `&mut` borrow of that connection.
#[derive(Clone, Copy)]
struct Watch(*const sys::chn_conn);

// SAFETY: the borrow moves with it, and only `&mut` methods use it.
unsafe impl Send for Watch {}

impl Watch {
    async fn drive<T>(self, mut step: impl FnMut() -> Step<T>) -> Result<T> {
        // A fast server never makes a task wait, so other tasks need this turn.
        task::coop::consume_budget().await;
        loop {
            if let Poll::Ready(value) = step()? {
                return Ok(value);
            }
            self.wait().await.map_err(|error| Error::local(sys::CHN_ERR_NETWORK, error))?;
        }
    }

    async fn wait(self) -> io::Result<()> {
        let (mut descriptor, mut wants, mut timeout_ms) = (-1, 0, -1);
        // SAFETY: the connection is live, and its descriptor stays open until the next call on it.
        unsafe { sys::chn_conn_watch(self.0, &mut descriptor, &mut wants, &mut timeout_ms) };
        match u64::try_from(timeout_ms) {
            Ok(0) => task::yield_now().await,
            Ok(limit) => {
                time::timeout(Duration::from_millis(limit), ready(descriptor, wants))
                    .await
                    .unwrap_or(Ok(()))?;
            }
            Err(_) => ready(descriptor, wants).await?,
        }
        Ok(())
    }
}

/// Registers anew for each wait, since the descriptor may be closed by any call.
async fn ready(descriptor: i32, wants: i32) -> io::Result<()> {
    let interest = match wants {
        _ if descriptor < 0 => return std::future::pending().await,
        sys::CHN_WANT_READ => Interest::READABLE,
        sys::CHN_WANT_WRITE => Interest::WRITABLE,
        _ => Interest::READABLE | Interest::WRITABLE,
    };
    // SAFETY: no call can close the descriptor while this future borrows the connection.
    let registered = unsafe { AsyncFd::register_with_interest(descriptor, interest) }?;
    registered.ready(interest | Interest::ERROR).await.map(drop)
}
