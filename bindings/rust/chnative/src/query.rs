use std::ffi::{CStr, c_char};
use std::ptr;

use crate::handle::{Handle, c_string, check, make};
use crate::{Block, CellWriter, Result, ToCell, sys};

/// SQL with its parameters and settings. It can be run many times.
pub struct Query(pub(crate) Handle<sys::chn_query>);

/// A parameter that is given as text. The library does all escaping.
#[derive(Clone, Copy, Debug)]
pub enum Param<'a> {
    /// A String, or the plain text of a number or a date.
    String(&'a str),
    /// A String that need not be UTF-8.
    Bytes(&'a [u8]),
    /// NULL.
    Null,
    /// The name of a table, a column or a database.
    Identifier(&'a str),
    /// Ready-made text, such as the literal of an Array.
    Literal(&'a str),
}

impl<'a> From<&'a str> for Param<'a> {
    fn from(text: &'a str) -> Self {
        Self::String(text)
    }
}

/// What [`Query::param`] takes: any [`ToCell`], or a [`Param`].
pub trait ToParam {
    #[doc(hidden)]
    fn set_in(&self, query: &mut Query, name: &CStr) -> Result<()>;
}

impl<T: ToCell> ToParam for T {
    fn set_in(&self, query: &mut Query, name: &CStr) -> Result<()> {
        query.put(name.as_ptr(), self)
    }
}

impl ToParam for Param<'_> {
    fn set_in(&self, query: &mut Query, name: &CStr) -> Result<()> {
        let (kind, value) = match *self {
            Param::String(text) => (sys::CHN_PARAM_STRING, text.as_bytes()),
            Param::Bytes(bytes) => (sys::CHN_PARAM_STRING, bytes),
            Param::Null => (sys::CHN_PARAM_NULL, &[][..]),
            Param::Identifier(text) => (sys::CHN_PARAM_IDENTIFIER, text.as_bytes()),
            Param::Literal(text) => (sys::CHN_PARAM_TEXT, text.as_bytes()),
        };
        // SAFETY: the texts outlive the call.
        check(|error| unsafe {
            let (query, name) = (query.0.as_ptr(), name.as_ptr());
            sys::chn_query_set_param(query, name, kind, value.as_ptr().cast(), value.len(), error)
        })
    }
}

/// What a connection runs: text, or a [`Query`].
pub trait Sql {
    /// `made` is a place for a query that has to be made.
    #[doc(hidden)]
    fn query<'a>(&'a self, made: &'a mut Option<Query>) -> Result<&'a Query>;
}

impl<T: AsRef<str> + ?Sized> Sql for T {
    fn query<'a>(&'a self, made: &'a mut Option<Query>) -> Result<&'a Query> {
        Ok(made.insert(Query::new(self.as_ref())?))
    }
}

impl Sql for Query {
    fn query<'a>(&'a self, _: &'a mut Option<Query>) -> Result<&'a Query> {
        Ok(self)
    }
}

impl Query {
    /// The SQL is sent untouched, but for its parameters.
    pub fn new(sql: impl AsRef<[u8]>) -> Result<Self> {
        let sql = sql.as_ref();
        // SAFETY: the text outlives the call.
        make(|query, error| unsafe { sys::chn_query_new(sql.as_ptr().cast(), sql.len(), query, error) })
            .map(Self)
    }

    /// An insert into some columns of a table, or with none into all. The names are quoted for you. With no
    /// `database`, the table may be `database.table`.
    pub fn insert(database: Option<&str>, table: &str, columns: &[&str]) -> Result<Self> {
        let database = database.map(|name| c_string(name, "the database's name")).transpose()?;
        let database = database.as_ref().map_or(ptr::null(), |name| name.as_ptr());
        let table = c_string(table, "the table's name")?;
        let names: Vec<*const c_char> = columns.iter().map(|name| name.as_ptr().cast()).collect();
        let sizes: Vec<usize> = columns.iter().map(|name| name.len()).collect();
        // SAFETY: both lists have one entry a column, and all outlives the call.
        make(|query, error| unsafe {
            let (table, count) = (table.as_ptr(), names.len());
            sys::chn_query_new_insert(database, table, names.as_ptr(), sizes.as_ptr(), count, query, error)
        })
        .map(Self)
    }

    /// Sets a query option, such as `query_id`, or with `setting.NAME` a server setting.
    pub fn set(self, name: &str, value: impl AsRef<[u8]>) -> Result<Self> {
        let (name, value) = (c_string(name, "the option's name")?, value.as_ref());
        // SAFETY: the texts outlive the call.
        check(|error| unsafe {
            sys::chn_query_set(self.0.as_ptr(), name.as_ptr(), value.as_ptr().cast(), value.len(), error)
        })?;
        Ok(self)
    }

    /// Gives a placeholder `{name:Type}` or a marker `@name` its value, which is checked when the query starts.
    pub fn param(mut self, name: &str, value: impl ToParam) -> Result<Self> {
        value.set_in(&mut self, &c_string(name, "the parameter's name")?)?;
        Ok(self)
    }

    /// Gives the next position its value, for the markers `?` and `$1`.
    pub fn bind(mut self, value: impl ToCell) -> Result<Self> {
        self.put(ptr::null(), &value)?;
        Ok(self)
    }

    fn put(&mut self, name: *const c_char, value: &impl ToCell) -> Result<()> {
        // SAFETY: the builder is the query's, which stays borrowed. The library refuses a null one.
        value.to_cell(&mut unsafe { CellWriter::new(sys::chn_query_param(self.0.as_ptr(), name)) })
    }

    /// Sends a block with the query, as a temporary table.
    pub fn table(self, name: &str, block: &Block) -> Result<Self> {
        let name = c_string(name, "the table's name")?;
        // SAFETY: the query takes a reference of its own to the block.
        check(|error| unsafe {
            sys::chn_query_add_table(self.0.as_ptr(), name.as_ptr(), block.0.as_ptr(), error)
        })?;
        Ok(self)
    }
}
