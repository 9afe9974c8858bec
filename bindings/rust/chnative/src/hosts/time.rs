use time::{Date, Duration, OffsetDateTime, PrimitiveDateTime, Time, UtcOffset};

use super::times::calendar::{DATES, DATES_AND_INSTANTS, SECONDS_PER_DAY};
use super::times::{INSTANTS, LENGTHS, read_time, write_time};
use crate::read::Moment;
use crate::{CellWriter, Result};

fn wall_clock(moment: Moment) -> Option<PrimitiveDateTime> {
    let utc = OffsetDateTime::from_unix_timestamp(moment.wall_seconds()).ok()?;
    PrimitiveDateTime::new(utc.date(), utc.time()).replace_nanosecond(moment.nanoseconds).ok()
}

fn put_instant(time: &OffsetDateTime, writer: &mut CellWriter<'_>) -> Result<()> {
    writer.time(time.unix_timestamp(), time.nanosecond() as i32, Some(time.offset().whole_seconds()))
}

read_time!(OffsetDateTime, INSTANTS, |time| Some(
    wall_clock(time)?.assume_offset(UtcOffset::from_whole_seconds(time.utc_offset).ok()?)
));
read_time!(PrimitiveDateTime, DATES_AND_INSTANTS, wall_clock);
read_time!(Date, DATES, |date| Some(wall_clock(date)?.date()));
read_time!(Time, LENGTHS, |time| Some(
    Time::MIDNIGHT + Duration::new(time.second_of_day()?.into(), time.nanoseconds as i32)
));
read_time!(Duration, LENGTHS, |length| Some(Duration::new(length.seconds, length.nanoseconds as i32)));

write_time!(OffsetDateTime, put_instant);
write_time!(PrimitiveDateTime, |time, to| to.time(
    time.assume_utc().unix_timestamp(),
    time.nanosecond() as i32,
    None
));
write_time!(Date, |date, to| to.date(date.midnight().assume_utc().unix_timestamp() / SECONDS_PER_DAY));
write_time!(Time, |time, to| (*time - Time::MIDNIGHT).to_cell(to));
write_time!(Duration, |length, to| to.duration(length.whole_seconds(), length.subsec_nanoseconds()));
