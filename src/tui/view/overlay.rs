//! Help, the guidelines and similar posts.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::widgets::{digits, panel, scrolled};
use crate::tui::app::{App, Overlay};
use crate::tui::theme::Theme;
use crate::tui::wrap::wrap;

const WORDS: &str = "\nThe margin is the best score minus the second best. A post whose margin is under the threshold \
    is a close call. A word's pull is how hard it moves this post towards a label; its CC is how strongly it went with that label in training.";
const NO_GUIDELINES: &str = "This project has no guidelines. To add them, run: closecall review --guidelines FILE";
const COLUMN: usize = 38;

pub fn draw(app: &mut App, frame: &mut Frame, area: Rect) {
    let width = usize::from(panel("").inner(area).width);
    let (title, lines) = match &app.overlay {
        Some(Overlay::Guidelines(text)) => {
            ("Guidelines", wrap(if text.trim().is_empty() { NO_GUIDELINES } else { text }, &[], width))
        }
        Some(Overlay::Similar(posts)) if posts.is_empty() => {
            ("Similar posts", wrap("No other post shares a word with this one.", &[], width))
        }
        Some(Overlay::Similar(posts)) => {
            let lines = posts.iter().flat_map(|(stored, label)| {
                let name = label.map_or("undecided", |label| app.session.labels().name(label));
                let style = label.map_or(Theme::FAINT, |label| app.theme.label(label).bold());
                wrap(&format!("{name}  {}\n", stored.post.text), &[(0..name.len(), style)], width)
            });
            ("Similar posts: decided, then undecided", lines.collect())
        }
        _ => ("Help", help(app, width)),
    };
    scrolled(app, lines, panel(title), frame, area);
}

fn help(app: &App, width: usize) -> Vec<Line<'static>> {
    let entries = Vec::from_iter([(digits(app.session.labels()), "Label the post")].into_iter().chain(app.keys.help()));
    let rows = entries.len().div_ceil((width / COLUMN).clamp(1, 2));
    let entry = |(keys, meaning): &(String, &str)| {
        [Span::styled(format!("{keys:>7} "), Theme::STRONG), format!("{meaning:<30}").into()]
    };
    let line = |row| Line::from_iter(entries.iter().skip(row).step_by(rows).flat_map(entry));
    (0..rows).map(line).chain(wrap(WORDS, &[], width)).collect()
}
