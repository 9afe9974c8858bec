use chrono::{
    DateTime, FixedOffset, NaiveDate, NaiveDateTime, NaiveTime, Offset, TimeDelta, TimeZone, Timelike, Utc,
};

use super::times::calendar::{DATES, DATES_AND_INSTANTS, SECONDS_PER_DAY};
use super::times::{INSTANTS, LENGTHS, read_time, write_time};
use crate::read::Moment;
use crate::{CellWriter, Result, ToCell};

fn utc(moment: Moment) -> Option<DateTime<Utc>> {
    DateTime::from_timestamp(moment.seconds, moment.nanoseconds)
}

fn wall_clock(moment: Moment) -> Option<NaiveDateTime> {
    Some(DateTime::from_timestamp(moment.wall_seconds(), moment.nanoseconds)?.naive_utc())
}

read_time!(DateTime<Utc>, INSTANTS, utc);
read_time!(DateTime<FixedOffset>, INSTANTS, |time| Some(
    utc(time)?.with_timezone(&FixedOffset::east_opt(time.utc_offset)?)
));
read_time!(NaiveDateTime, DATES_AND_INSTANTS, wall_clock);
read_time!(NaiveDate, DATES, |date| Some(wall_clock(date)?.date()));
read_time!(NaiveTime, LENGTHS, |time| NaiveTime::from_num_seconds_from_midnight_opt(
    time.second_of_day()?,
    time.nanoseconds
));
read_time!(TimeDelta, LENGTHS, |length| TimeDelta::new(length.seconds, length.nanoseconds));

impl<Zone: TimeZone> ToCell for DateTime<Zone> {
    fn to_cell(&self, writer: &mut CellWriter<'_>) -> Result<()> {
        writer.time(self.timestamp(), self.nanosecond() as i32, Some(self.offset().fix().local_minus_utc()))
    }
}

write_time!(NaiveDateTime, |time, to| to.time(time.and_utc().timestamp(), time.nanosecond() as i32, None));
write_time!(NaiveDate, |date, to| to
    .date(date.and_time(NaiveTime::MIN).and_utc().timestamp() / SECONDS_PER_DAY));
write_time!(NaiveTime, |time, to| to
    .duration(time.num_seconds_from_midnight().into(), time.nanosecond() as i32));
write_time!(TimeDelta, |length, to| to.duration(length.num_seconds(), length.subsec_nanos()));
