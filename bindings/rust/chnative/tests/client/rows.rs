use std::collections::{BTreeMap, HashMap};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::sync::mpsc;

use chnative::{Builder, Cell, OrDefault, Query, Row, Typed, sys};

use crate::database::{Database, TRANSPORTS, create, stored, with_table};
use crate::{FAILS_MIDWAY, THROWN, assert_refused, connect};

#[derive(Row, Clone, Debug, Default, PartialEq)]
struct Visit {
    id: u64,
    #[chnative(rename = "page url")]
    url: String,
    score: Option<f64>,
    tags: Vec<Option<i16>>,
    attrs: BTreeMap<String, (bool, Vec<u8>)>,
    r#type: Option<String>,
    #[chnative(skip)]
    note: &'static str,
}

#[derive(Row, Debug, PartialEq)]
struct Pair<T> {
    b: T,
    a: T,
}

fn visit(id: u64) -> Visit {
    Visit {
        id,
        url: "é".repeat(id as usize % 4),
        score: (id % 3 != 0).then_some(id as f64 / 2.0),
        tags: [Some(-1), None, Some(id as i16)][..id as usize % 4].to_vec(),
        attrs: (0..id % 3).map(|key| (key.to_string(), (key == 1, vec![0xFF; key as usize]))).collect(),
        r#type: (id % 2 == 0).then(|| (id % 300).to_string()),
        note: "",
    }
}

/// The first stores each field as it is, the second converts one, and the third all.
const VISITS: [&str; 3] = [
    "type LowCardinality(Nullable(String)), `page url` LowCardinality(String), id UInt64, score Nullable(Float64),
     tags Array(Nullable(Int16)), attrs Map(String, Tuple(Bool, String))",
    "type Nullable(String), `page url` String, id UInt32, score Nullable(Float64),
     tags Array(Nullable(Int16)), attrs Map(LowCardinality(String), Tuple(UInt8, Array(UInt8)))",
    "type Dynamic, `page url` Variant(String, UInt8), id Nullable(Int128), score Nullable(Decimal(9, 1)),
     tags Array(Nullable(Int64)), attrs Map(UInt8, Tuple(Int8, Array(UInt16)))",
];

#[test]
fn structs_go_in_and_come_back_by_name() {
    let visits: Vec<Visit> = (0..700).map(visit).collect();
    for columns in VISITS {
        with_table(&format!("extra UInt8 DEFAULT 7, {columns}"), |conn| {
            conn.insert_rows("t", &visits).unwrap();
            assert_eq!(
                conn.fetch_all::<Visit>("SELECT * FROM t ORDER BY id SETTINGS max_block_size = 300").unwrap(),
                visits
            );
            let sums =
                "SELECT sum(extra), sum(length(toString(`page url`))), count(score), sum(tags[3]) FROM t";
            assert_eq!(conn.fetch_one::<(u64, u64, u64, u64)>(sums).unwrap(), (4900, 2100, 466, 61_425));
        });
    }
}

#[test]
fn many_blocks_keep_each_row_once() {
    for id_type in ["UInt32", "UInt64"] {
        with_table(&format!("id {id_type}, text String"), |conn| {
            let row = |id: u32| (id, ["even", "odd"][id as usize % 2]);
            let mut insert = conn.insert("t", &[]).unwrap();
            (0..140_000).for_each(|id| insert.write_row(&row(id)).unwrap());
            insert.write_rows(&(140_000..280_000).map(row).collect::<Vec<_>>()).unwrap();
            insert.write_row(&(280_000u64, "even")).unwrap();
            insert.finish().unwrap();
            let sql = "SELECT count(), uniqExactIf(id, text = if(id % 2, 'odd', 'even')), max(id) FROM t";
            assert_eq!(conn.fetch_one::<(u64, u64, u64)>(sql).unwrap(), (280_001, 280_001, 280_000));
        });
    }
}

#[test]
fn a_row_that_does_not_fit_is_named_and_nothing_of_its_slice_is_sent() {
    with_table("text String, n UInt32", |conn| {
        let rows: Vec<_> = (0..100_000).chain([-1]).map(|n| ("a", n)).collect();
        assert_refused(conn.insert_rows("t", &rows), "row 100000, column 'n'");

        let mut insert = conn.insert("t", &[]).unwrap();
        insert.write_row(&("b", 1)).unwrap();
        assert_refused(insert.write_rows(&rows[99_990..]), "row 11, column 'n'");
        assert_refused(insert.write_row(&("c", -2)), "row 1, column 'n'");
        assert_refused(insert.write_row(&(3,)), "2 columns");
        insert.write_row(&("d", 4)).unwrap();
        insert.finish().unwrap();
        assert_eq!(stored(conn, "t"), ["b 1", "d 4"]);
    });
}

