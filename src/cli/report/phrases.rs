//! The figures and sentences that the text and HTML reports share.

use crate::cli::wording;
use crate::measure::shares::Estimate;
use crate::report;
use crate::text::display::{count, thousands};

pub type Spell = fn(f64) -> String;

fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

fn points(net: f64) -> String {
    format!("{:+.1}", 100.0 * net)
}

/// As in `58.1% to 66.0%`; empty where the figure is exact, or no interval is claimed.
pub fn interval(estimate: &Estimate, spell: Spell) -> String {
    estimate
        .low
        .zip(estimate.high)
        .filter(|(low, high)| low < high)
        .map_or(String::new(), |(low, high)| format!("{} to {}", spell(low), spell(high)))
}

/// Each class's name and share, and then the net polarity, each with how to spell it.
pub fn figures<'a>(report: &'a report::Report, shares: &report::Shares) -> Vec<(&'a str, Estimate, Spell)> {
    let of_class = report
        .labels
        .names()
        .iter()
        .zip(&shares.of_class)
        .map(|(name, &share)| (name.as_str(), share, percent as Spell));
    of_class.chain(shares.net_polarity.map(|net| ("net polarity", net, points as Spell))).collect()
}

/// Which posts the shares are of.
pub fn subject(report: &report::Report) -> String {
    let question = report.question.as_ref().map_or(String::new(), |name| format!(", for the question {name}"));
    count(report.overall.posts, "post") + &question
}

/// What the shares rest on.
pub fn basis(report: &report::Report) -> String {
    let counts = &report.survey.counts;
    let mut text = match counts.audit {
        _ if counts.queued() == 0 => "Every post has a person's label, so these shares are exact counts.".into(),
        Some(audit) => format!("Shares are among the relevant posts, with 95% intervals from an audit of {}.", count(audit.answered, "post")),
        None => "These shares add up people's labels and the model's probabilities, so they differ from a count of the merged labels. They may be biased, and no interval is claimed. For intervals, run: closecall review --audit 200".to_owned(),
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
pub fn provenance(report: &report::Report) -> Vec<(&'static str, String)> {
    let (survey, counts) = (&report.survey, &report.survey.counts);
    let lines = [
        ("Sources", Some(wording::sources(counts))),
        ("Model", Some(wording::model(survey))),
        ("Audit", wording::audit(counts)),
        ("Accuracy", Some(wording::accuracy(survey))),
    ];
    lines.into_iter().filter_map(|(name, line)| Some((name, line?))).collect()
}

/// The classes whose topics are shown: for polarity, neutral posts drive nothing.
pub fn topic_classes(report: &report::Report) -> impl Iterator<Item = (&String, &Vec<report::Topic>)> {
    let all = report.labels.names().iter().zip(&report.topics);
    let neutral = report.labels.polarity().map(|[_, neutral, _]| &report.labels.names()[neutral]);
    all.filter(move |&(name, topics)| !topics.is_empty() && Some(name) != neutral)
}

pub fn topic_size(topic: &report::Topic, label: &str) -> String {
    let growth = topic
        .growth
        .map_or(String::new(), |growth| format!(", {:+.0}% in the latest third of the posts", 100.0 * (growth - 1.0)));
    format!("{}, {:.0}% {label}{growth}", count(topic.posts, "post"), 100.0 * topic.concentration)
}

/// What a further question's tables count.
pub fn crossing_basis(crossing: &report::Crossing) -> String {
    let posts = count(crossing.by_label.iter().flat_map(|(_, posts)| posts).sum(), "post");
    let by_people = thousands(crossing.by_people);
    format!(
        "The question {} applies to {posts}, and people have answered {by_people}. Its tables count merged labels, the model's guesses among them, and no audit corrects them.",
        crossing.question
    )
}

/// A further question's tables: what each is by, and its columns.
pub fn crossing_tables(crossing: &report::Crossing) -> impl Iterator<Item = (&'static str, &[(String, Vec<usize>)])> {
    [("label", &crossing.by_label[..]), ("entity", &crossing.by_entity[..])]
        .into_iter()
        .filter(|table| !table.1.is_empty())
}

pub fn entity_name(name: &str) -> &str {
    if name.is_empty() { "(none)" } else { name }
}
