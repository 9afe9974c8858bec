use std::sync::atomic::{AtomicUsize, Ordering};

use chnative::{Connection, Options};

use crate::connect;

/// The variables that have the server's URLs.
pub const TRANSPORTS: [&str; 2] = ["CHN_TEST_URL", "CHN_TEST_HTTP_URL"];

/// A database of one test's own.
pub struct Database(pub String);

impl Database {
    pub fn new() -> Self {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        let name = format!("rust_{}_{}", std::process::id(), COUNT.fetch_add(1, Ordering::Relaxed));
        connect().execute(&format!("CREATE DATABASE {name}")).unwrap();
        Self(name)
    }

    pub fn options(&self, transport: &str) -> Options {
        let options = Options::from_url(&std::env::var(transport).expect(transport)).unwrap();
        options.set("database", &self.0).unwrap().set("setting.async_insert", "0").unwrap()
    }

    pub fn connect(&self, transport: &str) -> Connection {
        Connection::connect_with(&self.options(transport)).unwrap()
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        connect().execute(&format!("DROP DATABASE {} SYNC", self.0)).unwrap();
    }
}

/// Runs a test over TCP and over HTTP, each time with an empty table `t` of these columns.
pub fn with_table(columns: &str, test: impl Fn(&mut Connection)) {
    let database = Database::new();
    for transport in TRANSPORTS {
        println!("{transport}");
        let mut conn = database.connect(transport);
        create(&mut conn, "t", columns);
        test(&mut conn);
    }
}

pub fn create(conn: &mut Connection, table: &str, columns: &str) {
    conn.execute(&format!("CREATE OR REPLACE TABLE {table} ({columns}) ENGINE = Memory")).unwrap();
}

/// The server's own text of each row, sorted, with spaces between the cells.
pub fn stored(conn: &mut Connection, table: &str) -> Vec<String> {
    let line = r"replaceAll(formatRowNoNewline('TabSeparatedRaw', *), '\t', ' ')";
    conn.fetch_all(&format!("SELECT {line} FROM {table} ORDER BY 1")).unwrap()
}
