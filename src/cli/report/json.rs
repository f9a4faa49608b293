//! The report for programs. Its figures are fractions.

use serde::Serialize;
use serde_json::{Map, Value, json};

use super::{findings, methods};
use crate::cli::status;
use crate::report::{Change, Crossing, Entity, Figures, Period, Report};

pub fn write(report: &Report, title: &str) -> Value {
    fn by_label(report: &Report, values: impl IntoIterator<Item = impl Serialize>) -> Map<String, Value> {
        report.labels.names().iter().cloned().zip(values.into_iter().map(|value| json!(value))).collect()
    }
    let figures = |figures: &Figures| {
        let Figures { posts, irrelevant, of_class, net_polarity } = figures;
        json!({"posts": posts, "irrelevant": irrelevant, "shares": by_label(report, of_class), "net_polarity": net_polarity})
    };
    let comparison = |change: &Change| {
        let difference = json!({"shares": by_label(report, &change.difference.of_class), "net_polarity": change.difference.net_polarity});
        json!({"before": figures(&change.before), "after": figures(&change.after), "change": difference})
    };
    let entity = |entity: &Entity| {
        let mut of_entity = figures(&entity.figures);
        of_entity["comparison"] = entity.change.as_ref().map(comparison).into();
        (entity.name.clone(), of_entity)
    };
    let period = |Period { start, figures }: &Period| {
        let shares = by_label(report, figures.of_class.iter().map(|share| share.estimate));
        let intervals = by_label(report, figures.of_class.iter().map(|share| share.bounds()));
        json!({"start": start.to_string(), "posts": figures.posts, "shares": shares, "intervals": intervals})
    };
    let timeline = report.timeline.as_ref().map(|timeline| {
        json!({"unit": timeline.unit, "undated": report.undated, "periods": Vec::from_iter(timeline.periods.iter().map(period))})
    });
    let mut whole = figures(&report.overall);
    whole["title"] = title.into();
    whole["findings"] = findings::sentences(report).into();
    whole["methods"] = methods::paragraph(report).into();
    whole["outside_audit"] = report.outside_audit.into();
    whole["undated"] = report.undated.into();
    whole["comparison"] = report.change.as_ref().map(comparison).into();
    whole["entities"] = Map::from_iter(report.entities.iter().map(entity)).into();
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
