use std::time::Duration;

use chnative::tokio::Connection;
use chnative::{Builder, Limits, Options, Pool, Query, Row};
use tokio::time::timeout;

use crate::database::{Database, TRANSPORTS};
use crate::{ENDLESS, FAILS_MIDWAY, THROWN, url};

/// On one thread, so that a call that blocked would stall the others. Spawning proves that it is `Send`.
fn run(test: impl Future<Output = ()> + Send + 'static) {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    runtime.block_on(runtime.spawn(test)).unwrap();
}

async fn number(conn: &mut Connection, sql: &str) -> u64 {
    let mut result = conn.query(sql).await.unwrap();
    let block = result.next_block().await.unwrap().unwrap();
    assert!(result.next_block().await.unwrap().is_none());
    block.column(0).values::<u64>().unwrap()[0]
}

#[test]
fn an_insert_larger_than_the_socket_buffers_is_read_back() {
    run(async {
        let mut conn = Connection::connect(&url()).await.unwrap();
        conn.execute("CREATE TEMPORARY TABLE t (n UInt64)").await.unwrap();
        let mut insert = conn.insert("t", &["n"]).await.unwrap();
        let mut builder = Builder::for_header(&insert.header().await.unwrap()).unwrap();
        builder.slot(0).give_values((0..3_000_000u64).collect()).unwrap();
        insert.write(&builder.finish().unwrap()).await.unwrap();
        insert.finish().await.unwrap();

        let (mut result, mut sum) = (conn.query("SELECT n FROM t").await.unwrap(), 0);
        while let Some(block) = result.next_block().await.unwrap() {
            sum += block.column(0).values::<u64>().unwrap().iter().sum::<u64>();
        }
        assert_eq!(sum, 2_999_999 * 1_500_000);
    });
}

#[test]
fn an_exception_in_mid_result_is_an_error() {
    run(async {
        let mut conn = Connection::connect(&url()).await.unwrap();
        assert_eq!(conn.execute(FAILS_MIDWAY).await.unwrap_err().server_code, Some(THROWN));
        conn.ping().await.unwrap();
    });
}

#[test]
fn dropping_the_future_cancels_the_query() {
    run(async {
        let mut conn = Connection::connect(&url()).await.unwrap();
        assert!(timeout(Duration::from_millis(200), conn.execute(ENDLESS)).await.is_err());
        drop(timeout(Duration::ZERO, conn.ping()).await);
        assert_eq!(number(&mut conn, "SELECT 7::UInt64").await, 7);
    });
}

#[test]
fn tasks_wait_for_a_pool_without_blocking_each_other() {
    run(async {
        let pool = Pool::new(&Options::from_url(&url()).unwrap().set("pool_size", "1").unwrap()).unwrap();
        let mut first = Connection::from_pool(&pool).await.unwrap();
        let second = tokio::spawn(async move {
            number(&mut Connection::from_pool(&pool).await.unwrap(), "SELECT 2::UInt64").await
        });
        assert_eq!(number(&mut first, "SELECT 1::UInt64 + sleep(0.1)").await, 1);
        assert!(!second.is_finished());
        drop(first);
        assert_eq!(second.await.unwrap(), 2);
    });
}

#[derive(Row, Debug, PartialEq)]
struct Entry {
    n: u32,
    text: String,
}

#[test]
fn structs_are_inserted_in_each_way_and_streamed_back() {
    let entry = |n: u32| Entry { n, text: n.to_string() };
    let database = Database::new();
    for options in TRANSPORTS.map(|transport| database.options(transport)) {
        run(async move {
            let mut conn = Connection::connect_with(&options).await.unwrap();
            conn.execute("CREATE OR REPLACE TABLE t (text String, n UInt32) ENGINE = Memory").await.unwrap();
            conn.insert_rows("t", &(0..100_000).map(entry).collect::<Vec<_>>()).await.unwrap();

            let mut insert = conn.insert("t", &[]).await.unwrap();
            insert.write_row(&entry(100_000)).await.unwrap();
            insert.finish().await.unwrap();

            let mut inserter = conn.inserter("t", Entry::COLUMNS, Limits::default().rows(2)).unwrap();
            for n in 100_001..100_004 {
                inserter.write(&entry(n)).await.unwrap();
            }
            assert_eq!(inserter.pending_rows(), 1);
            inserter.finish().await.unwrap();

            let query = Query::new("SELECT * FROM t WHERE n >= ? ORDER BY n").unwrap().bind(5).unwrap();
            let mut rows = conn.query(&query).await.unwrap().rows::<Entry>();
            for n in 5..100_004 {
                assert_eq!(rows.next_row().await.unwrap(), Some(entry(n)));
            }
            assert_eq!(rows.next_row().await.unwrap(), None);
        });
    }
}

#[test]
fn a_wait_for_a_row_that_is_given_up_loses_none() {
    run(async {
        let mut conn = Connection::connect(&url()).await.unwrap();
        let slow = "SELECT number FROM numbers(4) WHERE NOT sleep(0.05) SETTINGS max_block_size = 1";
        let mut rows = conn.query(slow).await.unwrap().rows::<u8>();
        let (mut numbers, mut timeouts) = (Vec::new(), 0);
        loop {
            match timeout(Duration::from_millis(1), rows.next_row()).await.map(Result::unwrap) {
                Ok(Some(number)) => numbers.push(number),
                Ok(None) => break,
                Err(_) => timeouts += 1,
            }
        }
        assert!(numbers == [0, 1, 2, 3] && timeouts > 0, "{numbers:?} after {timeouts} timeouts");
        drop(rows);
        assert_eq!(conn.fetch_all::<u8>(FAILS_MIDWAY).await.unwrap_err().server_code, Some(THROWN));
        assert_eq!(conn.fetch_one::<u8>("SELECT 7").await.unwrap(), 7);
    });
}

#[test]
fn an_insert_returns_rows() {
    run(async {
        let url = std::env::var("CHN_TEST_URL_26_11").unwrap();
        let mut conn = Connection::connect(&url).await.unwrap();
        conn.execute("CREATE TEMPORARY TABLE t (n UInt64)").await.unwrap();
        let query = chnative::Query::new("INSERT INTO t RETURNING (SELECT sum(n)) VALUES").unwrap();
        let mut insert = conn.start_insert(&query).await.unwrap();
        insert.write_rows(&[(20_u64,), (1,)]).await.unwrap();
        let block = insert.finish_returning().await.unwrap().next_block().await.unwrap().unwrap();
        assert_eq!(block.column(0).values::<u64>().unwrap(), [21]);
    });
}
