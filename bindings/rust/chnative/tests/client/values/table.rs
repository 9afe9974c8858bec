//! tests/data/values.jsonl, as rows and as parameters.

use std::time::{Duration, SystemTime};

use chnative::{Connection, Query, Result, ToCell, sys};
use chrono::{DateTime, Datelike, FixedOffset, NaiveDate, NaiveDateTime, TimeDelta, Timelike};
use jiff::tz::{Offset, TimeZone};
use rust_decimal::Decimal;

use super::any::Any;
use super::shared_file;
use crate::database::{Database, TRANSPORTS, create};

#[derive(chnative::Row, Debug)]
struct Case {
    r#type: String,
    value: String,
    zone: String,
    stored: Option<String>,
}

type Way = fn(&mut Connection, &Case, &Any) -> Result<()>;

const WAYS: [Way; 3] = [
    |conn, _, value| conn.insert_rows("t", &[(value,)]),
    |conn, _, value| conn.execute(&Query::new("INSERT INTO t VALUES (?)")?.bind(value)?),
    |conn, case, value| {
        conn.execute(&Query::new(format!("INSERT INTO t SELECT {{x:{}}}", case.r#type))?.param("x", value)?)
    },
];

/// The value as each Rust type that stands for it. The server takes the JSON apart.
fn forms(conn: &mut Connection, json: &str) -> Vec<Any> {
    let sql = "SELECT JSONExtractString($1, 1), JSONExtractString($1, 2), JSONExtractBool($1, 2), JSONExtractArrayRaw($1, 2)";
    let (kind, text, truth, items): (String, String, bool, Vec<String>) =
        conn.fetch_one(&Query::new(sql).unwrap().bind(json).unwrap()).unwrap();
    let items: Vec<Any> = items.iter().map(|item| forms(conn, item).remove(0)).collect();
    let digits = Any::digits(text.clone());
    vec![match kind.as_str() {
        "time" => return times(&text),
        "date" => return dates(text.parse().unwrap()),
        "duration" => return durations(text.parse().unwrap()),
        "null" => Any::new(None::<u8>),
        "bool" => Any::new(truth),
        "int" => Any::parsed::<i64>(&text)
            .or(Any::parsed::<u64>(&text))
            .or(Any::parsed::<i128>(&text))
            .unwrap_or(digits),
        "float" => Any::parsed::<f64>(&text).unwrap(),
        "decimal" => Decimal::from_str_exact(&text).map_or(digits, Any::new),
        "text" => Any::new(text),
        "bytes" => Any::new(
            (0..text.len())
                .step_by(2)
                .map(|at| u8::from_str_radix(&text[at..][..2], 16).unwrap())
                .collect::<Vec<_>>(),
        ),
        "uuid" => Any::parsed::<uuid::Uuid>(&text).unwrap(),
        "list" => Any::new(items),
        "tuple" => match &items[..] {
            [only] => Any::new((only.clone(),)),
            [first, second] => Any::new((first.clone(), second.clone())),
            _ => Any::with(move |writer| {
                writer.tuple(|writer| items.iter().try_for_each(|item| item.to_cell(writer)))
            }),
        },
        "map" => Any::with(move |writer| {
            writer.map(|writer| items.iter().try_for_each(|item| item.to_cell(writer)))
        }),
        other => panic!("no value is of the kind {other}"),
    }]
}

fn time_date(date: NaiveDate) -> time::Date {
    time::Date::from_ordinal_date(date.year(), date.ordinal() as u16).unwrap()
}

fn dates(date: NaiveDate) -> Vec<Any> {
    vec![
        Any::new(date),
        Any::parsed::<jiff::civil::Date>(&date.to_string()).unwrap(),
        Any::new(time_date(date)),
    ]
}

fn times(text: &str) -> Vec<Any> {
    let primitive = |time: NaiveDateTime| {
        time_date(time.date()).midnight()
            + Duration::new(time.num_seconds_from_midnight().into(), time.nanosecond())
    };
    let Ok(time) = text.parse::<DateTime<FixedOffset>>() else {
        let time: NaiveDateTime = text.parse().unwrap();
        return vec![
            Any::new(time),
            Any::parsed::<jiff::civil::DateTime>(text).unwrap(),
            Any::new(primitive(time)),
        ];
    };
    let (instant, offset) = (text.parse::<jiff::Timestamp>().unwrap(), time.offset().local_minus_utc());
    let mut forms = vec![
        Any::new(time),
        Any::new(jiff::ZonedDateTime::new(instant, TimeZone::fixed(Offset::from_seconds(offset).unwrap()))),
        Any::new(
            primitive(time.naive_local()).assume_offset(time::UtcOffset::from_whole_seconds(offset).unwrap()),
        ),
    ];
    if offset == 0 {
        let (after, before) = (
            instant.as_duration().max(jiff::SignedDuration::ZERO),
            instant.as_duration().min(jiff::SignedDuration::ZERO),
        );
        forms.extend([
            Any::new(instant),
            Any::new(SystemTime::UNIX_EPOCH + after.unsigned_abs() - before.unsigned_abs()),
        ]);
    }
    forms
}

fn durations(nanoseconds: i64) -> Vec<Any> {
    let mut forms = vec![
        Any::new(TimeDelta::nanoseconds(nanoseconds)),
        Any::new(jiff::SignedDuration::from_nanos(nanoseconds)),
        Any::new(time::Duration::nanoseconds(nanoseconds)),
    ];
    forms.extend(nanoseconds.try_into().map(Duration::from_nanos).map(Any::new));
    forms
}

fn cases(conn: &mut Connection) -> Vec<Case> {
    let sql = "SELECT * FROM format(JSONEachRow, 'type String, value String, zone String, stored Nullable(String)', ?)";
    let table = shared_file("values.jsonl");
    let cases = conn.fetch_all(&Query::new(sql).unwrap().bind(&table).unwrap()).unwrap();
    assert_eq!(cases.len(), table.lines().count());
    cases
}

#[test]
fn each_value_is_stored_or_refused() {
    let database = Database::new();
    let cases = cases(&mut database.connect(TRANSPORTS[0]));
    for cases in cases.chunk_by(|one, next| one.zone == next.zone) {
        let mut conns = TRANSPORTS.map(|transport| {
            let options = database.options(transport);
            let options = match cases[0].zone.as_str() {
                "" => options,
                zone => options.set("setting.session_timezone", zone).unwrap(),
            };
            Connection::connect_with(&options).unwrap()
        });
        cases.iter().for_each(|case| check(case, &mut conns));
    }
}

fn check(case: &Case, conns: &mut [Connection; 2]) {
    create(&mut conns[0], "t", &format!("c {}", case.r#type));
    let forms = forms(&mut conns[0], &case.value);
    // A further type needs only one way, since all ways write it alike.
    let tries: Vec<(Way, &Any)> = WAYS
        .iter()
        .map(|&way| (way, &forms[0]))
        .chain(forms[1..].iter().map(|form| (WAYS[0], form)))
        .collect();
    for conn in conns.iter_mut() {
        for (index, (way, form)) in tries.iter().enumerate() {
            let outcome = way(conn, case, form);
            let expected = if case.stored.is_some() { Ok(()) } else { Err(sys::CHN_ERR_VALUE) };
            assert_eq!(
                outcome.clone().map_err(|error| error.status),
                expected,
                "{case:?}, try {index}: {outcome:?}"
            );
        }
    }
    let Some(stored) = &case.stored else { return };
    for conn in conns {
        let texts: Vec<(String, Option<String>)> =
            conn.fetch_all("SELECT formatRowNoNewline('TabSeparatedRaw', c), c FROM t").unwrap();
        let read = Some(stored.clone()).filter(|text| text != "\\N");
        assert_eq!(texts, vec![(stored.clone(), read); 2 * tries.len()], "{case:?}");
    }
}
