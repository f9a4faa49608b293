mod charts;
mod html;
mod json;
mod text;

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, ValueEnum};

use super::Global;
use super::output::{Output, protected};
use super::status::{accuracy_line, audit_line, model_line, sources_line};
use super::terminal::{self, note};
use crate::measure::shares::Estimate;
use crate::report;
use crate::text::display::{count, defuse};

#[derive(Args)]
pub struct Report {
    /// Write to this file [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// [default: by the file's extension, else text]
    #[arg(long)]
    format: Option<Format>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
    /// One page that needs no other file
    #[value(alias = "htm")]
    Html,
}

impl Report {
    pub fn run(self, global: &Global) -> Result<()> {
        let mut project = global.open_encoded()?;
        let output = Output::open(self.output.as_deref(), &protected(&project)?)?;
        let report = terminal::while_spinning("Reporting", || report::Report::new(&mut project))?;
        let by_extension = || Format::from_str(self.output.as_ref()?.extension()?.to_str()?, true).ok();
        let written = match self.format.or_else(by_extension).unwrap_or(Format::Text) {
            Format::Text => defuse(&text::write(&report)),
            Format::Json => format!("{}\n", json::write(&report)),
            Format::Html => html::write(&report, &global.path().file_stem().unwrap_or_default().to_string_lossy())?,
        };
        output.fill(written.as_bytes())?;
        self.output.inspect(|file| note(format_args!("Wrote {}.", file.display())));
        Ok(())
    }
}

type Spell = fn(f64) -> String;

fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

fn points(net: f64) -> String {
    format!("{:+.1}", 100.0 * net)
}

/// As in `58.1% to 66.0%`; empty where the figure is exact, or no interval is claimed.
fn interval(estimate: &Estimate, spell: Spell) -> String {
    estimate
        .low
        .zip(estimate.high)
        .filter(|(low, high)| low < high)
        .map_or(String::new(), |(low, high)| format!("{} to {}", spell(low), spell(high)))
}

/// Each class's name and share, and then the net polarity, each with how to spell it.
fn figures<'a>(report: &'a report::Report, shares: &report::Shares) -> Vec<(&'a str, Estimate, Spell)> {
    let of_class = report
        .labels
        .names()
        .iter()
        .zip(&shares.of_class)
        .map(|(name, &share)| (name.as_str(), share, percent as Spell));
    of_class.chain(shares.net_polarity.map(|net| ("net polarity", net, points as Spell))).collect()
}

/// What the shares rest on.
fn basis(report: &report::Report) -> String {
    let counts = &report.survey.counts;
    let mut text = match counts.audit {
        _ if counts.queued() == 0 => "Every post has a person's label, so these shares are exact counts.".into(),
        Some(audit) => format!("Shares are among the relevant posts, with 95% intervals from an audit of {}.", count(audit.answered, "post")),
        None => "These shares are the model's estimate and may be biased, so no interval is claimed. For intervals, run: closecall review --audit 200".to_owned(),
    };
    if report.outside_audit > 0 {
        text += &format!(
            " They leave out {} that the audit was not drawn from; a new audit would take them in.",
            count(report.outside_audit, "post")
        );
    }
    text
}

/// How the labels were made.
fn provenance(report: &report::Report) -> Vec<(&'static str, String)> {
    let (survey, counts) = (&report.survey, &report.survey.counts);
    let lines = [
        ("Sources", Some(sources_line(counts))),
        ("Model", Some(model_line(survey))),
        ("Audit", audit_line(counts)),
        ("Accuracy", Some(accuracy_line(survey))),
    ];
    lines.into_iter().filter_map(|(name, line)| Some((name, line?))).collect()
}

/// The classes whose topics are shown: for polarity, neutral posts drive nothing.
fn topic_classes(report: &report::Report) -> impl Iterator<Item = (&String, &Vec<report::Topic>)> {
    let all = report.labels.names().iter().zip(&report.topics);
    all.filter(|(name, topics)| !topics.is_empty() && (!report.labels.is_polarity() || *name != "neutral"))
}

fn topic_size(topic: &report::Topic, label: &str) -> String {
    let growth = topic.growth.map_or(String::new(), |growth| format!(", {:+.0}% lately", 100.0 * (growth - 1.0)));
    format!("{}, {:.0}% {label}{growth}", count(topic.posts, "post"), 100.0 * topic.concentration)
}
