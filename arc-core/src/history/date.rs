//! An author's date, and the bounds that it is compared with.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;
use std::time::SystemTime;

use jiff::civil::DateTime;
use jiff::tz::Offset;
use jiff::{Span, Timestamp, ToSpan};

use super::error::{Error, Result};

/// A moment with the zone in which it was written down. `Display` follows RFC 3339.
#[derive(Debug, Clone, Copy)]
pub(super) struct Date {
    pub time: Timestamp,
    pub offset: Offset,
}

/// One end of a span of time, for [`Log::since`](super::Log::since) and [`Log::until`](super::Log::until).
///
/// Parse it from a day (`2024-03-01`), a month (`2024-03`), a year, a time (`2024-03-01T09:30:00+01:00`),
/// or a distance from now (`2 weeks ago`). All of a day, month or year is inside the bound. Without a zone,
/// each commit is judged in its own.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct DateBound {
    /// The first and the last second that it names.
    seconds: RangeInclusive<i64>,
    /// Whether these are counted on the author's clock, and not in UTC.
    local: bool,
}

impl DateBound {
    pub(super) fn starts_after(&self, date: Date) -> bool {
        *self.seconds.start() > self.seconds_of(date)
    }

    pub(super) fn ends_before(&self, date: Date) -> bool {
        *self.seconds.end() < self.seconds_of(date)
    }

    /// Whether it lies wholly after `other`, in whichever zone a commit was made.
    pub fn is_after(&self, other: &Self) -> bool {
        let slack = if self.local == other.local { 0 } else { 86_400 };
        *self.seconds.start() > other.seconds.end() + slack
    }

    fn seconds_of(&self, date: Date) -> i64 {
        date.time.as_second() + if self.local { date.offset.seconds().into() } else { 0 }
    }

    fn instant(second: i64) -> Self {
        Self { seconds: second..=second, local: false }
    }

    fn civil(given: &str) -> Option<Self> {
        let (completion, length) = match given.len() {
            4 => ("-01-01", 1.year()),
            7 => ("-01", 1.month()),
            ..=10 => ("", 1.day()),
            _ => ("", 1.second()),
        };
        let start: DateTime = format!("{given}{completion}").parse().ok()?;
        let seconds =
            |time: DateTime| time.duration_since(DateTime::constant(1970, 1, 1, 0, 0, 0, 0)).as_secs();
        Some(Self { seconds: seconds(start)..=seconds(start.saturating_add(length)) - 1, local: true })
    }

    fn ago(given: &str) -> Option<Self> {
        let given = if given == "yesterday" { "1 day ago" } else { given };
        // Git users also write 2.weeks.ago.
        let words = if given.ends_with(".ago") { given.replace('.', " ") } else { given.to_owned() };
        let span: Span = Some(words).filter(|words| words.ends_with(" ago"))?.parse().ok()?;
        let then = Offset::UTC.to_datetime(Timestamp::now()).checked_add(span).ok()?;
        Some(Self::instant(Offset::UTC.to_timestamp(then).ok()?.as_second()))
    }
}

impl FromStr for DateBound {
    type Err = Error;

    fn from_str(given: &str) -> Result<Self> {
        let given = given.trim();
        // `git log --date=iso` puts a space before the zone.
        let zoned = given.replace(" +", "+").replace(" -", "-").parse::<Timestamp>().ok();
        let bound = zoned.map(|time| Self::instant(time.as_second()));
        bound
            .or_else(|| Self::civil(given))
            .or_else(|| Self::ago(given))
            .ok_or_else(|| Error::NotADate(given.into()))
    }
}

impl From<SystemTime> for DateBound {
    fn from(time: SystemTime) -> Self {
        let nearest = if time < SystemTime::UNIX_EPOCH { Timestamp::MIN } else { Timestamp::MAX };
        Self::instant(Timestamp::try_from(time).unwrap_or(nearest).as_second())
    }
}

impl fmt::Display for Date {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.offset {
            Offset::UTC => self.time.fmt(f),
            offset => self.time.display_with_offset(offset).fmt(f),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::cmp::Ordering::{Equal, Greater, Less};

    use super::*;

    #[test]
    fn a_bound_without_a_zone_is_in_the_commits_own() {
        // It is 1 April in UTC.
        let date = Date { time: "2020-03-31T23:30:00-07:00".parse().unwrap(), offset: Offset::constant(-7) };
        for (given, expected) in [
            ("2020", Equal),
            ("2020-03", Equal),
            ("2020-03-31", Equal),
            ("2020-03-30", Less),
            ("2020-04-01", Greater),
            ("2020-03-31 23:30", Equal),
            ("2020-03-31T23:30:01", Greater),
            ("2020-04-01T06:30:00Z", Equal),
            ("2020-04-01T06:29:59Z", Less),
            ("2020-03-31 23:30:00 -0700", Equal),
            ("2 weeks ago", Greater),
            ("yesterday", Greater),
            ("500.years.ago", Less),
        ] {
            let bound: DateBound = given.parse().unwrap();
            assert_eq!(bound.starts_after(date).cmp(&bound.ends_before(date)), expected, "{given}");
        }
        for given in ["March", "2020-13", "2020-02-30", "01/03/2020", "2 weeks", "ééé"] {
            assert!(given.parse::<DateBound>().is_err(), "{given}");
        }
    }
}
