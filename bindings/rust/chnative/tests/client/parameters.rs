use std::collections::BTreeMap;
use std::time::{Duration, SystemTime};

use chnative::{Param, Query, ToCell};

use crate::assert_refused;
use crate::database::{stored, with_table};

fn bound(sql: &str, value: impl ToCell) -> Query {
    Query::new(sql).unwrap().bind(value).unwrap()
}

fn named(sql: &str, value: impl ToCell) -> Query {
    Query::new(sql).unwrap().param("p", value).unwrap()
}

#[test]
fn a_value_in_an_insert_gets_its_columns_checks() {
    with_table("small UInt8, price Decimal(9, 2)", |conn| {
        conn.execute(&bound("INSERT INTO t VALUES (1 + 1, ?)", 19.99)).unwrap();
        conn.execute(&bound("INSERT INTO t VALUES (3, $1)", 19.99f32)).unwrap();
        assert_refused(conn.execute(&bound("/* job */ INSERT INTO t (small) VALUES (?)", 300)), "300");
        let second = bound("INSERT INTO t (small) VALUES (?), (?)", 1).bind(300).unwrap();
        assert_refused(conn.execute(&second), "300");
        assert_eq!(stored(conn, "t"), ["2 19.99", "3 19.99"]);
    });
}

#[test]
fn a_placeholder_gets_its_types_checks() {
    with_table("n UInt8", |conn| {
        assert_refused(conn.execute(&named("SELECT {p:UInt8}", 300)), "300");
        assert_refused(conn.execute(&named("SELECT {p:String}", None::<&str>)), "NULL");
        assert_refused(conn.execute(&named("SELECT {p:DateTime64(3)}", 1_714_557_600)), "seconds");
        let as_text = Query::new("SELECT {p:UInt8}").unwrap().param("p", Param::String("300")).unwrap();
        assert_refused(conn.execute(&as_text), "300");

        let millis = "SELECT toUnixTimestamp64Milli({p:DateTime64(3)})";
        assert_eq!(
            conn.fetch_one::<i64>(&named(millis, "2024-06-01T12:00:00.5+02:00")).unwrap(),
            1_717_236_000_500
        );
        let early = SystemTime::UNIX_EPOCH - Duration::from_millis(250);
        assert_eq!(conn.fetch_one::<i64>(&named(millis, early)).unwrap(), -250);
    });
}

#[test]
fn a_marker_stands_wherever_a_literal_does() {
    with_table("id UInt8, n Nullable(UInt8), at DateTime", |conn| {
        let times = [1, 2].map(|day| SystemTime::UNIX_EPOCH + Duration::from_secs(day * 86_400));
        conn.insert_rows("t", &[(1, None, times[0]), (2, Some(5), times[1])]).unwrap();
        let mut ids = |query| conn.fetch_all::<u8>(&query).unwrap();
        assert_eq!(ids(bound("SELECT id FROM t ORDER BY ? DESC", 1)), [2, 1]);
        assert_eq!(ids(bound("SELECT id FROM t WHERE at IN ?", &times[1..])), [2]);
        assert_eq!(ids(bound("SELECT id FROM t WHERE (id, n) IN ?", [(1, None), (2, Some(5))])), [2]);
        assert_eq!(ids(named("SELECT toDecimal64(1, @p)", 2)), [1]);
        assert_eq!(conn.fetch_all::<String>(&bound("SHOW TABLES LIKE ?", "t%")).unwrap(), ["t"]);
    });
}

#[test]
fn markers_are_found_only_outside_comments_and_quotes() {
    with_table("n UInt8", |conn| {
        let text = "') -- ? \\";
        let query = bound("SELECT $$it's ?$$, # it's ?\n ? // isn't ?\n", text);
        assert_eq!(conn.fetch_one::<(String, String)>(&query).unwrap(), ("it's ?".into(), text.into()));
        assert_refused(conn.execute(&bound("SELECT ?", 1).bind(2).unwrap()), "2");
    });
}

#[test]
fn a_setting_takes_a_map() {
    with_table("n UInt8", |conn| {
        conn.insert_rows("t", &[(1,), (2,)]).unwrap();
        let filters = BTreeMap::from([("t", "toString(n) = '2'")]);
        let query = bound("SELECT n FROM t SETTINGS additional_table_filters = ?", filters);
        assert_eq!(conn.fetch_all::<u8>(&query).unwrap(), [2]);
    });
}
