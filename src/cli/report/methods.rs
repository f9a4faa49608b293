//! How the labels were made, as a paragraph that a paper can take over.

use crate::cli::wording;
use crate::label::Source;
use crate::report::Report;
use crate::review::agreement::{Agreement, Confused};
use crate::text::display::{count, thousands};

const MOST_CONFUSIONS: usize = 8;

/// It is of the whole project, whatever part the report is of.
pub fn paragraph(report: &Report) -> String {
    let (survey, counts) = (&report.survey, &report.survey.counts);
    let by_reviewers = format!("labelled one by one by {}", count(survey.agreement.reviewers, "reviewer"));
    let sources = [
        (counts.of(Source::Human) - counts.unread_decisions, &*by_reviewers),
        (counts.unread_decisions, "labelled in bulk or by accepting the model's guesses"),
        (counts.of(Source::Imported), "imported with a label"),
        (counts.of(Source::Duplicate), "given the label of a duplicate"),
        (counts.of(Source::Model), "labelled by the model"),
    ];
    let sources =
        sources.iter().filter(|source| source.0 > 0).map(|(posts, how)| format!("{} {how}", thousands(*posts)));
    let mut text = format!(
        "In the whole project, {} were coded with closecall {}, with the labels {}: {}. The model was {}.",
        count(counts.posts, "post"),
        env!("CARGO_PKG_VERSION"),
        report.labels.names().join(", "),
        super::phrases::listed(&Vec::from_iter(sources)),
        wording::model(survey),
    );
    for source in &survey.hints {
        text += &format!(" It was given {}.", wording::hints(source));
    }
    if let Some(audit) = counts.audit.filter(|audit| audit.accuracy.is_some()) {
        text += &format!(
            " In {}, {} that nobody had read were drawn at random with known chances, and {} were labelled without the \
             model's guess. Shares combine the model's probabilities with those answers by prediction-powered inference, \
             and the shares of small groups are shrunk towards the model's. Intervals are at 95%.",
            count(audit.audits, "audit"),
            count(audit.drawn, "post"),
            thousands(audit.answered)
        );
    } else if counts.unused_audits.outdated > 0 {
        text += " A label was added after the last audit, so no audit checks the shares.";
    } else if counts.unread() > 0 {
        text += " No audit checks the shares.";
    }
    if counts.forecast.is_some() {
        text += &format!(" In the end, {}.", wording::accuracy(survey));
    }
    match wording::coefficients(&survey.agreement) {
        Some(agreement) => {
            text + &format!(
                " Before any disagreement was settled, reviewers had {agreement}. No other post had two independent labels."
            )
        }
        None => text + " No post had two independent labels, so agreement was not measured.",
    }
}

pub const AGREEMENT_COLUMNS: [&str; 5] = ["Label", "Given by any", "Given by all", "Alpha", "95% interval"];

/// A row for each label.
pub fn agreement_rows(agreement: &Agreement) -> impl Iterator<Item = [String; 5]> {
    agreement.by_label.iter().map(|label| {
        let alpha = label.alpha.map_or("undefined".into(), |alpha| format!("{:.2}", alpha.estimate));
        let interval = label.alpha.and_then(|alpha| alpha.bounds()).map(|(low, high)| format!("{low:.2} to {high:.2}"));
        [label.label.clone(), thousands(label.posts), thousands(label.agreed), alpha, interval.unwrap_or_default()]
    })
}

pub fn confusion(agreement: &Agreement) -> Option<String> {
    let pair = |Confused { labels: [first, second], posts }: &Confused| {
        format!("{first} and {second} on {}", count(*posts, "post"))
    };
    let pairs = Vec::from_iter(agreement.confusion.iter().take(MOST_CONFUSIONS).map(pair));
    (!pairs.is_empty()).then(|| format!("Reviewers were split most often between {}.", pairs.join("; ")))
}
