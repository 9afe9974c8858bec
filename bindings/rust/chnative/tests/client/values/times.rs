//! Each crate's types are read from the cells that they stand for, and from no others.

use std::fmt::Display;
use std::time::{Duration, SystemTime};

use chnative::{Connection, OwnedRow};
use rust_decimal::Decimal;

use crate::database::with_table;
use crate::{assert_refused, connect};

fn shown<T: OwnedRow + Display>(conn: &mut Connection, value: &str) -> String {
    conn.fetch_one::<T>(&format!("SELECT {value}")).unwrap().to_string()
}

#[test]
fn an_instant_has_its_columns_offset() {
    with_table("n UInt8", |conn| {
        let early = "toDateTime64('1970-01-01 05:29:59.75', 2, 'Fixed/UTC+05:30:00')";
        assert_eq!(shown::<chrono::DateTime<chrono::Utc>>(conn, early), "1969-12-31 23:59:59.750 UTC");
        assert_eq!(
            shown::<chrono::DateTime<chrono::FixedOffset>>(conn, early),
            "1970-01-01 05:29:59.750 +05:30"
        );
        assert_eq!(shown::<time::OffsetDateTime>(conn, early), "1970-01-01 5:29:59.75 +05:30:00");
        assert_eq!(shown::<jiff::Timestamp>(conn, early), "1969-12-31T23:59:59.75Z");
        assert_eq!(shown::<jiff::ZonedDateTime>(conn, early), "1970-01-01T05:29:59.75+05:30[+05:30]");
        let system: SystemTime = conn.fetch_one(&format!("SELECT {early}")).unwrap();
        assert_eq!(system + Duration::from_millis(250), SystemTime::UNIX_EPOCH);

        let in_session = "toDateTime(1717243200)";
        assert_eq!(shown::<chrono::DateTime<chrono::Utc>>(conn, in_session), "2024-06-01 12:00:00 UTC");
        assert_eq!(shown::<chrono::NaiveDateTime>(conn, in_session), "2024-06-01 14:00:00");
        assert_eq!(shown::<time::PrimitiveDateTime>(conn, in_session), "2024-06-01 14:00:00.0");
        assert_eq!(shown::<jiff::civil::DateTime>(conn, in_session), "2024-06-01T14:00:00");
    });
}

#[test]
fn dates_and_lengths_are_read() {
    let conn = &mut connect();
    let (date, clock, negative) =
        ("toDate32('1900-01-02')", "'01:02:03.5'::Time64(1)", "'-00:00:01.5'::Time64(1)");
    assert_eq!(shown::<chrono::NaiveDate>(conn, date), "1900-01-02");
    assert_eq!(shown::<time::Date>(conn, date), "1900-01-02");
    assert_eq!(shown::<jiff::civil::Date>(conn, date), "1900-01-02");
    assert_eq!(shown::<chrono::NaiveTime>(conn, clock), "01:02:03.500");
    assert_eq!(shown::<time::Time>(conn, clock), "1:02:03.5");
    assert_eq!(shown::<jiff::civil::Time>(conn, clock), "01:02:03.5");
    let lengths = format!("SELECT materialize({negative}) AS a, a AS b, a AS c, toIntervalMinute(2)");
    let (a, b, c, d): (chrono::TimeDelta, time::Duration, jiff::SignedDuration, Duration) =
        conn.fetch_one(&lengths).unwrap();
    assert_eq!(
        (a.num_milliseconds(), b.whole_milliseconds(), c.as_millis(), d.as_secs()),
        (-1500, -1500, -1500, 120)
    );

    assert_refused(conn.fetch_one::<Duration>(&format!("SELECT {negative}")), "does not fit");
    assert_refused(conn.fetch_one::<chrono::NaiveTime>("SELECT '24:00:00'::Time"), "does not fit");
    assert_refused(conn.fetch_one::<SystemTime>(&format!("SELECT {date}")), "Date32 cannot be read");
    assert_refused(conn.fetch_one::<chrono::NaiveDate>("SELECT now()"), "DateTime cannot be read");
}

#[test]
fn the_clocks_own_time_is_floored() {
    with_table("seconds DateTime, millis DateTime64(3)", |conn| {
        let now = SystemTime::now();
        conn.insert_rows("t", &[(now, now)]).unwrap();
        let since = now.duration_since(SystemTime::UNIX_EPOCH).unwrap();
        assert_eq!(
            conn.fetch_one::<(u64, u128)>("SELECT * FROM t").unwrap(),
            (since.as_secs(), since.as_millis())
        );
    });
}

#[test]
fn a_decimal_is_exact_or_refused() {
    let conn = &mut connect();
    assert_eq!(shown::<Decimal>(conn, "toDecimal32('-19.9', 2)"), "-19.90");
    assert_eq!(shown::<Decimal>(conn, "toDecimal256('1.5', 60)"), "1.5");
    assert_refused(conn.fetch_one::<Decimal>("SELECT toDecimal256('1e-40', 60)"), "does not fit");
}
