//! What decides whether to stop: the accuracy as the reviews went on, and the labels that get confused.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::symbols::Marker;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Axis, Chart, Dataset, GraphType, Paragraph};

use super::bars;
use super::widgets::{heading, panel};
use crate::measure::estimate::Estimate;
use crate::review::evidence::what_it_takes;
use crate::text::display::{count, one_line, thousands};
use crate::tui::app::App;
use crate::tui::keys::Command;
use crate::tui::theme::Theme;
use crate::tui::wrap::wrap;

pub fn history(app: &App, frame: &mut Frame, area: Rect) {
    let counts = app.session.counts();
    let history = app.session.accuracy_history();
    let interval = counts.accuracy_interval().filter(|_| counts.unread() > 0);
    let title = interval.map_or("Right labels".into(), |(low, high)| {
        format!("Right: between {:.0}% and {:.0}%", 100.0 * low, 100.0 * high)
    });
    let mut block = panel(&title);
    if let Some((outlook, _)) = bars::outlook(app) {
        block = block.title_bottom(heading(&one_line(&outlook, usize::from(area.width).saturating_sub(4))));
    }
    let (Some(_), [(first, _), .., (last, _)]) = (interval, history) else {
        let text = match interval {
            _ if counts.unread() == 0 => "People have labelled every post.".into(),
            Some(_) => "This will be a chart once you have reviewed more.".into(),
            None => format!(
                "Not known yet. That takes {}. {} starts an audit.",
                what_it_takes(app.session.project().sources_of_hints().next().is_some()),
                app.keys.hint(Command::Audit).0
            ),
        };
        let lines = wrap(&text, &[], block.inner(area).width.into());
        return frame.render_widget(Paragraph::new(lines).block(block), area);
    };

    let curve = |figure: fn(Estimate) -> Option<f64>| {
        Vec::from_iter(history.iter().filter_map(|&(reviews, accuracy)| Some((reviews as f64, figure(accuracy)?))))
    };
    let (lows, highs) = (curve(|accuracy| accuracy.low), curve(|accuracy| accuracy.high));
    let reviews = [*first as f64, *last as f64];
    let target = reviews.map(|reviews| (reviews, counts.target));
    let least = lows.iter().fold(counts.target, |least, point| least.min(point.1));
    let most = highs.iter().fold(counts.target, |most, point| most.max(point.1));
    let range = [(least * 20.0).floor() / 20.0, (most * 20.0).ceil() / 20.0];
    let line = |points, style: Style| {
        Dataset::default().data(points).marker(Marker::Braille).graph_type(GraphType::Line).style(style)
    };
    let lines =
        vec![line(&target[..], app.theme.class(0)), line(&lows, app.theme.class(2)), line(&highs, app.theme.class(2))];
    let legend = Span::styled(format!(" target {:.0}% ", 100.0 * counts.target), app.theme.class(0).not_dim());
    let chart = Chart::new(lines)
        .x_axis(Axis::default().bounds(reviews).labels([thousands(*first), count(*last, "review")]).style(Theme::FAINT))
        .y_axis(
            Axis::default()
                .bounds(range)
                .labels(range.map(|share| format!("{:.0}%", 100.0 * share)))
                .style(Theme::FAINT),
        );
    frame.render_widget(chart.block(block.title(Line::from(legend).right_aligned())), area);
}

pub fn confusions(app: &App, frame: &mut Frame, area: Rect) {
    let mut block = panel("Guess → correction");
    let Some(counted) = &app.stats.of_labels else { return frame.render_widget(block, area) };
    let pace = app.stats.pace.map_or(String::new(), |pace| format!(", {pace:.0} a minute"));
    block = block.title_bottom(heading(&format!("in {}{pace}", count(counted.reviews, "review"))));
    let digits = counted.confusions.first().map_or(0, |&(_, posts)| thousands(posts).len());
    let room = usize::from(block.inner(area).width).saturating_sub(digits + 4);
    let mut lines = Vec::from_iter(counted.confusions.iter().map(|&((guess, label), posts)| {
        let [guess_name, name] = [guess, label].map(|label| app.session.labels().name(label));
        let guess_name = one_line(guess_name, (room / 2).max(room.saturating_sub(name.chars().count())));
        let name = one_line(name, room.saturating_sub(guess_name.chars().count()));
        Line::from(vec![
            format!("{:>digits$} ", thousands(posts)).into(),
            Span::styled(guess_name, app.theme.label(guess)),
            " → ".into(),
            Span::styled(name, app.theme.label(label)),
        ])
    }));
    if lines.is_empty() {
        lines.push("No guess has been corrected.".into());
    }
    frame.render_widget(Paragraph::new(lines).block(block), area);
}
