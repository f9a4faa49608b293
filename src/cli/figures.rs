//! An evaluation as tables to read.

use std::fmt::Write;

use unicode_width::UnicodeWidthStr;

use crate::label::Labels;
use crate::measure::Metrics;
use crate::text::display::{one_line, padded, thousands};
use crate::trial::evaluation::Evaluation;

const HEADINGS: [&str; 8] = ["accuracy", "recall", "F1", "polar F1", "R", "S", "F(R,S)", "Pearson"];
const LEGEND: &str = "Recall and F1 are means over the labels. R is Reliability, and S Sensitivity.";

fn table<'a>(title: &str, name_width: usize, rows: impl IntoIterator<Item = (&'a str, Option<&'a Metrics>)>) -> String {
    let width = |at: usize| HEADINGS[at].len().max(5) + 1;
    let mut text = format!("{title:<name_width$}{:>8}", "posts");
    text.extend((0..HEADINGS.len()).map(|at| format!("{:>1$}", HEADINGS[at], width(at))));
    for (name, metrics) in rows {
        let _ = write!(text, "\n{:<name_width$}", one_line(name, name_width));
        let Some(m) = metrics else {
            text += "  not measured: the posts have no titles";
            continue;
        };
        let figures = [
            Some(m.accuracy),
            Some(m.macro_recall),
            Some(m.macro_f1),
            m.polar_f1,
            m.reliability,
            m.sensitivity,
            m.f_rs,
            m.pearson,
        ];
        let _ = write!(text, "{:>8}", thousands(m.posts));
        for (at, figure) in figures.into_iter().enumerate() {
            let _ = write!(text, "{:>1$}", figure.map_or("–".into(), |figure| format!("{figure:.3}")), width(at));
        }
    }
    text + "\n\n"
}

fn review_line(evaluation: &Evaluation) -> Option<String> {
    let routed = 100.0 * evaluation.routed?;
    let caught = 100.0 * evaluation.errors_caught?;
    Some(format!("Review took {routed:.1}% of the posts, and caught {caught:.1}% of the errors.\n"))
}

fn splits_line(evaluation: &Evaluation, whose: &str) -> Option<String> {
    let accuracies = || evaluation.accuracies.iter().copied();
    let least = accuracies().reduce(f64::min)?;
    let most = accuracies().reduce(f64::max)?;
    let splits = accuracies().len();
    (splits > 1).then(|| format!("Means of {splits} splits, with their posts added up. {whose} accuracy ranged from {least:.3} to {most:.3}.\n"))
}

/// Where the names would not fit over the columns, the labels are numbered.
fn confusion(rows: &[Vec<usize>], labels: &Labels) -> String {
    const CORNER: &str = "Gold \\ predicted";
    let is_numbered = labels.classes() > 6 || labels.names().iter().any(|name| name.width() > 10);
    let numbers = Vec::from_iter((1..=labels.classes()).map(|number| number.to_string()));
    let headings = if is_numbered { &numbers } else { labels.names() };
    let name =
        |(name, number): (&String, &String)| if is_numbered { format!("{number:>2} {name}") } else { name.clone() };
    let names = Vec::from_iter(labels.names().iter().zip(&numbers).map(name));
    let name_width = names.iter().map(|name| name.width()).fold(CORNER.len(), usize::max);
    let most = rows.iter().flatten().copied().max().unwrap_or(0);
    let width = if is_numbered { thousands(most).len().max(2) + 1 } else { 11 };

    let mut text = padded(CORNER, name_width);
    text.extend(headings.iter().map(|heading| " ".repeat(width - heading.width()) + heading));
    for (name, row) in names.iter().zip(rows) {
        let _ = write!(text, "\n{name}{}", " ".repeat(name_width - name.width()));
        text.extend(row.iter().map(|&posts| format!("{:>width$}", thousands(posts))));
    }
    text + "\n\n"
}

pub fn evaluation(evaluation: &Evaluation, labels: &Labels) -> String {
    let mut text = table("", 15, [("Overall", Some(&evaluation.overall))]);
    text += &confusion(&evaluation.overall.confusion.0, labels);
    for (title, groups) in [("Language", &evaluation.by_language), ("Entity", &evaluation.by_entity)] {
        if groups.len() > 1 {
            text += &table(title, 15, groups.iter().map(|(name, metrics)| (name.as_str(), Some(metrics))));
        }
    }
    text.extend(review_line(evaluation).into_iter().chain(splits_line(evaluation, "The")));
    text + LEGEND
}

/// Several systems side by side, overall and in each of the main languages.
pub fn comparison(rows: &[(&str, Option<&Evaluation>)]) -> String {
    let mut text = table(
        "Overall",
        25,
        rows.iter().map(|&(name, evaluation)| (name, evaluation.map(|evaluation| &evaluation.overall))),
    );
    if let Some((_, Some(first))) = rows.first() {
        let is_main = |metrics: &Metrics| (first.overall.posts / 20..first.overall.posts).contains(&metrics.posts);
        for (language, _) in first.by_language.iter().filter(|(_, metrics)| is_main(metrics)) {
            let rows = rows.iter().map(|&(name, evaluation)| {
                (name, evaluation.and_then(|evaluation| evaluation.by_language.get(language)))
            });
            text += &table(&format!("Language: {language}"), 25, rows);
        }
    }
    text.extend(rows.iter().filter_map(|row| review_line(row.1?)));
    text.extend(rows.last().and_then(|row| splits_line(row.1?, "The last row's")));
    text + LEGEND
}
