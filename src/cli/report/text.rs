//! The report in a terminal.

use std::fmt::Write;

use super::phrases::{
    Row, Table, basis, crossing_basis, crossing_tables, crossings, entity_name, figures, interval, leading_class,
    tables, topic_classes, topic_size, topics_by_entity, whole_points,
};
use super::{findings, methods};
use crate::report::{Crossing, Report};
use crate::text::display::{one_line, padded, thousands};

const WIDTH: usize = 79;
const MOST_ENTITIES: usize = 25;
const MOST_TOPICS: usize = 5;
const LABELS_IN_TABLE: usize = 4;
const BAR: usize = 30;

pub fn write(report: &Report, title: &str) -> String {
    let heading = Vec::from_iter([title.to_owned()].into_iter().chain(findings::period(report))).join(", ");
    let opening = [heading, findings::sentences(report).join(" ")].map(|paragraph| textwrap::fill(&paragraph, WIDTH));
    let mut text = opening.join("\n\n") + "\n\n";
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

    text.extend(tables(report).iter().map(|each| table(report, each)));
    text.extend(crossings(report).iter().map(crossing));
    text += &timeline(report);

    for (label, topics) in topic_classes(report) {
        let _ = writeln!(text, "\nWhat drives {label} posts, by size, share and growth");
        for (place, topic) in (1..).zip(topics).take(MOST_TOPICS) {
            let _ = writeln!(text, "  {place}. {} ({})", topic.name, topic_size(topic, label));
            text.extend(topic.typical.iter().take(2).map(|post| format!("     {}\n", one_line(post, WIDTH - 5))));
        }
    }

    if let Some((heading, entities)) = topics_by_entity(report) {
        let _ = writeln!(text, "\n{heading}");
        let indented = textwrap::Options::new(WIDTH).initial_indent("  ").subsequent_indent("    ");
        for (name, topics) in entities.iter().take(MOST_ENTITIES) {
            let _ = writeln!(text, "{}", textwrap::fill(&format!("{}: {topics}", one_line(name, 40)), &indented));
        }
    }
    text += &agreement(report);
    text + &format!("\nHow the labels were made\n{}\n", textwrap::fill(&methods::paragraph(report), WIDTH))
}

/// Many labels take several tables.
fn table(report: &Report, Table { title, rows }: &Table) -> String {
    let mut text = format!("\n{title}\n");
    for (first, names) in (0..).step_by(LABELS_IN_TABLE).zip(figures(report, &report.overall).chunks(LABELS_IN_TABLE)) {
        let names = String::from_iter(names.iter().map(|figure| format!("{:>13}", one_line(figure.0, 12))));
        let _ = writeln!(text, "{:>27}{names}", "posts");
        for Row { name, posts, figures, .. } in rows.iter().take(MOST_ENTITIES) {
            let row = |cell: &dyn Fn(&_, _) -> String| {
                let columns = figures.iter().skip(first).take(LABELS_IN_TABLE);
                String::from_iter(columns.map(|(_, figure, spell)| format!("{:>13}", cell(figure, *spell))))
            };
            let name = padded(name, 24usize.saturating_sub(posts.len()));
            let _ = writeln!(text, "  {name} {posts}{}", row(&|figure, spell| spell(figure.estimate)));
            let bounds = row(&|figure, _| interval(figure, whole_points));
            if !bounds.trim().is_empty() {
                let _ = writeln!(text, "{:27}{bounds}", "");
            }
        }
    }
    if rows.len() > MOST_ENTITIES {
        let _ = writeln!(text, "  and {} more, in the HTML and JSON reports", rows.len() - MOST_ENTITIES);
    }
    text
}

fn timeline(report: &Report) -> String {
    let Some((timeline, class)) = report.timeline.as_ref().zip(leading_class(report)) else { return String::new() };
    let title = format!("By {}", timeline.unit);
    let name = &report.labels.names()[class];
    let mut text = format!("\n{title:<19}{:>8}  estimated share {name}\n", "posts");
    for period in &timeline.periods {
        let bar = period.figures.of_class.get(class).map_or(String::new(), |share| {
            let bar = "█".repeat((share.estimate * BAR as f64).round() as usize);
            format!("  {:>3.0}% {:<10} {bar}", 100.0 * share.estimate, interval(share, whole_points))
        });
        let _ =
            writeln!(text, "  {:<17}{:>8}{}", timeline.name(period), thousands(period.figures.posts), bar.trim_end());
    }
    text
}

fn agreement(report: &Report) -> String {
    let agreement = &report.survey.agreement;
    if agreement.posts == 0 {
        return String::new();
    }
    let mut text = String::from("\nAgreement by label, in the whole project\n");
    for [label, cells @ ..] in
        [methods::AGREEMENT_COLUMNS.map(String::from)].into_iter().chain(methods::agreement_rows(agreement))
    {
        let _ = writeln!(text, "  {}{}", padded(&label, 17), cells.map(|cell| format!("{cell:>15}")).concat());
    }
    text.extend(methods::confusion(agreement).map(|sentence| textwrap::fill(&sentence, WIDTH) + "\n"));
    text
}

/// The question's labels go down, and as many of the largest groups across as there is room for.
fn crossing(crossing: &Crossing) -> String {
    const CELL: usize = 10;
    let mut text = format!("\n{}\n", textwrap::fill(&crossing_basis(crossing), WIDTH));
    let labels = &crossing.labels;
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
