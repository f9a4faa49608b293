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

const SPELLINGS: [&str; 6] = [
    "%Y-%m-%d %H:%M:%S %z",
    "%a %b %d %H:%M:%S %z %Y",
    "%a, %d %b %Y %H:%M:%S %z",
    "%Y-%m-%d %H:%M:%S %:z",
    "%a, %d %b %Y %H:%M:%S GMT",
    "%Y-%m-%d %H:%M:%S UTC",
];
const DATES: [&str; 8] =
    ["%Y/%m/%d", "%Y-%m-%d", "%Y.%m.%d", "%d %B %Y", "%d %b %Y", "%d-%b-%Y", "%B %d, %Y", "%b %d, %Y"];
const CLOCKS: [&str; 4] = ["%H:%M:%S%.f", "%H:%M", "%I:%M:%S %p", "%I:%M %p"];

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

pub fn moment(text: &str) -> Option<Timestamp> {
    match (text.len(), text.parse::<i64>()) {
        (9 | 10, Ok(seconds)) => Timestamp::from_second(seconds).ok(),
        (12 | 13, Ok(milliseconds)) => Timestamp::from_millisecond(milliseconds).ok(),
        (18 | 19, Ok(nanoseconds)) => Timestamp::from_nanosecond(nanoseconds.into()).ok(),
        (17.., _) => text.parse().ok().or_else(|| {
            let mut parts = SPELLINGS.iter().find_map(|spelling| BrokenDownTime::parse(spelling, text).ok())?;
            parts.set_offset(parts.offset().or(Some(jiff::tz::Offset::UTC)));
            parts.to_timestamp().ok()
        }),
        _ => None,
    }
}

fn local(text: &str, order: Option<DateOrder>) -> Option<DateTime> {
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
    let (day, clock) = (text[..clock_start].trim_end_matches([',', ' ']), text[clock_start..].trim());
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
    match clock {
        "" => Some(date.into()),
        _ => CLOCKS.iter().find_map(|spelling| Time::strptime(spelling, clock).ok()).map(|time| date.to_datetime(time)),
    }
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
        let zoned =
            ["2024-03-04 09:08:00 -0800", "Mon Mar 04 17:08:00 +0000 2024", "2024-03-04T17:08:00.000Z", "1709572080"];
        for written in zoned {
            assert_eq!(standard(written.into(), None), "2024-03-04T17:08:00Z", "{written}");
        }
        for written in [
            "04.03.2024 17:08",
            "3/4/24 5:08 PM",
            "2024/03/04 17:08:00",
            "March 4, 2024 17:08",
            "4 Mar 2024, 17:08",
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
