//! Draws the state: the frame here, and each screen in a file of its own.

mod card;
mod done;
mod help;

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType, Padding};

use super::app::{App, Notice};
use super::keys::{Command, binding};
use super::theme::Theme;
use crate::label::Source;
use crate::text::display::{count, one_line, thousands};

pub fn draw(app: &mut App, frame: &mut Frame) {
    let edge = Constraint::Length(u16::from(frame.area().height >= 12));
    let [title, progress, body, notice, hints] =
        Layout::vertical([edge, edge, Constraint::Fill(1), edge, Constraint::Length(1)]).areas(frame.area());
    let name = app.session.project().path().file_name().unwrap_or_default().to_string_lossy();
    frame.render_widget(Line::from(vec![" closecall".bold(), format!(" · {}", one_line(&name, 40)).into()]), title);
    draw_progress(app, frame, progress);
    match app.session.card().cloned() {
        _ if app.shows_help => help::draw(app, frame, body),
        Some(card) => card::draw(app, &card, frame, body),
        None => done::draw(app, frame, body),
    }
    let has_failed = matches!(app.notice, Some(Notice::Failure(_)));
    if has_failed && notice.is_empty() {
        return draw_notice(app, frame, hints);
    }
    draw_notice(app, frame, notice);
    draw_hints(app, frame, hints);
}

fn draw_progress(app: &App, frame: &mut Frame, area: Rect) {
    let counts = app.session.counts();
    let decided = counts.of(Source::Human);
    let mut text = format!("  {} decided · {} left", thousands(decided), count(counts.close_calls, "close call"));
    text.extend(counts.expected_accuracy().map(|share| format!(" · about {:.0}% right", 100.0 * share)));
    let width = usize::from(area.width).saturating_sub(text.chars().count() + 2).min(20);
    let full = (width * decided).div_ceil((decided + counts.close_calls).max(1));
    let line =
        vec![" ".into(), "█".repeat(full).into(), Span::styled("░".repeat(width - full), Theme::FAINT), text.into()];
    frame.render_widget(Line::from(line), area);
}

fn draw_notice(app: &App, frame: &mut Frame, area: Rect) {
    let training = match app.session.labels_changed {
        _ if app.session.is_retraining() => "retraining… ".into(),
        Some(changed) => format!("retrained: {} changed ", count(changed, "label")),
        None => String::new(),
    };
    let training = if area.width < 70 { String::new() } else { training };
    let room = usize::from(area.width).saturating_sub(training.len() + 3);
    let line = match &app.notice {
        Some(Notice::Failure(cause)) => {
            return frame.render_widget(Line::from(format!(" {} ", one_line(cause, 200))).bold().reversed(), area);
        }
        Some(Notice::Remark(remark)) => Line::from(format!(" {}", one_line(remark, room))),
        Some(Notice::Step(what, text, label)) => {
            let (name, style) = label
                .map_or(("skipped", Style::new()), |label| (app.session.labels().name(label), app.theme.label(label)));
            let text = one_line(text, room.saturating_sub(what.len() + name.len() + 7));
            Line::from(vec![format!(" {what}: \"{text}\" → ").into(), Span::styled(name, style.bold())])
        }
        None => Line::default(),
    };
    frame.render_widget(Line::styled(training, Theme::FAINT).right_aligned(), area);
    frame.render_widget(line, area);
}

/// The keys on offer now. On a narrow screen they give way from the right, but help and quit stay.
fn draw_hints(app: &App, frame: &mut Frame, area: Rect) {
    use Command::*;
    let offered: &[Command] = match app.session.card() {
        _ if app.shows_help => return frame.render_widget(Line::from(" Any key closes this help"), area),
        Some(_) => &[Label(0), Accept, Irrelevant, Skip, Undo, Help, Quit],
        None => &[GoOn, Undo, Help, Quit],
    };
    let hint = |&command: &Command| match binding(command) {
        Some(binding) => (binding.keys().next().unwrap_or_default().to_owned(), binding.hint),
        None => (format!("1-{}", app.session.labels().classes()), "label"),
    };
    let mut hints = Vec::from_iter(offered.iter().map(hint));
    while hints.len() > 2
        && hints.iter().map(|(key, hint)| key.chars().count() + hint.len() + 3).sum::<usize>() > area.width.into()
    {
        hints.remove(hints.len() - 3);
    }
    let spans = hints
        .into_iter()
        .flat_map(|(key, hint)| [Span::styled(format!(" {key}"), Theme::STRONG), format!(" {hint} ").into()]);
    frame.render_widget(Line::from_iter(spans), area);
}

fn panel<'a>(title: &str) -> Block<'a> {
    let title =
        if title.is_empty() { Span::default() } else { Span::styled(format!(" {title} "), Style::new().not_dim()) };
    Block::bordered()
        .border_type(BorderType::Rounded)
        .border_style(Theme::FAINT)
        .title(title)
        .padding(Padding::horizontal(1))
}

/// A bar `width` cells long, filled in eighths.
fn bar(share: f32, width: usize) -> String {
    let eighths = (share.clamp(0.0, 1.0) * 8.0 * width as f32).round() as usize;
    let filled = "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8];
    format!("{filled:<width$}")
}

/// `text` on one line, exactly `cells` wide.
fn padded(text: &str, cells: usize) -> String {
    let text = one_line(text, cells);
    let gap = cells - unicode_width::UnicodeWidthStr::width(text.as_str()).min(cells);
    text + &" ".repeat(gap)
}
