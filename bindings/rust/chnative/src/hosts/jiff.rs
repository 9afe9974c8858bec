use jiff::civil::{Date, DateTime, Time};
use jiff::tz::{Offset, TimeZone};
use jiff::{SignedDuration, Timestamp, ZonedDateTime};

use super::times::calendar::{DATES, DATES_AND_INSTANTS, SECONDS_PER_DAY};
use super::times::{INSTANTS, LENGTHS, read_time, write_time};
use crate::read::{Moment, check_kind};
use crate::row::single_columns;
use crate::{CellRef, CellWriter, Column, FromCell, Result};

const EPOCH: DateTime = jiff::civil::datetime(1970, 1, 1, 0, 0, 0, 0);

fn timestamp(moment: Moment) -> Option<Timestamp> {
    Timestamp::new(moment.seconds, moment.nanoseconds as i32).ok()
}

fn length(moment: Moment) -> SignedDuration {
    SignedDuration::new(moment.seconds, moment.nanoseconds as i32)
}

fn wall_clock(moment: Moment) -> Option<DateTime> {
    EPOCH.checked_add(length(Moment { seconds: moment.wall_seconds(), ..moment })).ok()
}

fn put_time(since_epoch: SignedDuration, utc_offset: Option<i32>, writer: &mut CellWriter<'_>) -> Result<()> {
    writer.time(since_epoch.as_secs(), since_epoch.subsec_nanos(), utc_offset)
}

read_time!(Timestamp, INSTANTS, timestamp);
read_time!(DateTime, DATES_AND_INSTANTS, wall_clock);
read_time!(Date, DATES, |date| Some(wall_clock(date)?.date()));
read_time!(Time, LENGTHS, |time| Time::midnight()
    .checked_add(time.second_of_day().map(|_| length(time))?)
    .ok());
read_time!(SignedDuration, LENGTHS, |moment| Some(length(moment)));

/// In the column's zone, or at its offset if jiff's database lacks that zone.
impl FromCell<'_> for ZonedDateTime {
    fn check(column: Column<'_>) -> Result<()> {
        check_kind::<Self>(column, |kind| INSTANTS.contains(&kind))
    }

    fn from_cell(cell: CellRef<'_>) -> Result<Self> {
        let value = cell.value_of_kind::<Self>(|kind| INSTANTS.contains(&kind))?;
        let moment = value.moment()?;
        let zone = value.column.time_zone().and_then(|name| TimeZone::get(&name).ok());
        let zone = zone.or_else(|| Offset::from_seconds(moment.utc_offset).ok().map(TimeZone::fixed));
        timestamp(moment)
            .zip(zone)
            .map(|(time, zone)| Self::new(time, zone))
            .ok_or_else(|| value.out_of_range::<Self>())
    }
}

single_columns!(ZonedDateTime);

write_time!(Timestamp, |time, to| put_time(time.as_duration(), Some(0), to));
write_time!(ZonedDateTime, |time, to| put_time(
    time.timestamp().as_duration(),
    Some(time.offset().seconds()),
    to
));
write_time!(DateTime, |time, to| put_time(time.duration_since(EPOCH), None, to));
write_time!(Date, |date, to| to.date(date.duration_since(EPOCH.date()).as_secs() / SECONDS_PER_DAY));
write_time!(Time, |time, to| time.duration_since(Time::midnight()).to_cell(to));
write_time!(SignedDuration, |length, to| to.duration(length.as_secs(), length.subsec_nanos()));
