//! The report in a terminal.

use std::fmt::Write;

use super::phrases::{basis, figures, interval, provenance, topic_classes, topic_size};
use crate::report::Report;
use crate::text::display::{count, one_line, padded, thousands};

const WIDTH: usize = 79;
const MOST_ENTITIES: usize = 25;
const MOST_TOPICS: usize = 5;
const BAR: usize = 30;

pub fn write(report: &Report) -> String {
    let mut text = format!("Shares of {}\n", count(report.overall.posts, "post"));
    for (name, figure, spell) in figures(report, &report.overall) {
        let _ = writeln!(
            text,
            "{}",
            format!("  {name:<13}{:>7}   {}", spell(figure.estimate), interval(&figure, spell)).trim_end()
        );
    }
    let _ = writeln!(text, "{}", textwrap::fill(&basis(report), WIDTH));

    if !report.entities.is_empty() {
        let names = String::from_iter(
            figures(report, &report.overall).iter().map(|figure| format!("{:>13}", one_line(figure.0, 12))),
        );
        let _ = writeln!(text, "\n{:<19}{:>8}{names}", "By entity", "posts");
    }
    for (name, shares) in report.entities.iter().take(MOST_ENTITIES) {
        let row = |cell: &dyn Fn(&_, _) -> String| {
            String::from_iter(
                figures(report, shares).iter().map(|(_, figure, spell)| format!("{:>13}", cell(figure, *spell))),
            )
        };
        let name = padded(if name.is_empty() { "(none)" } else { name }, 17);
        let _ =
            writeln!(text, "  {name}{:>8}{}", thousands(shares.posts), row(&|figure, spell| spell(figure.estimate)));
        if shares.of_class[0].low < shares.of_class[0].high {
            let _ = writeln!(
                text,
                "{:27}{}",
                "",
                row(&|figure, _| interval(figure, |bound| format!("{:.0}", 100.0 * bound)))
            );
        }
    }
    if report.entities.len() > MOST_ENTITIES {
        let _ = writeln!(text, "  and {} more, in the HTML and JSON reports", report.entities.len() - MOST_ENTITIES);
    }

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
