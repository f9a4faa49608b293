//! Under the scores of a tall window: how similar posts were labelled, and the last few decisions.

use anyhow::Result;
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::{Line, Span};
use ratatui::widgets::Paragraph;

use super::widgets::panel;
use crate::review::precedents::Precedent;
use crate::review::session::Card;
use crate::text::display::{one_line, padded};
use crate::tui::app::App;
use crate::tui::theme::Theme;

/// Two panels of two lines each.
pub const LEAST_HEIGHT: u16 = 8;
const MOST_LINES: u16 = 8;

pub fn draw(app: &mut App, card: &Card, frame: &mut Frame, area: Rect) -> Result<()> {
    let [upper, lower] =
        Layout::vertical([Constraint::Fill(1); 2]).areas(Rect { height: area.height.min(2 * MOST_LINES + 4), ..area });
    let lines = |area: Rect| usize::from(area.height - 2);
    let project = app.session.project();
    app.precedents.catch_up(project)?;
    let similar = app.precedents.most_like(project, &card.stored, lines(upper))?;
    let latest = app.precedents.latest(project, lines(lower))?;
    list(app, ["Similar labelled posts", "No labelled post shares a word with this one."], &similar, frame, upper);
    list(app, ["Latest decisions", "None yet."], &latest, frame, lower);
    Ok(())
}

fn list(app: &App, [title, if_none]: [&str; 2], posts: &[Precedent], frame: &mut Frame, area: Rect) {
    let (block, labels) = (panel(title), app.session.labels());
    let width = usize::from(block.inner(area).width);
    let name_width = labels.longest_name().max("irrelevant".len()).min(width / 3) + 2;
    let mut lines = Vec::from_iter(posts.iter().map(|Precedent { text, label }| {
        let name = Span::styled(padded(labels.name(*label), name_width), app.theme.label(*label));
        Line::from(vec![name, one_line(text, width.saturating_sub(name_width)).into()])
    }));
    if lines.is_empty() {
        lines.push(Line::styled(if_none, Theme::FAINT));
    }
    frame.render_widget(Paragraph::new(lines).block(block), area);
}
