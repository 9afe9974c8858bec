//! Tests against the server at CHN_TEST_URL, which `tools/dev test --bindings` starts.

#[cfg(feature = "arrow")]
mod arrow;
mod blocking;
#[cfg(feature = "tokio")]
mod tokio;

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
