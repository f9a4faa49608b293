use anyhow::Result;
use clap::{Args, ValueEnum};
use serde_json::{Map, Value, json};
use strum::VariantArray;

use super::Global;
use super::terminal::{self, say};
use crate::label::{Labels, Source};
use crate::review::counts::Counts;
use crate::review::survey::{self, Survey};
use crate::review::team::Agreement;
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
        if self.format == Summary::Json {
            return say(as_json(&survey, labels));
        }
        let close_calls = count(counts.close_calls, "close call");
        let lines = [
            ("Project", Some(format!("{}, {}", project.path().display(), count(counts.posts, "post")))),
            (
                "Queue",
                Some(format!(
                    "{}: {close_calls}, {} skipped",
                    count(counts.queued(), "post"),
                    thousands(counts.skipped)
                )),
            ),
            ("Sources", Some(sources_line(counts))),
            ("Labels", Some(list(by_label(counts, labels)))),
            ("Model", Some(model_line(&survey))),
            ("Audit", audit_line(counts)),
            ("Accuracy", Some(accuracy_line(&survey))),
            ("Target", target_line(counts)),
            ("Agreement", agreement_line(&survey.agreement)),
        ];
        lines.iter().filter_map(|(name, line)| Some(format!("{name:<9} {}", line.as_ref()?))).try_for_each(say)
    }
}

fn by_source(counts: &Counts) -> impl Iterator<Item = (&str, usize)> {
    Source::VARIANTS.iter().map(|&source| (source.name(), counts.of(source)))
}

fn by_label<'a>(counts: &Counts, labels: &'a Labels) -> impl Iterator<Item = (&'a str, usize)> {
    labels.all().map(|label| labels.name(label)).zip(counts.by_label.iter().copied())
}

fn list<'a>(parts: impl Iterator<Item = (&'a str, usize)>) -> String {
    Vec::from_iter(parts.map(|(name, posts)| format!("{} {name}", thousands(posts)))).join(", ")
}

pub fn as_json(survey: &Survey, labels: &Labels) -> Value {
    let (counts, member) = (&survey.counts, |(name, posts): (&str, usize)| (name.into(), posts.into()));
    let audit = counts.audit.map(|audit| json!({"drawn": audit.drawn, "answered": audit.answered, "skipped": audit.skipped, "accuracy": audit.accuracy()}));
    json!({
        "posts": counts.posts,
        "queued": counts.queued(),
        "close_calls": counts.close_calls,
        "skipped": counts.skipped,
        "sources": Map::from_iter(by_source(counts).map(member)),
        "labels": Map::from_iter(by_label(counts, labels).map(member)),
        "model": survey.model,
        "encoder": survey.encoder,
        "settings": survey.settings,
        "examples": survey.examples,
        "margin": crate::text::display::widened(survey.threshold),
        "expected_accuracy": counts.expected_accuracy(),
        "target": counts.target,
        "reviews_to_target": counts.reviews_to_target,
        "audit": audit,
        "agreement": survey.agreement,
    })
}

pub fn sources_line(counts: &Counts) -> String {
    list(by_source(counts))
}

pub fn model_line(survey: &Survey) -> String {
    let settings = String::from_iter(survey.settings.iter().map(|setting| format!(", {setting}")));
    format!(
        "{}{settings}, trained on {}, margin {}",
        survey.model.as_str(),
        count(survey.examples, "labelled post"),
        survey.threshold
    )
}

pub fn audit_line(counts: &Counts) -> Option<String> {
    let audit = counts.audit?;
    let accuracy = audit.accuracy().map(|share| 100.0 * share);
    let (answered, drawn, skipped) = (thousands(audit.answered), thousands(audit.drawn), thousands(audit.skipped));
    let measured = format!(
        "{:.0}% of merged labels were right at the draw ({:.0}% to {:.0}%)",
        accuracy.estimate, accuracy.low?, accuracy.high?
    );
    Some(format!("{answered} of {drawn} answered, {skipped} skipped: {measured}"))
}

pub fn accuracy_line(survey: &Survey) -> String {
    let basis = if survey.counts.is_audited() { "going by the audit" } else { "by the model's own estimate" };
    match survey.counts.expected_accuracy() {
        _ if survey.counts.queued() == 0 => "every post has a person's label".into(),
        Some(share) => format!("about {:.0}% of merged labels are right, {basis}", 100.0 * share),
        None => format!("{} gives no probabilities; `closecall review --audit 200` measures it", survey.model.as_str()),
    }
}

fn target_line(counts: &Counts) -> Option<String> {
    let outlook = match counts.reviews_to_target.filter(|_| counts.queued() > 0)? {
        0 if counts.is_audited() => "reached".into(),
        0 => "probably reached; `closecall review --audit 200` checks it".into(),
        reviews => format!("about {}", count(reviews, "more review")),
    };
    Some(format!("{:.0}%: {outlook}", 100.0 * counts.target))
}

fn agreement_line(agreement: &Agreement) -> Option<String> {
    let [kappa, alpha] = [agreement.kappa, agreement.alpha]
        .map(|figure| figure.map_or("undefined".into(), |figure| format!("{figure:.2}")));
    let (posts, open) = (count(agreement.posts, "post"), count(agreement.disagreements, "disagreement"));
    (agreement.posts > 0)
        .then(|| format!("Cohen's kappa {kappa} and Krippendorff's alpha {alpha} on {posts}; {open} to settle"))
}
