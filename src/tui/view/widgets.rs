//! The pieces that every screen is made of.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType, Padding, Paragraph};

use crate::label::Labels;
use crate::tui::app::App;
use crate::tui::theme::Theme;

pub fn heading(text: &str) -> Span<'static> {
    Span::styled(if text.is_empty() { String::new() } else { format!(" {text} ") }, Style::new().not_dim())
}

pub fn panel(title: &str) -> Block<'static> {
    Block::bordered()
        .border_type(BorderType::Rounded)
        .border_style(Theme::FAINT)
        .title(heading(title))
        .padding(Padding::horizontal(1))
}

/// Draws as many of `lines` as fit, from the pane's scroll position, and says if there are more.
pub fn scrolled(app: &mut App, lines: Vec<Line>, block: Block, frame: &mut Frame, area: Rect) {
    app.page = block.inner(area).height.max(1).into();
    app.scroll = scrolled_from(app.scroll, lines, block, frame, area);
}

/// The same from the line `first`, or from as near to it as the lines allow. Returns the line that it started from.
pub fn scrolled_from(first: usize, mut lines: Vec<Line>, mut block: Block, frame: &mut Frame, area: Rect) -> usize {
    let hidden = lines.len().saturating_sub(block.inner(area).height.max(1).into());
    let first = first.min(hidden);
    if hidden > first {
        block = block.title_bottom(Line::from(heading(&format!("↓ {} more", hidden - first))).right_aligned());
    }
    frame.render_widget(Paragraph::new(lines.split_off(first)).block(block), area);
    first
}

/// Says on a panel's border how many of its `lines` do not fit.
pub fn with_count_of_hidden(block: Block<'static>, lines: usize, area: Rect) -> Block<'static> {
    match lines.saturating_sub(block.inner(area).height.into()) {
        0 => block,
        hidden => block.title_bottom(Line::from(heading(&format!("{hidden} more"))).right_aligned()),
    }
}

/// A bar `width` cells long, filled in eighths.
pub fn bar(share: f32, width: usize) -> String {
    let eighths = (share.clamp(0.0, 1.0) * 8.0 * width as f32).round() as usize;
    let filled = "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8];
    format!("{filled:<width$}")
}

/// The digits that give labels, as in `1-3`.
pub fn digits(labels: &Labels) -> String {
    format!("{}-{}", labels.key(0), labels.key(labels.classes() - 1).min(9))
}
