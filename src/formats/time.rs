//! Dates as files spell them.

use std::borrow::Cow;

use jiff::Timestamp;
use jiff::civil::{Date, DateTime, Time};
use jiff::fmt::strtime::BrokenDownTime;
use serde::{Deserialize, Serialize};
use strum::{EnumMessage, IntoStaticStr, VariantArray};

/// Which comes first in a date such as 03/04/2024.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, EnumMessage, IntoStaticStr, VariantArray)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "kebab-case")]
pub enum DateOrder {
    Dmy,
    Mdy,
}

const SPELLINGS: [&str; 4] =
    ["%Y-%m-%d %H:%M:%S %z", "%a %b %d %H:%M:%S %z %Y", "%a, %d %b %Y %H:%M:%S %z", "%Y-%m-%d %H:%M:%S %:z"];
const DATES: [&str; 13] = [
    "%Y/%m/%d",
    "%Y-%m-%d",
    "%Y.%m.%d",
    "%d %B %Y",
    "%d %b %Y",
    "%d-%b-%Y",
    "%d-%b-%y",
    "%d %b %y",
    "%B %d, %Y",
    "%b %d, %Y",
    "%B %d %Y",
    "%b %d %Y",
    "%A, %B %d, %Y",
];
const CLOCKS: [&str; 6] = ["%H:%M:%S%.f", "%H:%M", "%I:%M:%S %p", "%I:%M %p", "%I:%M:%S%p", "%I:%M%p"];
/// With their hours from UTC. CST, IST and BST each name zones in several parts of the world, and are left out.
const ZONES: [(&str, i8); 17] = [
    ("UTC", 0),
    ("GMT", 0),
    ("WET", 0),
    ("WEST", 1),
    ("CET", 1),
    ("CEST", 2),
    ("EET", 2),
    ("EEST", 3),
    ("MSK", 3),
    ("JST", 9),
    ("EDT", -4),
    ("EST", -5),
    ("CDT", -5),
    ("MDT", -6),
    ("MST", -7),
    ("PDT", -7),
    ("PST", -8),
];
const MIDNIGHT: &str = "T00:00:00";

impl DateOrder {
    /// The order that some dates prove, by having a day past 12.
    pub fn shown_by<'a>(dates: impl Iterator<Item = &'a str>) -> Option<DateOrder> {
        let mut proofs =
            dates.filter_map(numeric_date).filter_map(|[first, second, _]| match (first > 12, second > 12) {
                (true, false) => Some(DateOrder::Dmy),
                (false, true) => Some(DateOrder::Mdy),
                _ => None,
            });
        proofs.next().filter(|&first| proofs.all(|other| other == first))
    }

    /// Whether `written` is a date that cannot be read without knowing the order.
    pub fn matters_to(written: &str) -> bool {
        numeric_date(written).is_some()
    }
}

/// RFC 3339, in UTC where the spelling has a zone. What is not understood stays as it is.
#[inline]
pub fn standard(written: Cow<str>, order: Option<DateOrder>) -> Cow<str> {
    if written.is_empty() || written.len() == 20 && written.ends_with('Z') {
        return written;
    }
    let text = written.trim();
    let understood = moment(text).map(|moment| moment.to_string()).or_else(|| Some(local(text, order)?.to_string()));
    understood.map_or(written, Cow::Owned)
}

/// Whether [`standard`] understood it.
pub fn is_standard(time: &str) -> bool {
    matches!(time.as_bytes(), [_, _, _, _, b'-', _, _, b'-', _, _, b'T', _, _, b':', _, _, b':', ..])
}

pub fn is_date(written: &str) -> bool {
    let could_be = written.len() <= 50 && written.contains(|sign: char| sign.is_ascii_digit());
    could_be
        && (DateOrder::matters_to(written) && !written.contains(char::is_lowercase)
            || is_standard(&standard(written.into(), None)))
}

/// A time of day alone. A spreadsheet keeps that as a time on the last days of 1899.
pub fn clock(written: &str) -> Option<Time> {
    let clock = written.strip_prefix("1899-12-3").and_then(|rest| rest.get(2..)).unwrap_or(written).trim();
    CLOCKS.iter().find_map(|spelling| Time::strptime(spelling, clock).ok())
}

/// A date with the time of day from another cell, unless it has its own.
#[inline]
pub fn joined<'a>(date: Cow<'a, str>, time_of_day: &str) -> Cow<'a, str> {
    if time_of_day.is_empty() {
        return date;
    }
    // pandas writes a date as a moment at midnight.
    let of_moment = moment(date.trim()).map(|moment| moment.to_string());
    let day = of_moment.as_deref().map_or(date.trim(), |moment| moment.trim_end_matches('Z'));
    let day = day.trim_end_matches(MIDNIGHT).trim_end_matches(" 00:00:00");
    match clock(time_of_day) {
        Some(clock) if !day.contains(':') && is_date(day) && day.parse::<f64>().is_err() => {
            format!("{day} {clock}").into()
        }
        _ => date,
    }
}

