use std::ffi::c_char;
use std::ptr;

use crate::handle::{Handle, c_string, check, make};
use crate::{Block, Result, sys};

/// SQL with its parameters and settings. It can be run many times.
pub struct Query(pub(crate) Handle<sys::chn_query>);

/// The value of a `{name:Type}` placeholder. The library does all escaping.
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

impl Query {
    /// The SQL is sent untouched.
    pub fn new(sql: impl AsRef<[u8]>) -> Result<Self> {
        let sql = sql.as_ref();
        // SAFETY: the text outlives the call.
        make(|query, error| unsafe { sys::chn_query_new(sql.as_ptr().cast(), sql.len(), query, error) })
            .map(Self)
    }

    /// An insert into some columns of a table, or with none into all. The names are quoted for you.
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

    /// Gives a placeholder its value.
    pub fn param<'a>(self, name: &str, value: impl Into<Param<'a>>) -> Result<Self> {
        let name = c_string(name, "the parameter's name")?;
        let (kind, value) = match value.into() {
            Param::String(text) => (sys::CHN_PARAM_STRING, text.as_bytes()),
            Param::Bytes(bytes) => (sys::CHN_PARAM_STRING, bytes),
            Param::Null => (sys::CHN_PARAM_NULL, &[][..]),
            Param::Identifier(text) => (sys::CHN_PARAM_IDENTIFIER, text.as_bytes()),
            Param::Literal(text) => (sys::CHN_PARAM_TEXT, text.as_bytes()),
        };
        // SAFETY: the texts outlive the call.
        check(|error| unsafe {
            let (query, name) = (self.0.as_ptr(), name.as_ptr());
            sys::chn_query_set_param(query, name, kind, value.as_ptr().cast(), value.len(), error)
        })?;
        Ok(self)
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
