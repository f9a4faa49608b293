//! Every key, and how to read the pane.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use ratatui::widgets::Paragraph;

use super::panel;
use crate::tui::app::App;
use crate::tui::keys::BINDINGS;
use crate::tui::theme::Theme;

const WORDS: [(&str, &str); 3] = [
    ("margin", "The best score minus the second best"),
    ("pull", "How hard a word moves this post towards a label"),
    ("CC", "How strongly the word went with that label in training"),
];

pub fn draw(app: &App, frame: &mut Frame, area: Rect) {
    let entry = |name: String, meaning: String| {
        Line::from(vec![Span::styled(format!("{name:>10}  "), Theme::STRONG), meaning.into()])
    };
    let names = app.session.labels().names();
    let mut lines = vec![entry(format!("1-{}", names.len()), format!("Label: {}", names.join(", ")))];
    lines.extend(BINDINGS.iter().map(|binding| entry(Vec::from_iter(binding.keys()).join(" "), binding.help.into())));
    lines.push(Line::default());
    lines.extend(WORDS.map(|(word, meaning)| entry(word.into(), meaning.into())));
    frame.render_widget(Paragraph::new(lines).block(panel("Help")), area);
}
