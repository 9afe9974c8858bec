use std::thread;
use std::time::Duration;

use chnative::{Connection, Inserter, Limits};

use crate::assert_refused;
use crate::database::{Database, TRANSPORTS, create, stored};

/// The test gets a second connection, to look at the table `t` meanwhile.
fn with_inserter(limits: Limits, test: impl Fn(Inserter<'_>, &mut Connection)) {
    let database = Database::new();
    for transport in TRANSPORTS {
        let (mut writer, mut reader) = (database.connect(transport), database.connect(transport));
        create(&mut reader, "t", "n UInt8, text String");
        test(writer.inserter("t", &[], limits).unwrap(), &mut reader);
    }
}

#[test]
fn it_flushes_by_rows() {
    with_inserter(Limits::default().rows(2), |mut inserter, reader| {
        inserter.write(&(1, "a")).unwrap();
        assert_refused(inserter.write(&(300, "b")), "column 'n'");
        assert!(stored(reader, "t").is_empty());
        inserter.write(&(2, "c")).unwrap();
        inserter.write(&(3, "d")).unwrap();
        assert_eq!(stored(reader, "t"), ["1 a", "2 c"]);
        inserter.finish().unwrap();
        assert_eq!(stored(reader, "t"), ["1 a", "2 c", "3 d"]);
    });
}

#[test]
fn it_flushes_by_bytes() {
    with_inserter(Limits::default().bytes(2500), |mut inserter, reader| {
        (0..4u8).for_each(|n| inserter.write(&(n, "x".repeat(1000))).unwrap());
        assert_eq!((stored(reader, "t").len(), inserter.pending_rows()), (3, 1));
    });
}

#[test]
fn it_flushes_by_age() {
    with_inserter(Limits::default().age(Duration::from_millis(100)), |mut inserter, reader| {
        assert_eq!(inserter.time_left(), None);
        inserter.write(&(1, "a")).unwrap();
        thread::sleep(inserter.time_left().unwrap());
        inserter.write(&(2, "b")).unwrap();
        assert_eq!((stored(reader, "t").len(), inserter.time_left()), (2, None));
    });
}

#[test]
fn with_no_limits_its_memory_is_still_bounded() {
    with_inserter(Limits::default(), |mut inserter, _| {
        let text = "x".repeat(1 << 20);
        let is_flushed = (0..200u8).any(|n| {
            inserter.write(&(n, &text)).unwrap();
            inserter.pending_rows() == 0
        });
        assert!(is_flushed);
    });
}

#[test]
fn the_rows_of_a_failed_flush_stay() {
    with_inserter(Limits::default(), |mut inserter, reader| {
        inserter.write(&(1, "a")).unwrap();
        reader.execute("DROP TABLE t").unwrap();
        assert!(inserter.flush().unwrap_err().server_code.is_some());
        create(reader, "t", "n UInt16, text String");
        inserter.write(&(2, "b")).unwrap();
        inserter.finish().unwrap();
        assert_eq!(stored(reader, "t"), ["1 a", "2 b"]);
    });
}
