use anyhow::Result;
use clap::{Args, ValueEnum};
use serde_json::{Map, Value, json};

use super::global::Global;
use super::terminal::{self, say};
use super::wording;
use crate::label::Labels;
use crate::review::forecast::Reviews;
use crate::review::survey::{self, Survey};
use crate::text::display::{count, thousands, widened};

#[derive(Args)]
pub struct Status {
    /// For a person or for a program
    #[arg(long, default_value = "text")]
    format: Summary,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Summary {
    Text,
    Json,
}

impl Status {
    pub fn run(self, global: &Global) -> Result<()> {
        let mut project = global.open_encoded()?;
        let survey = terminal::while_spinning("Retraining", || survey::current(&mut project))?;
        let (counts, labels) = (&survey.counts, project.labels());
        if self.format == Summary::Json {
            return say(as_json(&survey, labels));
        }
        let close_calls = count(counts.close_calls, "close call");
        let lines = [
            ("Project", Some(format!("{}, {}", project.path().display(), count(counts.posts, "post")))),
            (
                "Question",
                project
                    .question()
                    .further()
                    .map(|_| format!("{}, which applies to those posts", project.question().name)),
            ),
            (
                "Queue",
                Some(format!(
                    "{}: {close_calls}, {} skipped",
                    count(counts.queued(), "post"),
                    thousands(counts.skipped)
                )),
            ),
            ("Sources", Some(wording::sources(counts))),
            ("Labels", Some(wording::list(wording::by_label(counts, labels)))),
            ("Model", Some(wording::model(&survey))),
            ("Audit", wording::audit(counts)),
            ("Accuracy", Some(wording::accuracy(&survey))),
            ("Target", wording::target(counts)),
            ("Agreement", wording::agreement(&survey.agreement)),
        ];
        let hints = survey.hints.iter().map(|source| ("Hints", Some(wording::hints(source))));
        lines.into_iter().chain(hints).filter_map(|(name, line)| Some(format!("{name:<9} {}", line?))).try_for_each(say)
    }
}

pub fn as_json(survey: &Survey, labels: &Labels) -> Value {
    let (counts, member) = (&survey.counts, |(name, posts): (&str, usize)| (name.into(), posts.into()));
    let reviews = if counts.unread() == 0 {
        Some(Reviews::default())
    } else {
        counts.forecast.and_then(|forecast| forecast.reviews)
    };
    json!({
        "posts": counts.posts,
        "queued": counts.queued(),
        "close_calls": counts.close_calls,
        "skipped": counts.skipped,
        "sources": Map::from_iter(wording::by_source(counts).map(member)),
        "unread_decisions": counts.unread_decisions,
        "labels": Map::from_iter(wording::by_label(counts, labels).map(member)),
        "model": survey.model,
        "encoder": survey.encoder,
        "settings": survey.settings,
        "examples": survey.examples,
        "margin": widened(survey.threshold),
        "expected_accuracy": counts.expected_accuracy(),
        "accuracy_interval": counts.accuracy_interval(),
        "target": counts.target,
        "reviews_to_target": reviews.map(|reviews| reviews.likely),
        "reviews_range": reviews.map(|reviews| [reviews.fewest, reviews.most]),
        "audit": counts.audit,
        "hints": survey.hints,
        "agreement": survey.agreement,
    })
}
