//! Shares over time.

use std::collections::BTreeMap;

use jiff::civil::DateTime;
use jiff::{Span, ToSpan};

use crate::numbers::add_up;

/// The finest unit that gives no more periods than this is used.
const MOST_PERIODS: usize = 60;

pub struct Timeline {
    pub unit: &'static str,
    /// From the first post's to the last one's, with any empty ones between.
    pub periods: Vec<Period>,
    /// Posts with no time, or one that was not understood.
    pub undated: usize,
}

pub struct Period {
    pub start: DateTime,
    pub posts: usize,
    /// Of each class among the relevant posts; empty if there are none.
    pub shares: Vec<f64>,
}

/// Sums the classes' chances for each hour.
#[derive(Default)]
pub struct Clock {
    hours: BTreeMap<DateTime, Vec<f64>>,
    undated: usize,
}

impl Clock {
    /// Returns the time, if it is understood.
    pub fn add(&mut self, time: &str, chances: &[f64]) -> Option<DateTime> {
        let time =
            time.trim_end_matches('Z').parse::<DateTime>().ok().filter(|time| (1970..2200).contains(&time.year()));
        match time {
            Some(time) => add_up(self.hours.entry(time.date().at(time.hour(), 0, 0, 0)).or_default(), chances),
            None => self.undated += 1,
        }
        time
    }

    pub fn timeline(self) -> Option<Timeline> {
        let (first, last) = (*self.hours.keys().next()?, *self.hours.keys().next_back()?);
        let day = first.start_of_day();
        let monday = day - i64::from(day.weekday().to_monday_zero_offset()).days();
        let units: [(_, _, Span); 5] = [
            ("hour", first, 1.hour()),
            ("day", day, 1.day()),
            ("week", monday, 1.week()),
            ("month", day.first_of_month(), 1.month()),
            ("year", day.first_of_year(), 1.year()),
        ];
        let starts = |start: DateTime, step| start.series(step).take_while(move |start| *start <= last);
        let fits = |&(_, start, step): &(_, _, _)| starts(start, step).nth(MOST_PERIODS).is_none();
        let (unit, start, step) = units.into_iter().find(fits).unwrap_or(units[4]);
        let period = |start: DateTime| {
            let mut sums = Vec::new();
            self.hours.range(start..start + step).for_each(|(_, chances)| add_up(&mut sums, chances));
            let posts = sums.iter().sum::<f64>().round() as usize;
            sums.pop();
            let relevant: f64 = sums.iter().sum();
            Period { start, posts, shares: sums.iter().filter(|_| relevant > 0.0).map(|sum| sum / relevant).collect() }
        };
        (first < last).then(|| Timeline {
            unit,
            periods: starts(start, step).map(period).collect(),
            undated: self.undated,
        })
    }
}

impl Timeline {
    pub fn name(&self, period: &Period) -> String {
        let spelling = match self.unit {
            "hour" => "%-d %b %H:%M",
            "month" => "%b %Y",
            "year" => "%Y",
            _ => "%-d %b %Y",
        };
        period.start.strftime(spelling).to_string()
    }
}