#[test]
fn a_struct_goes_by_name_and_a_tuple_by_position() {
    let database = Database::new();
    for transport in TRANSPORTS {
        let mut conn = database.connect(transport);
        create(&mut conn, "t", "a UInt8, b UInt8");
        let mut insert = conn.insert(&format!("{}.t", database.0), &[]).unwrap();
        insert.write_row(&Pair { b: 2u8, a: 1 }).unwrap();
        insert.write_row(&(3u8, 4u8)).unwrap();
        insert.finish().unwrap();
        assert_eq!(stored(&mut conn, "t"), ["1 2", "3 4"]);

        create(&mut conn, "t", "p Tuple(a UInt8, b UInt8)");
        conn.insert_rows("t", &[(Pair { b: 2, a: 1 },)]).unwrap();
        assert_eq!(stored(&mut conn, "t"), ["(1,2)"]);
        assert_eq!(conn.fetch_one::<(Pair<i64>,)>("SELECT p FROM t").unwrap(), (Pair { b: 2, a: 1 },));
    }
}

#[test]
fn a_column_with_no_value_gets_its_default() {
    with_table("a UInt8, b UInt8 DEFAULT a + 1, c String DEFAULT 'none'", |conn| {
        let mut insert = conn.insert("t", &[]).unwrap();
        insert.write_row(&Pair { a: 1u8, b: 9 }).unwrap();
        insert.write_row(&(2u8, OrDefault(None::<u8>), OrDefault(Some("some")))).unwrap();
        insert.write_row(&(3u8, Cell::Default, Cell::Default)).unwrap();
        assert_refused(insert.write_row(&(4u8, None::<u8>, "")), "NULL");
        insert.finish().unwrap();
        assert_eq!(stored(conn, "t"), ["1 9 none", "2 3 some", "3 4 none"]);
    });
}

#[test]
fn a_wrong_struct_is_refused_even_with_no_rows() {
    let mut conn = connect();
    assert_refused(conn.fetch_all::<Pair<u8>>("SELECT 1 AS a LIMIT 0"), "no column 'b'");
    assert_refused(
        conn.fetch_all::<Pair<u8>>("SELECT 1 AS a, 'x' AS b LIMIT 0"),
        "column 'b': String cannot be read as u8",
    );
    assert_refused(conn.fetch_all::<(u8, u8)>("SELECT 1, 2, 3 LIMIT 0"), "3 columns");
    assert_refused(conn.fetch_all::<(Vec<f64>,)>("SELECT ['a'] LIMIT 0"), "String cannot be read as f64");
}

#[test]
fn a_cell_that_does_not_fit_is_named() {
    let mut conn = connect();
    let numbers = "SELECT number AS n FROM numbers(300) SETTINGS max_block_size = 100";
    assert_refused(conn.fetch_all::<u8>(numbers), "row 256, column 'n': 256 does not fit u8");
    assert_refused(conn.fetch_one::<u64>("SELECT -1"), "-1");
    assert_refused(conn.fetch_one::<i64>("SELECT 1.5"), "1.5");
    assert_refused(conn.fetch_one::<f32>("SELECT 1e39"), "f32");
    assert_refused(conn.fetch_one::<bool>("SELECT 2"), "bool");
    assert_refused(conn.fetch_one::<u8>("SELECT nullIf(1, 1)"), "Option");
    assert_refused(conn.fetch_one::<String>("SELECT unhex('FF')"), "UTF-8");
    // Together the two are valid.
    assert_refused(conn.fetch_all::<String>("SELECT unhex(arrayJoin(['C3', 'A9']))"), "UTF-8");
    assert_refused(conn.fetch_one::<(HashMap<u8, u8>,)>("SELECT map(1, 2, 1, 3)"), "twice");
    assert_refused(conn.fetch_one::<u8>("SELECT 1 LIMIT 0"), "no row");
    assert_refused(conn.fetch_one::<u8>(numbers), "more than one row");
}

#[test]
fn rows_end_after_the_servers_error() {
    let mut rows: Vec<_> = connect().query(FAILS_MIDWAY).unwrap().rows::<u8>().collect();
    assert_eq!(rows.pop().unwrap().unwrap_err().server_code, Some(THROWN));
    assert!(!rows.is_empty() && rows.iter().all(Result::is_ok));
}

#[test]
fn a_row_borrows_text_from_its_block() {
    let mut conn = connect();
    let block = conn.query("SELECT 'x' AS a, toLowCardinality('y') AS b").unwrap().next().unwrap().unwrap();
    let row = block.read::<Pair<&str>>().unwrap().next().unwrap().unwrap();
    assert_eq!(row, Pair { a: "x", b: "y" });
    assert_eq!(row.a.as_ptr(), block.column(0).strings().unwrap().bytes.as_ptr());
}

