//! The report as one page with no script, which works offline and prints well. `html!` escapes all text.

use anyhow::Result;
use maud::{DOCTYPE, Html, html};

use super::charts::{css_colour, over_time};
use super::phrases::{
    Table, basis, crossing_basis, crossing_tables, crossings, entity_name, figures, interval, tables, topic_classes,
    topic_size, topics_by_entity, whole_points,
};
use super::{findings, methods};
use crate::report::{Crossing, Figures, Report};
use crate::text::display::{defuse, thousands};

pub fn write(report: &Report, title: &str) -> Result<String> {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                title { (defuse(title)) }
                style { (Html::from_already_escaped_const(include_str!("report.css"))) }
            }
            body {
                h1 { (defuse(title)) small { (findings::period(report).unwrap_or_default()) } }
                ul.findings { @for sentence in findings::sentences(report) { li { (defuse(&sentence)) } } }
                div.figures {
                    @for (name, figure, spell) in figures(report, &report.overall) {
                        div { (name) strong { (spell(figure.estimate)) } small { (interval(&figure, spell)) } }
                    }
                }
                (bar(&report.overall))
                (legend(report))
                p.remark { (basis(report)) }
                @for each in tables(report) { (table(report, &each)) }
                @for crossed in crossings(report) { (crossing(crossed)) }
                (timeline(report)?)
                (topics(report))
                (agreement(report))
                h2 { "How the labels were made" }
                p { (methods::paragraph(report)) }
            }
        }
    };
    Ok(page.into_string())
}

fn bar(shares: &Figures) -> Html {
    let style = |class, share: f64| format!("width: {:.2}%; background: {}", 100.0 * share, css_colour(class));
    html! { div.bar { @for (class, share) in shares.of_class.iter().enumerate() { span style=(style(class, share.estimate)) {} } } }
}

fn legend(report: &Report) -> Html {
    html! {
        p.legend {
            @for (class, name) in report.labels.names().iter().enumerate() { span { i style={ "background: " (css_colour(class)) } {} (name) } }
        }
    }
}

fn table(report: &Report, Table { title, rows }: &Table) -> Html {
    html! {
        h2 { (title) }
        div.scrolls { table {
            thead { tr { th {} th.wide {} @for (name, ..) in figures(report, &report.overall) { th { (name) } } } }
            @for row in rows {
                tr {
                    th { bdi { (defuse(row.name)) } small { (row.posts) @if row.of.posts == 1 { " post" } @else { " posts" } } }
                    td.wide { @if row.are_shares { (bar(row.of)) } }
                    @for (_, figure, spell) in &row.figures {
                        td { (spell(figure.estimate)) small { (interval(figure, whole_points)) } }
                    }
                }
            }
        } }
    }
}

fn agreement(report: &Report) -> Html {
    let agreement = &report.survey.agreement;
    html! {
        @if agreement.posts > 0 {
            h2 { "Agreement by label, in the whole project" }
            div.scrolls { table {
                thead { tr { @for name in methods::AGREEMENT_COLUMNS { th { (name) } } } }
                @for [label, cells @ ..] in methods::agreement_rows(agreement) {
                    tr { th { bdi { (label) } } @for cell in cells { td { (cell) } } }
                }
            } }
            p.remark { (methods::confusion(agreement).unwrap_or_default()) }
        }
    }
}

fn crossing(crossing: &Crossing) -> Html {
    html! {
        @for (by, groups) in crossing_tables(crossing) {
            h2 { (crossing.question) " by " (by) }
            div.scrolls { table {
                thead { tr { th {} @for (name, _) in groups { th { bdi { (defuse(entity_name(name))) } } } } }
                @for (place, label) in crossing.labels.all().enumerate() {
                    tr {
                        th { bdi { (crossing.labels.name(label)) } }
                        @for (_, posts) in groups { td { (thousands(posts[place])) } }
                    }
                }
            } }
        }
        p.remark { (crossing_basis(crossing)) }
    }
}

fn timeline(report: &Report) -> Result<Html> {
    let Some(timeline) = &report.timeline else { return Ok(html! {}) };
    let chart = |width| over_time(timeline, report.labels.classes(), width).map(Html::from_already_escaped);
    Ok(html! {
        section {
            h2 { "Shares and posts by " (timeline.unit) }
            div.wide { (chart(860)?) }
            div.narrow { (chart(380)?) }
            (legend(report))
            @if timeline.periods.iter().flat_map(|period| &period.figures.of_class).any(|share| share.low < share.high) {
                p.remark { "The bands are 95% intervals." }
            }
        }
    })
}

fn topics(report: &Report) -> Html {
    html! {
        @if let Some((heading, entities)) = topics_by_entity(report) {
            h2 { (heading) }
            dl { @for (name, topics) in entities { dt { bdi { (defuse(name)) } } dd { (defuse(&topics)) } } }
        }
        @for (label, topics) in topic_classes(report) {
            h2 { "What drives " (label) " posts" }
            p.remark { "Ranked by size, by how much of the talk about it is " (label) ", and by growth." }
            ol {
                @for topic in topics {
                    li {
                        h3 { (defuse(&topic.name)) small { (topic_size(topic, label)) } }
                        @for post in &topic.typical { blockquote dir="auto" { (defuse(post)) } }
                    }
                }
            }
        }
    }
}
