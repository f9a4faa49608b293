//! A project's state in words, as `status`, `train` and `report` give it.

use std::collections::BTreeSet;

use strum::VariantArray;

use crate::label::{Labels, Source};
use crate::measure::estimate::Estimate;
use crate::model::ModelName;
use crate::review::agreement::Agreement;
use crate::review::audit::{Measured, Unused};
use crate::review::counts::{Counts, Outlook};
use crate::review::evidence::what_it_takes;
use crate::review::forecast::Forecast;
use crate::review::hints::{Confusion, HintSource};
use crate::review::survey::Survey;
use crate::text::display::{count, one_line, thousands};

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
    let unread = match counts.unread_decisions {
        0 => String::new(),
        unread => format!("; {} of the human ones are bulk labels or accepted guesses", thousands(unread)),
    };
    list(by_source(counts)) + &unread
}

pub fn fitted(model: ModelName, settings: &[String], examples: usize) -> String {
    let settings = String::from_iter(settings.iter().map(|setting| format!(", {setting}")));
    format!("{}{settings}, trained on {}", model.as_str(), count(examples, "labelled post"))
}

pub fn model(survey: &Survey) -> String {
    format!("{}, margin threshold {}", fitted(survey.model, &survey.settings, survey.examples), survey.threshold)
}

/// As in `84% (80% to 87%)`.
pub fn with_interval(share: Estimate) -> String {
    let bounds = share
        .bounds()
        .filter(|(low, high)| low < high)
        .map(|(low, high)| format!(" ({:.0}% to {:.0}%)", 100.0 * low, 100.0 * high));
    format!("{:.0}%{}", 100.0 * share.estimate, bounds.unwrap_or_default())
}

pub fn audit(counts: &Counts) -> Option<String> {
    let Unused { outdated, waiting } = counts.unused_audits;
    let parts = [
        counts.audit.map(measured),
        waiting.map(|posts| format!("a draw of {} has no answers yet", count(posts, "post"))),
        (outdated > 0)
            .then(|| format!("{} from before a label was added, which cannot count", count(outdated, "audit"))),
    ];
    Some(Vec::from_iter(parts.into_iter().flatten()).join("; ")).filter(|text| !text.is_empty())
}

fn measured(audit: Measured) -> String {
    let [answered, drawn, skipped] = [audit.answered, audit.drawn, audit.skipped].map(thousands);
    let (audits, which_audit) = match audit.audits {
        1 => (String::new(), ""),
        audits => (format!(" in {audits} audits"), "the latest usable one alone says that "),
    };
    let measured = audit.accuracy.map_or("too few to measure anything yet".into(), |accuracy| {
        format!("{which_audit}{} of merged labels were right when it began", with_interval(accuracy))
    });
    format!("{answered} of {drawn} answered{audits}, {skipped} skipped: {measured}")
}

pub fn accuracy(&Survey { ref counts, model, ref hints, .. }: &Survey) -> String {
    match counts.forecast {
        _ if counts.unread() == 0 => "every post has a person's label".into(),
        Some(Forecast { accuracy, tested, .. }) => format!(
            "about {} of merged labels are right, by testing the model on {}",
            with_interval(accuracy),
            count(tested, "reviewed post")
        ),
        None if model == ModelName::Cc => {
            "not known: cc gives no probabilities; `closecall review --audit 200` measures it".into()
        }
        None => format!("not known yet: testing the model takes {}", what_it_takes(!hints.is_empty())),
    }
}

pub fn target(counts: &Counts) -> Option<String> {
    let outlook = match counts.outlook()? {
        Outlook::Reached => "reached".into(),
        Outlook::ProbablyReached if counts.audit.is_some() => {
            "probably reached; a further audit would narrow the range".into()
        }
        Outlook::ProbablyReached => "probably reached; `closecall review --audit 200` checks it".into(),
        Outlook::Ahead(reviews) => format!("{reviews} more reviews"),
        Outlook::OutOfReach => "out of reach, since too many bulk labels or accepted guesses seem wrong".into(),
    };
    Some(format!("{:.0}%: {outlook}", 100.0 * counts.target))
}

pub fn agreement(agreement: &Agreement) -> Option<String> {
    let reviewers = BTreeSet::from_iter(agreement.pairs.iter().flat_map(|pair| &pair.reviewers).map(String::as_str));
    let reviewers = one_line(&Vec::from_iter(reviewers).join(", "), 60);
    let disagreements = count(agreement.disagreements, "disagreement");
    match coefficients(agreement) {
        Some(coefficients) => Some(format!("{coefficients} (by {reviewers}); {disagreements} to settle")),
        None if agreement.disagreements > 0 => {
            Some(format!("not measured, since corrections are not independent labels; {disagreements} to settle"))
        }
        None => None,
    }
}

pub fn coefficients(agreement: &Agreement) -> Option<String> {
    let [kappa, alpha] = [agreement.kappa, agreement.alpha]
        .map(|figure| figure.map_or("undefined".into(), |figure| format!("{figure:.2}")));
    let interval = agreement.alpha_interval.map_or(String::new(), |(low, high)| format!(" ({low:.2} to {high:.2})"));
    let posts = count(agreement.posts, "post");
    (agreement.posts > 0)
        .then(|| format!("Cohen's kappa {kappa} and Krippendorff's alpha {alpha}{interval} on {posts}"))
}

pub fn hints(source: &HintSource) -> String {
    const MOST_CONFUSIONS: usize = 3;
    let HintSource { name, posts, read, agreed, accuracy, confusions } = source;
    let measured = match accuracy {
        Some(accuracy) => format!("{} are right", with_interval(*accuracy)),
        None if *read == 0 => "an audit would measure how many are right".into(),
        None => format!(
            "people agreed with {} of the {} that they read; those are no random sample, and an audit would measure it",
            thousands(*agreed),
            thousands(*read)
        ),
    };
    let confusion =
        |Confusion { hint, label, posts }: &Confusion| format!("{hint} for {label} ({})", thousands(*posts));
    let confusions = Vec::from_iter(confusions.iter().take(MOST_CONFUSIONS).map(confusion));
    let mistakes = if confusions.is_empty() {
        String::new()
    } else {
        format!(". Its commonest mistakes in review: {}", confusions.join(", "))
    };
    format!("{} from {name}: {measured}{mistakes}", count(*posts, "hint"))
}