#[test]
fn a_uuids_bytes_are_in_the_order_of_its_text() {
    let (id, text) =
        (0x00112233_4455_6677_8899_aabbccddeeff_u128.to_be_bytes(), "00112233-4455-6677-8899-aabbccddeeff");
    with_table("id Nullable(UUID)", |conn| {
        let mut insert = conn.insert("t", &[]).unwrap();
        let mut builder = Builder::for_header(&insert.header().unwrap()).unwrap();
        builder.push_row(&[Cell::Bytes(&id)]).unwrap();
        insert.write(&builder.finish().unwrap()).unwrap();
        builder.slot(0).child(0).give_values(vec![id]).unwrap();
        insert.write(&builder.finish().unwrap()).unwrap();
        insert.write_row(&(id,)).unwrap();
        insert.finish().unwrap();
        assert_eq!(stored(conn, "t"), [text; 3]);

        let block = conn.query("SELECT id FROM t LIMIT 1").unwrap().next().unwrap().unwrap();
        assert_eq!(block.column(0).child(0).values::<[u8; 16]>().unwrap(), [id]);
        assert_eq!(block.column(0).get::<[u8; 16]>(0).unwrap(), id);
        assert!(block.column(0).child(0).values::<u128>().is_err());
    });
}

#[test]
fn a_day_out_of_range_is_refused_as_a_buffer_too() {
    let mut builder = Builder::new([("day", "Date32")]).unwrap();
    builder.slot(0).set_values(&[i32::MAX]).unwrap();
    assert_refused(builder.finish(), "column 'day'");
    with_table("day Date32", |conn| assert_refused(conn.insert_rows("t", &[(i32::MAX,)]), "column 'day'"));
}

#[test]
fn addresses_and_chosen_types_are_kept() {
    with_table("four IPv4, six IPv6, text String, shape Geometry", |conn| {
        let (four, six) = (Ipv4Addr::new(10, 0, 0, 1), Ipv6Addr::LOCALHOST);
        let rings = [[(0.5, 1.0)]];
        conn.insert_rows("t", &[(four, four, six, Typed("Polygon", rings))]).unwrap();
        assert_eq!(stored(conn, "t"), ["10.0.0.1 ::ffff:10.0.0.1 ::1 [[(0.5,1)]]"]);
        let sql = "SELECT four, six, text, variantType(shape) FROM t";
        let row = conn.fetch_one::<(Ipv4Addr, IpAddr, Ipv6Addr, String)>(sql).unwrap();
        assert_eq!(row, (four, four.into(), six, "Polygon".into()));
    });
}

#[test]
fn a_cell_has_its_text_and_a_type_its_details() {
    let sql = r#"SELECT toDecimal64(1.5, 3), toNullable(toDateTime64(0, 2, 'Asia/Tokyo')), now(), array(1, -2)::Dynamic,
                        NULL::Nullable(Enum8('a' = 5, 'b' = -1)), '{"a":{"b":7}}'::JSON"#;
    let block = connect().query(sql).unwrap().next().unwrap().unwrap();
    let (cell, type_of) =
        (|index| block.column(index).cell(0), |index| block.column(index).data_type().unwrapped());
    assert_eq!(
        [0, 1, 3, 4].map(|index| cell(index).text().unwrap()),
        [Some("1.5"), Some("1970-01-01 09:00:00.00"), Some("[1,-2]"), None]
    );
    assert_eq!(
        (type_of(0).kind(), type_of(0).precision(), type_of(0).scale()),
        (sys::CHN_KIND_DECIMAL, 18, 3)
    );
    assert_eq!((type_of(1).scale(), type_of(1).time_zone().unwrap()), (2, "Asia/Tokyo".into()));
    assert_eq!(
        (type_of(2).time_zone(), block.column(2).time_zone().unwrap()),
        (None, "Europe/Berlin".into())
    );
    assert_eq!(cell(3).value_type().unwrap().child(0).unwrap().kind(), sys::CHN_KIND_INT16);
    assert_eq!(type_of(4).labels().collect::<Vec<_>>(), [("b".into(), -1), ("a".into(), 5)]);
    assert_eq!(cell(5).member("a.b").unwrap().unwrap().get::<u8>().unwrap(), 7);
    assert!(cell(5).member("z").unwrap().is_none());
}

#[test]
fn a_result_has_its_id_progress_totals_and_extremes() {
    let sql = "SELECT number % 2 AS odd, count() FROM numbers(5) GROUP BY odd WITH TOTALS ORDER BY odd SETTINGS extremes = 1";
    let conn = &mut connect();
    let id = format!("rust totals {:?}", std::time::SystemTime::now());
    let (sender, reports) = mpsc::channel();
    let result = conn.query(&Query::new(sql).unwrap().set("query_id", &id).unwrap()).unwrap();
    let mut rows =
        result.on_progress(move |progress| sender.send(progress.read_rows).unwrap()).rows::<(u8, u64)>();
    assert_eq!(rows.by_ref().map(Result::unwrap).collect::<Vec<_>>(), [(0, 3), (1, 2)]);
    let result = rows.result();
    assert_eq!((result.query_id(), reports.try_iter().last()), (id, Some(5)));
    assert_eq!(result.totals().unwrap().column(1).values::<u64>().unwrap(), [5]);
    assert_eq!(result.extremes().unwrap().column(1).values::<u64>().unwrap(), [2, 3]);
}
