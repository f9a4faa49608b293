//! Shares over time.

use std::collections::BTreeMap;

use jiff::civil::DateTime;
use jiff::{Span, ToSpan};

use super::figures::{Estimator, Figures};
use crate::measure::group::Group;

/// The finest unit that gives no more periods than this is used.
const MOST_PERIODS: usize = 60;

pub struct Timeline {
    pub unit: &'static str,
    /// From the first post's to the last one's, with any empty ones between.
    pub periods: Vec<Period>,
}

pub struct Period {
    pub start: DateTime,
    pub figures: Figures,
}

/// Sums the posts of each hour.
#[derive(Default)]
pub(super) struct Clock {
    hours: BTreeMap<DateTime, Group>,
}

impl Clock {
    pub fn add(&mut self, time: Option<DateTime>, post: &Group) {
        if let Some(time) = time {
            self.hours.entry(time.date().at(time.hour(), 0, 0, 0)).or_default().add(post);
        }
    }

    /// The first hour with a post, and the last.
    pub fn span(&self) -> Option<(DateTime, DateTime)> {
        Some((*self.hours.keys().next()?, *self.hours.keys().next_back()?))
    }

    pub fn timeline(&self, estimator: &Estimator) -> Option<Timeline> {
        let (first, last) = self.span()?;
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
        let has_clock_times = self.hours.keys().any(|hour| hour.hour() > 0);
        let fits = |&(unit, start, step): &(_, _, _)| {
            (has_clock_times || unit != "hour") && starts(start, step).nth(MOST_PERIODS).is_none()
        };
        let (unit, start, step) = units.into_iter().find(fits).unwrap_or(units[4]);
        let period = |start: DateTime| {
            let mut posts = Group::default();
            self.hours.range(start..start + step).for_each(|(_, hour)| posts.add(hour));
            Period { start, figures: estimator.figures(&posts) }
        };
        (first < last).then(|| Timeline { unit, periods: starts(start, step).map(period).collect() })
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
