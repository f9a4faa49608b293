//! A project's state in words, as `status`, `train` and `report` give it.

use strum::VariantArray;

use crate::label::{Labels, Source};
use crate::model::ModelName;
use crate::review::counts::Counts;
use crate::review::survey::Survey;
use crate::review::team::Agreement;
use crate::text::display::{count, thousands};

pub fn by_source(counts: &Counts) -> impl Iterator<Item = (&str, usize)> {
    Source::VARIANTS.iter().map(|&source| (source.name(), counts.of(source)))
}

pub fn by_label<'a>(counts: &Counts, labels: &'a Labels) -> impl Iterator<Item = (&'a str, usize)> {
    labels.all().map(|label| labels.name(label)).zip(counts.by_label.iter().copied())
}

pub fn list<'a>(parts: impl Iterator<Item = (&'a str, usize)>) -> String {
    Vec::from_iter(parts.map(|(name, posts)| format!("{} {name}", thousands(posts)))).join(", ")
}

pub fn sources(counts: &Counts) -> String {
    list(by_source(counts))
}

pub fn fitted(model: ModelName, settings: &[String], examples: usize) -> String {
    let settings = String::from_iter(settings.iter().map(|setting| format!(", {setting}")));
    format!("{}{settings}, trained on {}", model.as_str(), count(examples, "labelled post"))
}

pub fn model(survey: &Survey) -> String {
    format!("{}, margin threshold {}", fitted(survey.model, &survey.settings, survey.examples), survey.threshold)
}

pub fn audit(counts: &Counts) -> Option<String> {
    let audit = counts.audit?;
    let accuracy = audit.accuracy().map(|share| 100.0 * share);
    let (answered, drawn, skipped) = (thousands(audit.answered), thousands(audit.drawn), thousands(audit.skipped));
    let measured = format!(
        "{:.0}% of merged labels were right at the draw ({:.0}% to {:.0}%)",
        accuracy.estimate, accuracy.low?, accuracy.high?
    );
    Some(format!("{answered} of {drawn} answered, {skipped} skipped: {measured}"))
}

pub fn accuracy(survey: &Survey) -> String {
    let basis = if survey.counts.is_audited() {
        "by the model's estimate now, scaled to the audit"
    } else {
        "by the model's own estimate"
    };
    match survey.counts.expected_accuracy() {
        _ if survey.counts.queued() == 0 => "every post has a person's label".into(),
        Some(share) => format!("about {:.0}% of merged labels are right, {basis}", 100.0 * share),
        None => format!("{} gives no probabilities; `closecall review --audit 200` measures it", survey.model.as_str()),
    }
}

pub fn target(counts: &Counts) -> Option<String> {
    let outlook = match counts.reviews_to_target.filter(|_| counts.queued() > 0)? {
        0 if counts.is_audited() => "reached".into(),
        0 => "probably reached; `closecall review --audit 200` checks it".into(),
        reviews => format!("about {}", count(reviews, "more review")),
    };
    Some(format!("{:.0}%: {outlook}", 100.0 * counts.target))
}

pub fn agreement(agreement: &Agreement) -> Option<String> {
    let [kappa, alpha] = [agreement.kappa, agreement.alpha]
        .map(|figure| figure.map_or("undefined".into(), |figure| format!("{figure:.2}")));
    let (posts, open) = (count(agreement.posts, "post"), count(agreement.disagreements, "disagreement"));
    (agreement.posts > 0)
        .then(|| format!("Cohen's kappa {kappa} and Krippendorff's alpha {alpha} on {posts}; {open} to settle"))
}
