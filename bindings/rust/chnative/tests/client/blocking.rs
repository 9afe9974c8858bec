use std::thread;
use std::time::Duration;

use chnative::{Block, Builder, Cancel, Cell, Options, Param, Pool, Query, sys};

use crate::{ENDLESS, FAILS_MIDWAY, THROWN, connect, number, url};

fn only_block(sql: &str) -> Block {
    connect().query(sql).unwrap().next().unwrap().unwrap()
}

#[test]
fn every_layout_lends_its_buffers() {
    let block = only_block(
        "SELECT toInt32(number - 1) AS i, toString(number), nullIf(number, 1), range(toUInt8(number)),
                toLowCardinality(toString(intDiv(number, 2))), if(number = 1, NULL, number)::Dynamic
         FROM numbers(3)",
    );
    assert_eq!(block.column_named("i").unwrap().values::<i32>().unwrap(), [-1, 0, 1]);
    assert_eq!(block.column(1).strings().unwrap().iter().collect::<Vec<_>>(), [b"0", b"1", b"2"]);
    assert_eq!(
        block.column(2).optional_values::<u64>().unwrap().collect::<Vec<_>>(),
        [Some(0), None, Some(2)]
    );
    assert_eq!(block.column(3).arrays::<u8>().unwrap().collect::<Vec<_>>(), [&[][..], &[0], &[0, 1]]);
    let keys = block.column(4).child(0).strings().unwrap();
    let indexes = block.column(4).indexes::<u8>().unwrap();
    assert_eq!(indexes.iter().map(|&i| keys.get(i.into()).unwrap()).collect::<Vec<_>>(), [b"0", b"0", b"1"]);
    assert_eq!(block.column(5).variants().unwrap().collect::<Vec<_>>(), [Some((0, 0)), None, Some((0, 1))]);
}

#[test]
fn a_slice_of_another_type_is_refused() {
    let block = only_block("SELECT 1::UInt64, 'a'");
    assert!(block.column(0).values::<f64>().unwrap_err().message.contains("UInt64"));
    assert!(block.column(0).values::<i64>().is_err());
    assert!(block.column(0).values::<u32>().is_err());
    assert!(block.column(1).values::<u8>().is_err());
    assert_eq!(block.column(0).values::<[u8; 8]>().unwrap(), [1u64.to_le_bytes()]);

    let mut builder = Builder::new([("n", "UInt64")]).unwrap();
    assert_eq!(builder.slot(0).set_values(&[1.5f64]).unwrap_err().status, sys::CHN_ERR_TYPE);
}

#[test]
fn parameters_stay_text() {
    let text = "it's \\N\t\0";
    let query = Query::new("SELECT {a:String}, {b:Nullable(UInt8)}").unwrap();
    let query = query.param("a", text).unwrap().param("b", Param::Null).unwrap();
    let block = connect().start_query(&query, None).unwrap().next().unwrap().unwrap();
    assert_eq!(block.column(0).strings().unwrap().get(0), Some(text.as_bytes()));
    assert_eq!(block.column(1).nulls().unwrap(), [1]);
}

#[test]
fn buffers_and_rows_are_inserted() {
    let mut conn = connect();
    conn.execute("CREATE TEMPORARY TABLE t (n UInt32, tags Array(String))").unwrap();
    let mut insert = conn.insert("t", &[]).unwrap();
    let mut builder = Builder::for_header(&insert.header().unwrap()).unwrap();
    builder.slot(0).give_values(vec![1u32, 2]).unwrap();
    builder.slot(1).set_offsets(&[0, 0, 2]).unwrap();
    builder.slot(1).child(0).set_strings(["a", "bc"]).unwrap();
    insert.write(&builder.finish().unwrap()).unwrap();

    assert!(builder.push_row(&[Cell::Int(-1), Cell::List(&[])]).unwrap_err().message.contains("'n'"));
    builder.push_row(&[Cell::Int(4), Cell::List(&[Cell::Text("def")])]).unwrap();
    insert.write(&builder.finish().unwrap()).unwrap();
    insert.finish().unwrap();
    assert_eq!(number(&mut conn, "SELECT sum(n) * 10 + sum(length(arrayStringConcat(tags))) FROM t"), 76);
}

#[test]
fn an_exception_in_mid_result_ends_the_iterator() {
    let mut conn = connect();
    let mut items: Vec<_> = conn.query(FAILS_MIDWAY).unwrap().collect();
    let error = items.pop().unwrap().unwrap_err();
    assert_eq!((error.server_code, error.connection_alive, error.transient), (Some(THROWN), true, false));
    assert!(!items.is_empty() && items.iter().all(Result::is_ok));
    conn.ping().unwrap();
}

#[test]
fn another_thread_cancels() {
    let mut conn = connect();
    let cancel = Cancel::new().unwrap();
    let token = cancel.clone();
    let canceller = thread::spawn(move || {
        thread::sleep(Duration::from_millis(100));
        token.fire();
    });
    let query = Query::new(ENDLESS).unwrap();
    let outcome = conn.start_query(&query, Some(&cancel)).and_then(|mut result| result.next().unwrap());
    assert_eq!(outcome.unwrap_err().status, sys::CHN_ERR_CANCELLED);
    canceller.join().unwrap();
    assert_eq!(number(&mut conn, "SELECT 7::UInt64"), 7);
}

#[test]
fn a_block_outlives_its_connection_on_another_thread() {
    let block = only_block("SELECT number FROM numbers(1000)");
    let sum = thread::spawn(move || block.column(0).values::<u64>().unwrap().iter().sum::<u64>());
    assert_eq!(sum.join().unwrap(), 499_500);
}

#[test]
fn threads_share_a_pool() {
    let pool = &Pool::new(&Options::from_url(&url()).unwrap().set("pool_size", "2").unwrap()).unwrap();
    thread::scope(|scope| {
        for n in 0..6 {
            scope.spawn(move || {
                assert_eq!(number(&mut pool.get().unwrap(), &format!("SELECT {n}::UInt64")), n)
            });
        }
    });
}

#[test]
fn an_insert_returns_rows() {
    for variable in ["CHN_TEST_URL_26_11", "CHN_TEST_HTTP_URL_26_11"] {
        let mut conn = chnative::Connection::connect(&std::env::var(variable).unwrap()).unwrap();
        conn.execute("CREATE TEMPORARY TABLE t (n UInt64, twice UInt64 DEFAULT 2 * n)").unwrap();
        let query = chnative::Query::insert(None, "t", &["n"]).unwrap().set("returning", "twice").unwrap();
        let mut insert = conn.start_insert(&query, None).unwrap();
        insert.write_rows(&[(20_u64,), (1,)]).unwrap();
        let returned: Vec<u64> = insert.finish_returning().unwrap().rows().map(Result::unwrap).collect();
        assert_eq!(returned, [40, 2]);
    }
}
