//! Connections for tokio. They never block a thread, and dropping a result or an insert cancels it.

mod inserter;
mod rows;
mod watch;

pub use inserter::Inserter;
pub use rows::Rows;
use watch::Watch;

use crate::read::only_row;
use crate::{Block, Cancel, Limits, Options, OwnedRow, Pool, Progress, Query, Result, Sql, ToRow, sys};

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
    pub async fn execute(&mut self, sql: &(impl Sql + ?Sized)) -> Result<()> {
        let mut result = self.query(sql).await?;
        while result.next_block().await?.is_some() {}
        Ok(())
    }

    /// Sends a query. The server's errors come from the result.
    pub async fn query(&mut self, sql: &(impl Sql + ?Sized)) -> Result<QueryResult<'_>> {
        self.start_query(sql.query(&mut None)?).await
    }

    /// All the rows of a query.
    pub async fn fetch_all<T: OwnedRow>(&mut self, sql: &(impl Sql + ?Sized)) -> Result<Vec<T>> {
        self.query(sql).await?.rows().first(usize::MAX).await
    }

    /// The row of a query that must have exactly one.
    pub async fn fetch_one<T: OwnedRow>(&mut self, sql: &(impl Sql + ?Sized)) -> Result<T> {
        only_row(self.query(sql).await?.rows().first(2).await?)
    }

    /// Sends a query that has parameters or settings.
    pub async fn start_query(&mut self, query: &Query) -> Result<QueryResult<'_>> {
        let watch = self.watch();
        let handle = watch.drive(|| self.0.step_query(query, None)).await?;
        Ok(QueryResult(crate::QueryResult::new(handle), watch))
    }

    /// Inserts rows into `table` or `database.table`. If one of them does not fit, none is sent.
    pub async fn insert_rows<T: ToRow>(&mut self, table: &str, rows: &[T]) -> Result<()> {
        let mut insert = self.insert(table, T::COLUMNS).await?;
        insert.write_rows(rows).await?;
        insert.finish().await
    }

    /// Collects rows for some columns of a table, or with none for all, and stores them by one insert after another.
    pub fn inserter(&mut self, table: &str, columns: &[&str], limits: Limits) -> Result<Inserter<'_>> {
        Ok(Inserter::new(self, Query::insert(None, table, columns)?, limits))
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

impl<'c> QueryResult<'c> {
    /// The rows as a `Stream` of structs or tuples.
    pub fn rows<T: OwnedRow>(self) -> Rows<'c, T> {
        Rows::new(self)
    }

    /// Has `report` called whenever the server tells of its progress, while the result is being read.
    #[must_use]
    pub fn on_progress(self, report: impl FnMut(Progress) + Send + 'static) -> Self {
        Self(self.0.on_progress(report), self.1)
    }

    /// The id by which the server's logs and `KILL QUERY` know the query.
    pub fn query_id(&self) -> String {
        self.0.query_id()
    }

    /// The row of `WITH TOTALS`, once the result has been read to its end.
    pub fn totals(&self) -> Option<&Block> {
        self.0.totals()
    }

    /// The least and the greatest values under the setting `extremes`, likewise.
    pub fn extremes(&self) -> Option<&Block> {
        self.0.extremes()
    }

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

impl<'c> Insert<'c> {
    /// The columns that each block must have.
    pub async fn header(&mut self) -> Result<Block> {
        self.1.drive(|| self.0.step_header()).await
    }

    /// Sends a block. If the future is dropped, the block was not taken.
    pub async fn write(&mut self, block: &Block) -> Result<()> {
        self.1.drive(|| self.0.step_write(block)).await
    }

    /// Adds a row, and sends a block when enough have gathered. One that does not fit is refused, and the insert
    /// can go on. If the future is dropped, the row may have been taken.
    pub async fn write_row(&mut self, row: &impl ToRow) -> Result<()> {
        if !self.0.has_batch() {
            self.1.drive(|| self.0.step_batch()).await?;
        }
        if self.0.push(row)? {
            self.1.drive(|| self.0.step_send()).await?;
        }
        Ok(())
    }

    /// Sends rows. If one of them does not fit, none is taken. If the future is dropped, some may have been.
    pub async fn write_rows<T: ToRow>(&mut self, rows: &[T]) -> Result<()> {
        self.1.drive(|| self.0.step_batch()).await?;
        let mut rest = rows;
        while !rest.is_empty() {
            rest = self.0.push_some(rest)?;
            self.1.drive(|| self.0.step_send()).await?;
        }
        Ok(())
    }

    /// Ends the rows, and waits for the server to confirm them.
    pub async fn finish(mut self) -> Result<()> {
        self.1.drive(|| self.0.step_finish()).await
    }

    /// The same for an insert with a RETURNING clause, or with the query option `returning`. It gives what that
    /// returned.
    pub async fn finish_returning(mut self) -> Result<QueryResult<'c>> {
        let returned = self.1.drive(|| self.0.step_finish_returning()).await?;
        Ok(QueryResult(returned, self.1))
    }
}

/// Gives up a ping whose future is dropped, which would otherwise keep the connection busy.
struct FiredOnDrop(Cancel);

impl Drop for FiredOnDrop {
    fn drop(&mut self) {
        self.0.fire();
    }
}
