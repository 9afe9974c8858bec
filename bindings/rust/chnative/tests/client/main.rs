//! Tests against the server at CHN_TEST_URL and CHN_TEST_HTTP_URL, which `tools/dev test --bindings` starts.

#[cfg(feature = "arrow")]
mod arrow;
mod blocking;
mod database;
#[cfg(feature = "derive")]
mod inserter;
mod parameters;
#[cfg(feature = "derive")]
mod rows;
#[cfg(all(feature = "tokio", feature = "derive"))]
mod tokio;
#[cfg(all(
    feature = "chrono",
    feature = "jiff",
    feature = "time",
    feature = "uuid",
    feature = "rust_decimal"
))]
mod values;

use std::fmt::Debug;

use chnative::Connection;

const FAILS_MIDWAY: &str = "SELECT throwIf(number = 5000, 'midway') FROM numbers(9000) SETTINGS max_block_size = 100, max_threads = 1";
const ENDLESS: &str = "SELECT count() FROM system.numbers WHERE sleep(0.1) = 0";
const THROWN: i32 = 395;

fn url() -> String {
    std::env::var("CHN_TEST_URL").expect("CHN_TEST_URL names a server")
}

fn connect() -> Connection {
    Connection::connect(&url()).unwrap()
}

fn number(conn: &mut Connection, sql: &str) -> u64 {
    let blocks: Vec<_> = conn.query(sql).unwrap().map(Result::unwrap).collect();
    blocks[0].column(0).values::<u64>().unwrap()[0]
}

#[track_caller]
fn assert_refused(outcome: chnative::Result<impl Debug>, cause: &str) {
    let error = outcome.unwrap_err();
    assert!(error.message.contains(cause) && error.server_code.is_none(), "{error}");
}
