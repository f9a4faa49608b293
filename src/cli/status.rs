use anyhow::Result;
use clap::{Args, ValueEnum};
use serde_json::{Map, json};

use super::Global;
use super::terminal::{self, say};
use crate::label::Source;
use crate::review::survey::{self, Survey};
use crate::text::display::{count, thousands};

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
        let by_source = Vec::from_iter(Source::ALL.map(|source| (source.name(), counts.of(source))));
        let by_label =
            Vec::from_iter(labels.all().map(|label| labels.name(label)).zip(counts.by_label.iter().copied()));
        let queued = counts.of(Source::Model) + counts.of(Source::Duplicate);

        if self.format == Summary::Json {
            let object = |pairs: &[(&str, usize)]| {
                Map::from_iter(pairs.iter().map(|&(name, posts)| (name.into(), posts.into())))
            };
            return say(json!({
                "posts": counts.posts,
                "queued": queued,
                "close_calls": counts.close_calls,
                "skipped": counts.skipped,
                "sources": object(&by_source),
                "labels": object(&by_label),
                "model": survey.model,
                "examples": survey.examples,
                "margin": survey.threshold.to_string().parse::<f64>()?,
                "expected_accuracy": counts.expected_accuracy(),
            }));
        }
        let list = |pairs: &[(&str, usize)]| {
            Vec::from_iter(pairs.iter().map(|&(name, posts)| format!("{} {name}", thousands(posts)))).join(", ")
        };
        let accuracy = match counts.expected_accuracy() {
            Some(share) => format!("about {:.0}% of merged labels, by the model's own estimate", 100.0 * share),
            None => format!("unknown: {} gives no probabilities", survey.model.as_str()),
        };
        let close_calls = count(counts.close_calls, "close call");
        let lines = [
            ("Project", format!("{}, {}", project.path().display(), count(counts.posts, "post"))),
            ("Queue", format!("{}: {close_calls}, {} skipped", count(queued, "post"), thousands(counts.skipped))),
            ("Sources", list(&by_source)),
            ("Labels", list(&by_label)),
            ("Model", model_line(&survey)),
            ("Accuracy", accuracy),
        ];
        lines.iter().try_for_each(|(name, value)| say(format_args!("{name:<9} {value}")))
    }
}

pub fn model_line(survey: &Survey) -> String {
    let examples = count(survey.examples, "labelled post");
    format!("{}, trained on {examples}, margin {}", survey.model.as_str(), survey.threshold)
}
