//! The Stats tab: the accuracy first, then label shares, margins with the threshold on them, and the strongest terms.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Paragraph, Sparkline, SparklineBar};
use unicode_width::UnicodeWidthStr;

use super::accuracy;
use super::widgets::{bar, panel, scrolled_from};
use crate::text::display::{count, one_line, padded};
use crate::tui::app::App;
use crate::tui::theme::Theme;

/// With less room for each label, their terms go in rows.
const NARROWEST_COLUMN: usize = 18;

pub fn draw(app: &mut App, frame: &mut Frame, area: Rect) {
    // A small window has only what can be acted on: whether to stop, and the threshold.
    if area.height < 16 || area.width < 50 {
        let [top, bottom] = Layout::vertical([Constraint::Fill(1), Constraint::Length(5)]).areas(area);
        if top.height < 3 {
            return margins(app, frame, area);
        }
        accuracy::history(app, frame, top);
        return margins(app, frame, bottom);
    }
    // Both lists of labels scroll together.
    app.scroll = app.scroll.min(app.session.labels().classes());
    let middle = Constraint::Length((app.session.labels().classes() as u16 + 3).min(area.height / 3));
    let [top, middle, bottom] = Layout::vertical([Constraint::Fill(3), middle, Constraint::Fill(2)]).areas(area);
    let [history, confusions] = Layout::horizontal([Constraint::Fill(3), Constraint::Fill(2)]).areas(top);
    let [left, right] = Layout::horizontal([Constraint::Fill(2), Constraint::Fill(3)]).areas(middle);
    accuracy::history(app, frame, history);
    accuracy::confusions(app, frame, confusions);
    shares(app, frame, left);
    margins(app, frame, right);
    terms(app, frame, bottom);
}

fn shares(app: &App, frame: &mut Frame, area: Rect) {
    let block = panel("Merged labels");
    let counts = app.session.counts();
    let labels = app.session.labels();
    let room = usize::from(block.inner(area).width).saturating_sub(5);
    let name_width = (labels.longest_name() + 1).min(room * 2 / 3).max(11);
    let width = room.saturating_sub(name_width);
    let mut shares = Vec::from_iter(labels.all().zip(&counts.by_label));
    if labels.classes() > block.inner(area).height.into() {
        // The largest are those that get shown.
        shares.sort_by_key(|&(_, posts)| std::cmp::Reverse(posts));
    }
    let lines = shares.into_iter().map(|(label, &posts)| {
        let share = posts as f32 / counts.posts.max(1) as f32;
        Line::from(vec![
            padded(labels.name(label), name_width).into(),
            Span::styled(bar(share, width), app.theme.label(label)),
            format!("{:>4.0}%", 100.0 * share).into(),
        ])
    });
    scrolled_from(app.scroll, lines.collect(), block, frame, area);
}

fn margins(app: &App, frame: &mut Frame, area: Rect) {
    let threshold = app.stats.threshold;
    let widest = app.session.margins().end_of_axis();
    let close_calls = count(app.session.margins().count_under(threshold), "close call");
    let kept = if threshold == app.session.threshold() { "" } else { ", not kept yet" };
    let block = panel(&format!("Margins: {close_calls} under {threshold}{kept}"));
    let [chart, axis] = Layout::vertical([Constraint::Fill(1), Constraint::Length(1)]).areas(block.inner(area));
    frame.render_widget(block, area);

    let columns = usize::from(chart.width).max(1);
    let column = |margin: f32| ((margin / widest * columns as f32) as usize).min(columns - 1);
    let mut heights = vec![0; columns];
    app.session.margins().bins().for_each(|(margin, posts)| heights[column(margin)] += posts as u64);
    // The least that shows is an eighth of a row.
    let least = heights.iter().max().map_or(0, |&most: &u64| most.div_ceil(8 * u64::from(chart.height.max(1))));
    heights.iter_mut().filter(|height| **height > 0).for_each(|height| *height = least.max(*height));
    let style = |at| if at < column(threshold) { app.theme.class(0) } else { Theme::FAINT };
    frame.render_widget(
        Sparkline::default()
            .data(heights.iter().enumerate().map(|(at, &height)| SparklineBar::from(height).style(style(at)))),
        chart,
    );
    frame.render_widget(Line::from(Span::styled(widest.to_string(), Theme::FAINT)).right_aligned(), axis);
    let start = if column(threshold) > 0 { format!("{:<1$}", 0, column(threshold)) } else { String::new() };
    frame.render_widget(
        Line::from(vec![Span::styled(start, Theme::FAINT), Span::styled("▲", Style::new().bold().not_dim())]),
        axis,
    );
}

fn terms(app: &App, frame: &mut Frame, area: Rect) {
    let block = panel("Strongest terms in people's labels, by CC");
    let Some(counted) = &app.stats.of_labels else { return frame.render_widget(block, area) };
    let by_class = &counted.strongest_terms;
    if by_class.iter().all(Vec::is_empty) {
        return frame.render_widget(Paragraph::new("Label a few more posts to see them.").block(block), area);
    }
    let labels = app.session.labels();
    if by_class.len() * NARROWEST_COLUMN > area.width.into() {
        let line = |(class, terms): (usize, &Vec<(String, f32)>)| {
            let mut room = usize::from(area.width).saturating_sub(labels.longest_name() + 4);
            let fits = |term: &String| room.checked_sub(term.width()).map(|left| room = left).is_some();
            let terms = String::from_iter(
                terms.iter().map(|(word, cc)| format!("  {} {cc:.1}", one_line(word, 20))).take_while(fits),
            );
            Line::from(vec![
                Span::styled(padded(&labels.names()[class], labels.longest_name()), app.theme.class(class)),
                terms.into(),
            ])
        };
        let lines = Vec::from_iter(by_class.iter().enumerate().filter(|(_, terms)| !terms.is_empty()).map(line));
        scrolled_from(app.scroll, lines, block, frame, area);
        return;
    }
    let columns = Layout::horizontal(vec![Constraint::Fill(1); by_class.len()]).spacing(2).split(block.inner(area));
    frame.render_widget(block, area);
    let strongest = by_class.iter().flatten().fold(0.0, |most: f32, term| most.max(term.1));
    for (class, (terms, &column)) in by_class.iter().zip(&*columns).enumerate() {
        let style = app.theme.class(class);
        let word_width = usize::from(column.width).min(12);
        let bar_width = usize::from(column.width).saturating_sub(word_width + 5);
        let line = |(word, cc): &(String, f32)| {
            Line::from(vec![
                (padded(word, word_width.saturating_sub(1)) + " ").into(),
                Span::styled(bar(cc / strongest, bar_width), style),
                format!("{cc:>5.1}").into(),
            ])
        };
        let name = Line::styled(app.session.labels().names()[class].as_str(), style.bold());
        frame.render_widget(Paragraph::new(Vec::from_iter([name].into_iter().chain(terms.iter().map(line)))), column);
    }
}
