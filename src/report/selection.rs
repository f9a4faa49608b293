//! Which posts a report is of.

use anyhow::{Context, Result, ensure};
use jiff::ToSpan;
use jiff::civil::{Date, DateTime};

use crate::formats::standard_time;
use crate::label::is_same_name;

#[derive(Clone, Debug, Default)]
pub struct Selection {
    pub since: Option<DateTime>,
    /// The last moment that is included.
    pub until: Option<DateTime>,
    /// Empty for all.
    pub entities: Vec<String>,
    /// Posts from this moment on are compared with the earlier ones.
    pub compare: Option<DateTime>,
}

impl Selection {
    pub(super) fn check(&self) -> Result<()> {
        ensure!(self.since.zip(self.until).is_none_or(|(since, until)| since <= until), "--until is before --since");
        Ok(())
    }

    pub(super) fn has_entity(&self, entity: &str) -> bool {
        self.entities.is_empty() || self.entities.iter().any(|name| is_same_name(name, entity))
    }

    /// A post with no time is in no period.
    pub(super) fn has_time(&self, time: Option<DateTime>) -> bool {
        match time {
            Some(time) => self.since.is_none_or(|since| since <= time) && self.until.is_none_or(|until| time <= until),
            None => self.since.is_none() && self.until.is_none(),
        }
    }
}

/// A post's time, as an import has spelled it.
pub(super) fn time_of_post(time: &str) -> Option<DateTime> {
    time.trim_end_matches('Z').parse::<DateTime>().ok().filter(|time| (1970..2200).contains(&time.year()))
}

/// A date stands for its first moment.
pub fn parse_start(written: &str) -> Result<DateTime> {
    time_of_post(&standard_time(written.into(), None)).context("write it as 2024-03-04, or as 2024-03-04T17:00")
}

/// A date stands for its last moment.
pub fn parse_end(written: &str) -> Result<DateTime> {
    let start = parse_start(written)?;
    let is_a_day = start == Date::from(start).into() && !written.contains(':');
    Ok(if is_a_day { start + 1.day() - 1.nanosecond() } else { start })
}
