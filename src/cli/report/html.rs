//! The report as one page with no script, which works offline and prints well. `html!` escapes all text.

use anyhow::Result;
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::charts::{css_colour, over_time};
use super::phrases::{
    basis, crossing_basis, crossing_tables, entity_name, figures, interval, provenance, subject, topic_classes,
    topic_size,
};
use crate::report::{Crossing, Report, Shares};
use crate::text::display::{count, defuse, thousands};

pub fn write(report: &Report, project: &str) -> Result<String> {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                title { (project) ": closecall report" }
                style { (PreEscaped(include_str!("report.css"))) }
            }
            body {
                h1 { (project) small { (subject(report)) } }
                div.figures {
                    @for (name, figure, spell) in figures(report, &report.overall) {
                        div { (name) strong { (spell(figure.estimate)) } small { (interval(&figure, spell)) } }
                    }
                }
                (bar(&report.overall))
                (legend(report))
                p.remark { (basis(report)) }
                @if !report.entities.is_empty() { (entities(report)) }
                @for crossed in &report.crossings { (crossing(crossed)) }
                (timeline(report)?)
                (topics(report))
                h2 { "How the labels were made" }
                dl { @for (name, line) in provenance(report) { dt { (name) } dd { (line) } } }
            }
        }
    };
    Ok(page.into_string())
}

fn bar(shares: &Shares) -> Markup {
    let style = |class, share: f64| format!("width: {:.2}%; background: {}", 100.0 * share, css_colour(class));
    html! { div.bar { @for (class, share) in shares.of_class.iter().enumerate() { span style=(style(class, share.estimate)) {} } } }
}

fn legend(report: &Report) -> Markup {
    html! {
        p.legend {
            @for (class, name) in report.labels.names().iter().enumerate() { span { i style={ "background: " (css_colour(class)) } {} (name) } }
        }
    }
}

fn entities(report: &Report) -> Markup {
    html! {
        h2 { "By entity" }
        div.scrolls { table {
            thead { tr { th { "Entity" } th.wide {} @for (name, ..) in figures(report, &report.overall) { th { (name) } } } }
            @for (name, shares) in &report.entities {
                tr {
                    th { bdi { (defuse(entity_name(name))) } small { (count(shares.posts, "post")) } }
                    td.wide { (bar(shares)) }
                    @for (_, figure, spell) in figures(report, shares) {
                        td { (spell(figure.estimate)) small { (interval(&figure, |bound| format!("{:.0}", 100.0 * bound))) } }
                    }
                }
            }
        } }
    }
}

fn crossing(crossing: &Crossing) -> Markup {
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

fn timeline(report: &Report) -> Result<Markup> {
    let Some(timeline) = &report.timeline else { return Ok(html! {}) };
    let chart = |width| over_time(timeline, report.labels.classes(), width).map(PreEscaped);
    Ok(html! {
        section {
            h2 { "Shares and posts by " (timeline.unit) }
            div.wide { (chart(860)?) }
            div.narrow { (chart(380)?) }
            (legend(report))
            p.remark {
                "From people's labels and the model's probabilities, uncorrected by any audit."
                @if timeline.undated > 0 { " Posts with no usable time: " (thousands(timeline.undated)) "." }
            }
        }
    })
}

fn topics(report: &Report) -> Markup {
    html! {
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
