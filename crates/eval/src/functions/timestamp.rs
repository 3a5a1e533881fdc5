//! RFC 3339 timestamps.

use std::fmt;
use std::str::FromStr;

use time::{Date, OffsetDateTime, Time, UtcOffset};

use super::scan::{take, take_while};

/// A moment, in the zone that it was written in.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Timestamp(pub(super) OffsetDateTime);

impl Timestamp {
    /// Reads `2006-01-02T15:04:05.999+07:00`, with an optional fraction and `Z` for UTC.
    pub(super) fn parse(mut text: &str) -> Option<Self> {
        let rest = &mut text;
        let year = digits(rest, "", 4)?;
        let month: u8 = digits(rest, "-", 2)?;
        let date = Date::from_calendar_date(year, month.try_into().ok()?, digits(rest, "-", 2)?);
        let (hour, minute, second) = (
            digits(rest, "T", 2)?,
            digits(rest, ":", 2)?,
            digits(rest, ":", 2)?,
        );
        let fraction = if take(rest, '.') {
            take_while(rest, |digit| digit.is_ascii_digit())
        } else {
            "0"
        };
        let nanoseconds = format!("{fraction:0<9.9}")
            .parse()
            .ok()
            .filter(|_| !fraction.is_empty())?;
        let time = Time::from_hms_nano(hour, minute, second, nanoseconds);
        let offset = if take(rest, 'Z') {
            UtcOffset::UTC
        } else {
            let sign = if rest.starts_with('-') { "-" } else { "+" };
            let offset = UtcOffset::from_hms(digits(rest, sign, 2)?, digits(rest, ":", 2)?, 0).ok();
            let offset = offset.filter(|offset| offset.whole_hours() < 24)?;
            if sign == "-" { -offset } else { offset }
        };
        let moment = OffsetDateTime::new_in_offset(date.ok()?, time.ok()?, offset);
        rest.is_empty().then_some(Self(moment))
    }

    /// Formats the UTC offset as `+07:00`, with `separator` in place of the colon. If the offset is
    /// zero and `utc` is given, returns that name instead.
    pub(super) fn zone(self, separator: &str, utc: Option<&str>) -> String {
        let offset = self.0.offset();
        let sign = if offset.is_negative() { '-' } else { '+' };
        let (hours, minutes) = (offset.whole_hours().abs(), offset.minutes_past_hour().abs());
        let name = utc.filter(|_| offset.is_utc());
        name.map_or_else(
            || format!("{sign}{hours:02}{separator}{minutes:02}"),
            String::from,
        )
    }
}

/// Reads `lead`, then a number of exactly `count` digits.
fn digits<T: FromStr>(rest: &mut &str, lead: &str, count: usize) -> Option<T> {
    *rest = rest.strip_prefix(lead)?;
    Some(take_while(rest, |digit| digit.is_ascii_digit()))
        .filter(|digits| digits.len() == count)?
        .parse()
        .ok()
}

/// RFC 3339, without fractions of a second.
impl fmt::Display for Timestamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (hour, minute, second) = self.0.to_hms();
        let zone = self.zone(":", Some("Z"));
        write!(
            f,
            "{}T{hour:02}:{minute:02}:{second:02}{zone}",
            self.0.date()
        )
    }
}
