//! A document's date.

use std::fmt;

use jiff::Timestamp;
use jiff::civil::{self, Time};
use jiff::fmt::strtime;
use jiff::tz::Offset;

/// When a document is from. It displays as `2025-01-31`, and is ordered by the time of day too.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Date(i64);

impl Date {
    /// Microseconds since 1970. A date that is written in a document is taken to be in UTC.
    pub fn unix_micros(self) -> i64 {
        self.0
    }

    pub(super) fn now() -> Self {
        Self(Timestamp::now().as_microsecond())
    }

    pub(super) fn from_unix((seconds, nanoseconds): (i64, i64)) -> Self {
        Self(seconds.saturating_mul(1_000_000).saturating_add(nanoseconds / 1000))
    }

    /// A date that starts with its year, with or without a time, or one that can be read in one way only.
    /// `01/02/2024` is none, since it has two readings.
    pub(super) fn parse(text: &str) -> Option<Self> {
        let text = text.trim().trim_start_matches('[');
        if let Some((day, rest)) = year_first(text) {
            let rest = rest.trim_start_matches(['T', 't', ' ']);
            let clock = rest.split(|c: char| !c.is_ascii_digit() && c != ':').next().unwrap_or_default();
            return Self::at(day, clock.parse().unwrap_or_default());
        }
        let is_weekday = |word: &&str| ["%a", "%A"].iter().any(|format| strtime::parse(format, word).is_ok());
        let words =
            text.split([' ', ',', '-', '/', '.']).filter(|word| !word.is_empty()).skip_while(is_weekday);
        let words = words.take(3).map(without_ordinal).collect::<Vec<_>>().join(" ");
        let formats = ["%B %d %Y", "%b %d %Y", "%d %B %Y", "%d %b %Y", "%d %m %Y", "%m %d %Y"];
        let mut readings = formats.iter().filter_map(|format| civil::Date::strptime(format, &words).ok());
        let day = readings.next().filter(|day| day.year() >= 1000 && readings.all(|other| other == *day))?;
        Self::at(day, Time::midnight())
    }

    /// The last date in a path, such as `2025-01-31`, `2025/01/31` or `20250131`.
    pub(super) fn in_path(path: &str) -> Option<Self> {
        let bytes = path.as_bytes();
        let starts_number =
            |&at: &usize| matches!(bytes[at], b'1' | b'2') && (at == 0 || !bytes[at - 1].is_ascii_digit());
        let plausible = |(day, _): &(civil::Date, &str)| (1900..2200).contains(&day.year());
        let (day, _) = (0..bytes.len())
            .rev()
            .filter(starts_number)
            .filter_map(|at| year_first(&path[at..]))
            .find(plausible)?;
        Self::at(day, Time::midnight())
    }

    fn at(day: civil::Date, time: Time) -> Option<Self> {
        Offset::UTC.to_timestamp(day.to_datetime(time)).ok().map(|instant| Self(instant.as_microsecond()))
    }
}

/// `9`, of `9th`.
fn without_ordinal(word: &str) -> &str {
    let number = ["st", "nd", "rd", "th"].iter().find_map(|ending| word.strip_suffix(ending));
    number.filter(|number| number.parse::<u8>().is_ok()).unwrap_or(word)
}

/// The date that starts a text, and what follows it.
fn year_first(text: &str) -> Option<(civil::Date, &str)> {
    fn number(text: &str) -> (&str, &str) {
        text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
    }
    let (year, month, day, rest) = match number(text) {
        // With hours and minutes, and perhaps seconds.
        (digits, rest) if matches!(digits.len(), 8 | 12 | 14) => {
            (&digits[..4], &digits[4..6], &digits[6..8], rest)
        }
        (year, rest) if year.len() == 4 => {
            let separators = ['-', '/', '.', '_'];
            let (month, rest) = number(rest.strip_prefix(separators)?);
            let (day, rest) = number(rest.strip_prefix(separators)?);
            (year, month, day, rest)
        }
        _ => return None,
    };
    let day = civil::Date::new(
        year.parse().ok()?,
        month.parse().ok()?,
        day.parse().ok().filter(|_| day.len() <= 2)?,
    );
    Some((day.ok()?, rest))
}

impl fmt::Display for Date {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Offset::UTC.to_datetime(Timestamp::from_microsecond(self.0).unwrap_or_default()).date().fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dates_are_read_as_people_write_them() {
        for written in
            ["2025-03-09", "2025/3/9", "2025-03-09T23:30:00-05:00", "20250309", "March 9, 2025", "9 Mar 2025"]
        {
            assert_eq!(Date::parse(written).unwrap().to_string(), "2025-03-09", "{written}");
        }
        for written in ["August 25th, 2025", "Mon, 25 Aug 2025 10:00:00 GMT", "25.08.2025", "8/25/2025"] {
            assert_eq!(Date::parse(written).unwrap().to_string(), "2025-08-25", "{written}");
        }
        assert!(Date::parse("2025-03-09 10:00") > Date::parse("2025-03-09 09:59:30"));
        for written in ["03/09/2025", "2025-02-30", "soon", "9 Mar 25", ""] {
            assert_eq!(Date::parse(written), None, "{written}");
        }
    }

    #[test]
    fn the_last_date_in_a_path_counts() {
        for path in
            ["2024-01-01/call 2025-03-09.md", "2025/03/09/index.md", "202503091530 idea.md", "é2025_03_09.md"]
        {
            assert_eq!(Date::in_path(path).unwrap().to_string(), "2025-03-09", "{path}");
        }
        for path in ["text/2094-nll.md", "v1.10.12.md", "12025-03-09.md", "2025-03-091.md"] {
            assert_eq!(Date::in_path(path), None, "{path}");
        }
    }
}
