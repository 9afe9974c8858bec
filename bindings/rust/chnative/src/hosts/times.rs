//! The standard library's times, and what those of all crates share.

use std::time::{Duration, SystemTime};

use crate::read::Moment;
use crate::sys::*;
use crate::{CellWriter, Error, Result};

pub(super) const INSTANTS: &[chn_kind] = &[CHN_KIND_DATETIME, CHN_KIND_DATETIME64];
pub(super) const LENGTHS: &[chn_kind] = &[CHN_KIND_TIME, CHN_KIND_TIME64, CHN_KIND_INTERVAL];

#[cfg(any(feature = "chrono", feature = "jiff", feature = "time"))]
pub(super) mod calendar {
    use crate::read::Moment;
    use crate::sys::*;

    pub(in crate::hosts) const DATES: &[chn_kind] = &[CHN_KIND_DATE, CHN_KIND_DATE32];
    pub(in crate::hosts) const DATES_AND_INSTANTS: &[chn_kind] =
        &[CHN_KIND_DATE, CHN_KIND_DATE32, CHN_KIND_DATETIME, CHN_KIND_DATETIME64];
    pub(in crate::hosts) const SECONDS_PER_DAY: i64 = 86_400;

    impl Moment {
        /// What the clock in the column's zone shows, counted as if in UTC.
        pub(in crate::hosts) fn wall_seconds(self) -> i64 {
            if self.utc_offset >= CHN_NO_ZONE {
                self.seconds
            } else {
                self.seconds.saturating_add(self.utc_offset.into())
            }
        }

        /// The seconds of a length that is a time of day.
        pub(in crate::hosts) fn second_of_day(self) -> Option<u32> {
            (0..SECONDS_PER_DAY).contains(&self.seconds).then_some(self.seconds as u32)
        }
    }
}

/// `$convert` makes the type from the [`Moment`] of a cell of these kinds, unless that is out of its range.
macro_rules! read_time {
    ($time:ty, $kinds:expr, $convert:expr) => {
        impl $crate::FromCell<'_> for $time {
            fn check(column: $crate::Column<'_>) -> $crate::Result<()> {
                $crate::read::check_kind::<Self>(column, |kind| $kinds.contains(&kind))
            }

            fn from_cell(cell: $crate::CellRef<'_>) -> $crate::Result<Self> {
                let convert: fn($crate::read::Moment) -> Option<Self> = $convert;
                let value = cell.value_of_kind::<Self>(|kind| $kinds.contains(&kind))?;
                convert(value.moment()?).ok_or_else(|| value.out_of_range::<Self>())
            }
        }

        $crate::row::single_columns!($time);
    };
}

macro_rules! write_time {
    ($time:ty, $put:expr) => {
        impl $crate::ToCell for $time {
            fn to_cell(&self, writer: &mut $crate::CellWriter<'_>) -> $crate::Result<()> {
                let put: fn(&Self, &mut $crate::CellWriter<'_>) -> $crate::Result<()> = $put;
                put(self, writer)
            }
        }
    };
}

#[cfg(any(feature = "chrono", feature = "jiff", feature = "time"))]
pub(super) use {read_time, write_time};

read_time!(SystemTime, INSTANTS, system_time);
write_time!(SystemTime, put_system_time);
read_time!(Duration, LENGTHS, |length| Some(Duration::new(
    length.seconds.try_into().ok()?,
    length.nanoseconds
)));
write_time!(Duration, |length, to| to.duration(whole_seconds(*length)?, length.subsec_nanos() as i32));

fn system_time(moment: Moment) -> Option<SystemTime> {
    let (epoch, seconds) = (SystemTime::UNIX_EPOCH, Duration::from_secs(moment.seconds.unsigned_abs()));
    let whole = if moment.seconds < 0 { epoch.checked_sub(seconds) } else { epoch.checked_add(seconds) };
    whole?.checked_add(Duration::new(0, moment.nanoseconds))
}

fn put_system_time(time: &SystemTime, writer: &mut CellWriter<'_>) -> Result<()> {
    let (sign, distance) = match time.duration_since(SystemTime::UNIX_EPOCH) {
        Ok(after) => (1, after),
        Err(before) => (-1, before.duration()),
    };
    writer.time(i64::from(sign) * whole_seconds(distance)?, sign * distance.subsec_nanos() as i32, Some(0))
}

fn whole_seconds(length: Duration) -> Result<i64> {
    length
        .as_secs()
        .try_into()
        .map_err(|_| Error::value(format_args!("{length:?} is out of range for every type")))
}