pub fn moment(text: &str) -> Option<Timestamp> {
    // A column of numbers with a gap comes out of pandas as floats.
    let text = text.strip_suffix(".0").unwrap_or(text);
    match (text.len(), text.parse::<i64>()) {
        (9 | 10, Ok(seconds)) => Timestamp::from_second(seconds).ok(),
        (12 | 13, Ok(milliseconds)) => Timestamp::from_millisecond(milliseconds).ok(),
        (18 | 19, Ok(nanoseconds)) => Timestamp::from_nanosecond(nanoseconds.into()).ok(),
        (17.., _) => text.parse().ok().or_else(|| {
            let text = with_numeric_zone(text);
            SPELLINGS.iter().find_map(|spelling| BrokenDownTime::parse(spelling, &*text).ok()?.to_timestamp().ok())
        }),
        _ => None,
    }
}

fn with_numeric_zone(text: &str) -> Cow<'_, str> {
    match text.split(' ').find_map(|word| ZONES.iter().find(|zone| zone.0 == word)) {
        Some((name, hours)) => text.replace(name, &format!("{hours:+03}00")).into(),
        None => text.into(),
    }
}

fn local(text: &str, order: Option<DateOrder>) -> Option<DateTime> {
    // With a zone that is not known, the time of the place is the best that there is.
    let is_zone = |word: &str| word.len() >= 3 && word.bytes().all(|byte| byte.is_ascii_uppercase());
    let text = text.rsplit_once(' ').filter(|(_, last)| is_zone(last)).map_or(text, |(time, _)| time);
    if let Ok(iso) = text.parse() {
        return Some(iso);
    }
    // A spreadsheet counts days from the end of 1899; these are the years 1982 to 2064.
    if let Ok(days @ 30_000.0..60_000.0) = text.parse::<f64>() {
        return jiff::civil::date(1899, 12, 30)
            .at(0, 0, 0, 0)
            .checked_add(jiff::SignedDuration::from_secs((days * 86_400.0).round() as i64))
            .ok();
    }
    let clock_start = text.find(':').and_then(|colon| text[..colon].rfind(' ')).unwrap_or(text.len());
    let (day, time_of_day) = (text[..clock_start].trim_end_matches([',', ' ']), text[clock_start..].trim());
    let date = match numeric_date(day) {
        Some([first, second, year]) => {
            // No country writes the month first between dots.
            let order = if day.contains('.') { DateOrder::Dmy } else { order? };
            let (day, month) = if order == DateOrder::Dmy { (first, second) } else { (second, first) };
            Date::new(if year < 100 { year + 2000 } else { year }, month as i8, day as i8).ok()?
        }
        None => {
            DATES.iter().filter_map(|spelling| Date::strptime(spelling, day).ok()).find(|date| date.year() > 1900)?
        }
    };
    if time_of_day.is_empty() { Some(date.into()) } else { clock(time_of_day).map(|time| date.to_datetime(time)) }
}

/// The numbers of a date that is all digits and ends with its year.
fn numeric_date(text: &str) -> Option<[i16; 3]> {
    let mut parts = text.trim().split([' ', ',']).next()?.split(['/', '-', '.']).map(|part| part.parse::<i16>().ok());
    let numbers = [parts.next()??, parts.next()??, parts.next()??];
    (numbers[0] <= 31 && numbers[1] <= 31).then_some(numbers)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn usual_spellings_agree() {
        let zoned = [
            "2024-03-04 09:08:00 -0800",
            "Mon Mar 04 09:08:00 PST 2024",
            "2024-03-04 18:08:00 CET",
            "Mon, 04 Mar 2024 17:08:00 GMT",
            "Mon Mar 04 17:08:00 +0000 2024",
            "2024-03-04T17:08:00.000Z",
            "1709572080",
            "1709572080.0",
        ];
        for written in zoned {
            assert_eq!(standard(written.into(), None), "2024-03-04T17:08:00Z", "{written}");
        }
        for written in [
            "04.03.2024 17:08",
            "3/4/24 5:08 PM",
            "2024/03/04 17:08:00",
            "March 4, 2024 17:08",
            "4 Mar 2024, 17:08",
            "04-Mar-24 5:08PM",
            "2024-03-04 17:08:00 IST",
            "45355.7138888889",
        ] {
            assert_eq!(standard(written.into(), Some(DateOrder::Mdy)), "2024-03-04T17:08:00", "{written}");
        }
    }

    #[test]
    fn day_and_month_are_never_guessed() {
        assert_eq!(standard("03/04/2024".into(), None), "03/04/2024");
        assert_eq!(DateOrder::shown_by(["03/04/2024", "13/04/2024"].into_iter()), Some(DateOrder::Dmy));
        assert_eq!(DateOrder::shown_by(["04/13/2024", "13/04/2024"].into_iter()), None);
    }
}
