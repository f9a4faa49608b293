//! Draws the state. Each screen has a file of its own.

mod bars;
mod browse;
mod card;
mod done;
mod hints;
mod overlay;
mod stats;

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType, Padding, Paragraph};

use super::app::{App, Notice, Tab};
use super::theme::Theme;

pub fn draw(app: &mut App, frame: &mut Frame) {
    let edge = Constraint::Length(u16::from(frame.area().height >= 12));
    let [title, progress, body, notice, hints] =
        Layout::vertical([edge, edge, Constraint::Fill(1), edge, Constraint::Length(1)]).areas(frame.area());
    bars::title(app, frame, title);
    bars::progress(app, frame, progress);
    let card = if app.tab == Tab::Review { app.session.card() } else { app.browser.open.as_ref() };
    match (app.tab, card.cloned()) {
        _ if app.overlay.is_some() => overlay::draw(app, frame, body),
        (Tab::Stats, _) => stats::draw(app, frame, body),
        (_, Some(card)) => card::draw(app, &card, frame, body),
        (Tab::Browse, None) => browse::draw(app, frame, body),
        (Tab::Review, None) => done::draw(app, frame, body),
    }
    // However small the window, a decision that was not stored must show.
    if notice.is_empty() && matches!(app.notice, Some(Notice::Failure(_))) {
        return bars::notice(app, frame, hints);
    }
    bars::notice(app, frame, notice);
    hints::draw(app, frame, hints);
}

fn heading(text: &str) -> Span<'static> {
    Span::styled(if text.is_empty() { String::new() } else { format!(" {text} ") }, Style::new().not_dim())
}

fn panel(title: &str) -> Block<'static> {
    Block::bordered()
        .border_type(BorderType::Rounded)
        .border_style(Theme::FAINT)
        .title(heading(title))
        .padding(Padding::horizontal(1))
}

/// Draws as many of `lines` as fit, from the pane's scroll position, and says if there are more.
fn scrolled(app: &mut App, mut lines: Vec<Line>, mut block: Block, frame: &mut Frame, area: Rect) {
    app.page = block.inner(area).height.max(1).into();
    let hidden = lines.len().saturating_sub(app.page);
    app.scroll = app.scroll.min(hidden);
    if hidden > app.scroll {
        block = block.title_bottom(Line::from(heading(&format!("↓ {} more", hidden - app.scroll))).right_aligned());
    }
    frame.render_widget(Paragraph::new(lines.split_off(app.scroll)).block(block), area);
}

/// A bar `width` cells long, filled in eighths.
fn bar(share: f32, width: usize) -> String {
    let eighths = (share.clamp(0.0, 1.0) * 8.0 * width as f32).round() as usize;
    let filled = "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8];
    format!("{filled:<width$}")
}
