//! The report for programs. Its figures are fractions.

use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::cli::status;
use crate::report::{Crossing, Report, Shares};

pub fn write(report: &Report) -> Value {
    fn by_label(report: &Report, values: &[impl Serialize]) -> Map<String, Value> {
        report.labels.names().iter().cloned().zip(values.iter().map(|value| json!(value))).collect()
    }
    let shares = |shares: &Shares| json!({"posts": shares.posts, "shares": by_label(report, &shares.of_class), "net_polarity": shares.net_polarity});
    let timeline = report.timeline.as_ref().map(|timeline| {
        let periods = timeline.periods.iter().map(|period| json!({"start": period.start.to_string(), "posts": period.posts, "shares": by_label(report, &period.shares)}));
        json!({"unit": timeline.unit, "undated": timeline.undated, "periods": Vec::from_iter(periods)})
    });
    let mut whole = shares(&report.overall);
    whole["outside_audit"] = report.outside_audit.into();
    whole["entities"] =
        Map::from_iter(report.entities.iter().map(|(name, entity)| (name.clone(), shares(entity)))).into();
    whole["timeline"] = timeline.into();
    whole["topics"] = by_label(report, &report.topics).into();
    let crossed = |crossing: &Crossing| {
        let names = || crossing.labels.all().map(|label| crossing.labels.name(label).to_owned());
        let row = |(name, posts): &(String, Vec<usize>)| {
            (name.clone(), json!(Map::from_iter(names().zip(posts.iter().map(|posts| json!(posts))))))
        };
        let [by_label, by_entity] =
            [&crossing.by_label, &crossing.by_entity].map(|rows| Map::from_iter(rows.iter().map(row)));
        (
            crossing.question.clone(),
            json!({"by_label": by_label, "by_entity": by_entity, "by_people": crossing.by_people}),
        )
    };
    whole["questions"] = Map::from_iter(report.crossings.iter().map(crossed)).into();
    whole["status"] = status::as_json(&report.survey, &report.labels);
    whole
}
