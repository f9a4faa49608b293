//! The report in a terminal.

use std::fmt::Write;

use super::phrases::{
    basis, crossing_basis, crossing_tables, entity_name, figures, interval, provenance, subject, topic_classes,
    topic_size,
};
use crate::report::{Crossing, Report};
use crate::text::display::{one_line, padded, thousands};

const WIDTH: usize = 79;
const MOST_ENTITIES: usize = 25;
const MOST_TOPICS: usize = 5;
const LABELS_IN_TABLE: usize = 4;
const BAR: usize = 30;

pub fn write(report: &Report) -> String {
    let mut text = format!("Shares of {}\n", subject(report));
    let name_width = report.labels.longest_name().max(12) + 1;
    for (name, figure, spell) in figures(report, &report.overall) {
        let _ = writeln!(
            text,
            "{}",
            format!("  {}{:>7}   {}", padded(name, name_width), spell(figure.estimate), interval(&figure, spell))
                .trim_end()
        );
    }
    let _ = writeln!(text, "{}", textwrap::fill(&basis(report), WIDTH));

    // Many labels take several tables.
    let entities = &report.entities[..report.entities.len().min(MOST_ENTITIES)];
    let overall = figures(report, &report.overall);
    for first in (0..overall.len()).step_by(LABELS_IN_TABLE).filter(|_| !entities.is_empty()) {
        let columns = first..overall.len().min(first + LABELS_IN_TABLE);
        let names =
            String::from_iter(overall[columns.clone()].iter().map(|figure| format!("{:>13}", one_line(figure.0, 12))));
        let _ = writeln!(text, "\n{:<19}{:>8}{names}", "By entity", "posts");
        for (name, shares) in entities {
            let figures = &figures(report, shares)[columns.clone()];
            let row = |cell: &dyn Fn(&_, _) -> String| {
                String::from_iter(figures.iter().map(|(_, figure, spell)| format!("{:>13}", cell(figure, *spell))))
            };
            let (name, posts) = (padded(entity_name(name), 17), thousands(shares.posts));
            let _ = writeln!(text, "  {name}{posts:>8}{}", row(&|figure, spell| spell(figure.estimate)));
            if shares.of_class[0].low < shares.of_class[0].high {
                let bounds = row(&|figure, _| interval(figure, |bound| format!("{:.0}", 100.0 * bound)));
                let _ = writeln!(text, "{:27}{bounds}", "");
            }
        }
    }
    if report.entities.len() > MOST_ENTITIES {
        let _ = writeln!(text, "  and {} more, in the HTML and JSON reports", report.entities.len() - MOST_ENTITIES);
    }

    text.extend(report.crossings.iter().map(crossing));

    if let Some(timeline) = &report.timeline {
        let first = &report.labels.names()[0];
        let _ = writeln!(text, "\n{:<19}{:>8}  estimated share {first}", format!("By {}", timeline.unit), "posts");
        for period in &timeline.periods {
            let bar = period.shares.first().map_or(String::new(), |share| {
                format!("  {:>3.0}% {}", 100.0 * share, "█".repeat((share * BAR as f64).round() as usize))
            });
            let _ = writeln!(text, "  {:<17}{:>8}{bar}", timeline.name(period), thousands(period.posts));
        }
    }

    for (label, topics) in topic_classes(report) {
        let _ = writeln!(text, "\nWhat drives {label} posts, by size, share and growth");
        for (place, topic) in (1..).zip(topics).take(MOST_TOPICS) {
            let _ = writeln!(text, "  {place}. {} ({})", topic.name, topic_size(topic, label));
            text.extend(topic.typical.iter().take(2).map(|post| format!("     {}\n", one_line(post, WIDTH - 5))));
        }
    }

    text += "\nHow the labels were made\n";
    let wrapped = |line: String| textwrap::fill(&line, textwrap::Options::new(WIDTH).subsequent_indent("            "));
    text.extend(provenance(report).iter().map(|(name, line)| wrapped(format!("  {name:<9} {line}")) + "\n"));
    text
}

/// The question's labels go down, and as many of the largest groups across as there is room for.
fn crossing(crossing: &Crossing) -> String {
    const CELL: usize = 10;
    let (mut text, labels) = (format!("\n{}\n", textwrap::fill(&crossing_basis(crossing), WIDTH)), &crossing.labels);
    let name_width = labels.longest_name().max("irrelevant".len());
    for (by, groups) in crossing_tables(crossing) {
        let shown = &groups[..groups.len().min((WIDTH.saturating_sub(name_width + 2) / CELL).max(1))];
        let names = String::from_iter(
            shown.iter().map(|(name, _)| format!("{:>CELL$}", one_line(entity_name(name), CELL - 1))),
        );
        let _ = writeln!(text, "\n{} by {by}\n  {:name_width$}{names}", crossing.question, "");
        for (place, label) in labels.all().enumerate() {
            let cells = String::from_iter(shown.iter().map(|(_, posts)| format!("{:>CELL$}", thousands(posts[place]))));
            let _ = writeln!(text, "  {}{cells}", padded(labels.name(label), name_width));
        }
        if shown.len() < groups.len() {
            let _ = writeln!(text, "  and {} more, in the HTML and JSON reports", groups.len() - shown.len());
        }
    }
    text
}
