//! A value that was read inserts back equal. CHN_TEST_SEEDS=FIRST:END tries other seeds.

use chnative::{Block, Connection, Insert, Query, Result};

use super::any::value_of;
use super::shared_file;
use crate::assert_refused;
use crate::database::{Database, TRANSPORTS, create, stored, with_table};

type Way = fn(&Block, &mut Insert<'_>) -> Result<()>;

const AS_BLOCKS: Way = |block, insert| insert.write(block);
const AS_CELLS: Way = |block, insert| {
    let cells = |row| (block.column(0).cell(row),);
    insert.write_rows(&(0..block.rows()).map(cells).collect::<Vec<_>>())
};
const AS_VALUES: Way = |block, insert| {
    (0..block.rows()).try_for_each(|row| insert.write_row(&(value_of(block.column(0), row),)))
};

/// From a query of one column `c` to the table `t`.
fn copy(conn: &mut Connection, sql: &str, way: Way) -> Result<()> {
    let blocks = conn.query(sql)?.collect::<Result<Vec<_>>>()?;
    let mut insert = conn.insert("t", &[])?;
    blocks.iter().try_for_each(|block| way(block, &mut insert))?;
    insert.finish()
}

/// The text of each row, and the types within it.
fn exactly(conn: &mut Connection, table: &str, type_name: &str) -> Vec<String> {
    let types = match type_name.split('(').next() {
        Some("Dynamic") => "dynamicType(c)",
        Some("Variant" | "Geometry") => "variantType(c)",
        Some("JSON") => "JSONAllPathsWithTypes(c)",
        _ => "''",
    };
    stored(conn, &format!("(SELECT hex(formatRow('TabSeparated', c)), {types} FROM {table})"))
}

#[test]
fn random_values_of_random_types_are_inserted_back_equal() {
    let seeds = std::env::var("CHN_TEST_SEEDS").unwrap_or("0:6".into());
    let [first, end] = seeds.split(':').map(|seed| seed.parse().unwrap()).collect::<Vec<usize>>()[..] else {
        panic!("{seeds}")
    };
    let database = Database::new();
    let create_source =
        format!("CREATE OR REPLACE TABLE source ENGINE = Memory AS {}", shared_file("random_values.sql"));
    for seed in first..end {
        let options = database.options(TRANSPORTS[seed % 2]);
        let options = options.set("setting.allow_suspicious_variant_types", "1").unwrap();
        let conn = &mut Connection::connect_with(&options).unwrap();
        conn.execute(&Query::new(&create_source).unwrap().param("seed", seed).unwrap()).unwrap();
        let header = conn.query("SELECT * FROM source").unwrap().header().unwrap().unwrap();
        for (name, column) in header.columns() {
            let (sql, type_name) = (format!("SELECT `{name}` AS c FROM source"), column.type_name());
            create(conn, "t", &format!("c {type_name}"));
            for way in [AS_BLOCKS, AS_CELLS, AS_VALUES] {
                copy(conn, &sql, way).unwrap_or_else(|error| panic!("seed {seed}, {type_name}: {error}"));
            }
            let expected = exactly(conn, &format!("({sql}, numbers(3) AS times)"), &type_name);
            assert_eq!(
                (exactly(conn, "t", &type_name), expected.len()),
                (expected, 60),
                "seed {seed}, {type_name}"
            );
        }
    }
}

#[test]
fn a_copy_into_another_type_has_the_checks_of_rows() {
    let cases = [
        ("-5::Int128", "UInt128", Err("-5")),
        ("-5::Int128", "String", Ok("-5")),
        ("toIPv6('::1')", "String", Ok("::1")),
        (
            "toUUID('00112233-4455-6677-8899-aabbccddeeff')",
            "String",
            Ok("00112233-4455-6677-8899-aabbccddeeff"),
        ),
        ("toDateTime('2024-04-30 20:00:00', 'America/New_York')", "Date", Ok("2024-04-30")),
        ("toDate('2024-05-01')", "DateTime('America/New_York')", Ok("2024-05-01 00:00:00")),
        ("toIntervalDay(3)", "IntervalSecond", Ok("259200")),
    ];
    with_table("c UInt8", |conn| {
        for (value, type_name, expected) in cases {
            create(conn, "t", &format!("c {type_name}"));
            let outcomes = [AS_BLOCKS, AS_CELLS].map(|way| copy(conn, &format!("SELECT {value} AS c"), way));
            match expected {
                Ok(text) => assert_eq!(stored(conn, "t"), [text; 2], "{outcomes:?}"),
                Err(cause) => outcomes.into_iter().for_each(|outcome| assert_refused(outcome, cause)),
            }
        }
    });
}

#[test]
fn an_aggregate_state_is_copied_as_its_bytes() {
    with_table("c AggregateFunction(sumMap, Map(IPv6, UInt64))", |conn| {
        let (state,): (Vec<u8>,) =
            conn.fetch_one("SELECT sumMapState(map(toIPv6('::1'), 2::UInt64))").unwrap();
        conn.insert_rows("t", &[(&state,), (&state,)]).unwrap();
        assert_eq!(stored(conn, "(SELECT sumMapMerge(c) FROM t)"), ["{'::1':4}"]);
    });
}
