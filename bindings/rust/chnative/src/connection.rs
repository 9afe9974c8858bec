use std::ptr;

use crate::handle::{Handle, Step, check, finished, make, step, step_to_new};
use crate::read::only_row;
use crate::{Insert, Inserter, Limits, Options, OwnedRow, Query, QueryResult, Result, Sql, ToRow, sys};

/// A blocking connection. It is `Send` but not `Sync`, and runs one operation at a time.
pub struct Connection(pub(crate) Handle<sys::chn_conn>);

impl Connection {
    /// Connects to a URL and logs in.
    pub fn connect(url: &str) -> Result<Self> {
        Self::connect_with(&Options::from_url(url)?)
    }

    /// Connects and logs in.
    pub fn connect_with(options: &Options) -> Result<Self> {
        Self::unopened(options)?.opened()
    }

    /// Checks that the server answers.
    pub fn ping(&mut self) -> Result<()> {
        finished(self.step_ping(None))
    }

    /// Runs a statement to its end, and drops any rows.
    pub fn execute(&mut self, sql: &(impl Sql + ?Sized)) -> Result<()> {
        self.query(sql)?.try_for_each(|block| block.map(drop))
    }

    /// Sends a query. The server's errors come from the result.
    pub fn query(&mut self, sql: &(impl Sql + ?Sized)) -> Result<QueryResult<'_>> {
        self.start_query(sql.query(&mut None)?, None)
    }

    /// All the rows of a query.
    pub fn fetch_all<T: OwnedRow>(&mut self, sql: &(impl Sql + ?Sized)) -> Result<Vec<T>> {
        self.query(sql)?.rows().collect()
    }

    /// The row of a query that must have exactly one.
    pub fn fetch_one<T: OwnedRow>(&mut self, sql: &(impl Sql + ?Sized)) -> Result<T> {
        only_row(self.query(sql)?.rows().take(2).collect::<Result<_>>()?)
    }

    /// Sends a query that another thread may cancel.
    pub fn start_query(&mut self, query: &Query, cancel: Option<&Cancel>) -> Result<QueryResult<'_>> {
        finished(self.step_query(query, cancel)).map(QueryResult::new)
    }

    /// Inserts rows into `table` or `database.table`. If one of them does not fit, none is sent. Columns that
    /// a struct has no field for get their defaults.
    pub fn insert_rows<T: ToRow>(&mut self, table: &str, rows: &[T]) -> Result<()> {
        let mut insert = self.insert(table, T::COLUMNS)?;
        insert.write_rows(rows)?;
        insert.finish()
    }

    /// Collects rows for some columns of a table, or with none for all, and stores them by one insert after another.
    pub fn inserter(&mut self, table: &str, columns: &[&str], limits: Limits) -> Result<Inserter<'_>> {
        Ok(Inserter::new(self, Query::insert(None, table, columns)?, limits))
    }

    /// Starts an insert into some columns of a table, or with none into all.
    pub fn insert(&mut self, table: &str, columns: &[&str]) -> Result<Insert<'_>> {
        self.start_insert(&Query::insert(None, table, columns)?, None)
    }

    /// Starts an insert from [`Query::insert`], or from SQL that has no data of its own.
    pub fn start_insert(&mut self, query: &Query, cancel: Option<&Cancel>) -> Result<Insert<'_>> {
        finished(self.step_insert(query, cancel)).map(Insert::new)
    }

    pub(crate) fn unopened(options: &Options) -> Result<Self> {
        // SAFETY: the options are live, and are copied.
        make(|conn, error| unsafe { sys::chn_conn_new(options.0.as_ptr(), conn, error) }).map(Self)
    }

    fn opened(mut self) -> Result<Self> {
        finished(self.step_connect())?;
        Ok(self)
    }

    pub(crate) fn step_connect(&mut self) -> Step<()> {
        // SAFETY: the connection is live, and `&mut` keeps other threads out.
        step(|error| unsafe { sys::chn_conn_connect(self.0.as_ptr(), ptr::null_mut(), error) })
    }

    pub(crate) fn step_ping(&mut self, cancel: Option<&Cancel>) -> Step<()> {
        // SAFETY: as above.
        step(|error| unsafe { sys::chn_conn_ping(self.0.as_ptr(), token(cancel), error) })
    }

    pub(crate) fn step_query(
        &mut self,
        query: &Query,
        cancel: Option<&Cancel>,
    ) -> Step<Handle<sys::chn_result>> {
        // SAFETY: as above; the operation takes its own reference to the token.
        step_to_new(|result, error| unsafe {
            sys::chn_conn_start_query(self.0.as_ptr(), query.0.as_ptr(), token(cancel), result, error)
        })
    }

    pub(crate) fn step_insert(
        &mut self,
        query: &Query,
        cancel: Option<&Cancel>,
    ) -> Step<Handle<sys::chn_insert>> {
        // SAFETY: as above.
        step_to_new(|insert, error| unsafe {
            sys::chn_conn_start_insert(self.0.as_ptr(), query.0.as_ptr(), token(cancel), insert, error)
        })
    }
}

/// Stops one operation, from any thread.
pub struct Cancel(Handle<sys::chn_cancel>);

fn token(cancel: Option<&Cancel>) -> *mut sys::chn_cancel {
    cancel.map_or(ptr::null_mut(), |cancel| cancel.0.as_ptr())
}

impl Cancel {
    /// A token for one operation.
    pub fn new() -> Result<Self> {
        // SAFETY: the call has only outputs.
        make(|cancel, error| unsafe { sys::chn_cancel_new(cancel, error) }).map(Self)
    }

    /// Makes the operation fail with `CHN_ERR_CANCELLED`, and stops its query on the server.
    pub fn fire(&self) {
        // SAFETY: tokens are thread-safe.
        unsafe { sys::chn_cancel_fire(self.0.as_ptr()) }
    }
}

impl Clone for Cancel {
    fn clone(&self) -> Self {
        // SAFETY: retaining gives a reference that is ours to free.
        Self(unsafe { Handle::own(sys::chn_cancel_retain(self.0.as_ptr())) }.expect("the token is live"))
    }
}

/// Connections for any number of threads. Dropping a connection gives it back.
pub struct Pool(Handle<sys::chn_pool>);

impl Pool {
    /// Opens no connection yet.
    pub fn new(options: &Options) -> Result<Self> {
        // SAFETY: the options are live, and are copied.
        make(|pool, error| unsafe { sys::chn_pool_new(options.0.as_ptr(), pool, error) }).map(Self)
    }

    /// Waits for a place in the pool.
    pub fn get(&self) -> Result<Connection> {
        self.unopened()?.opened()
    }

    /// Connections opened from now on log in as `options` say.
    pub fn set_credentials(&self, options: &Options) -> Result<()> {
        // SAFETY: pools are thread-safe.
        check(|error| unsafe { sys::chn_pool_set_credentials(self.0.as_ptr(), options.0.as_ptr(), error) })
    }

    pub(crate) fn unopened(&self) -> Result<Connection> {
        // SAFETY: pools are thread-safe.
        make(|conn, error| unsafe { sys::chn_pool_acquire(self.0.as_ptr(), conn, error) }).map(Connection)
    }
}
