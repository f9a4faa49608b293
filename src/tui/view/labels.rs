//! A list of labels with their descriptions: the whole codebook, or those that match what is being typed.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::Paragraph;

use super::widgets::{panel, with_count_of_hidden};
use crate::text::display::{one_line, padded};
use crate::tui::app::App;
use crate::tui::picker::Purpose;
use crate::tui::prompt::Prompt;
use crate::tui::theme::Theme;

/// Room for a short post, which must stay in view while its label is picked.
const POST_HEIGHT: u16 = 7;

/// Draws the list that the prompt calls for, if any, at the bottom of `area`, and returns what is left above.
pub fn draw(app: &App, frame: &mut Frame, area: Rect) -> Rect {
    let labels = app.session.labels();
    let (classes, selected, above) = match &app.prompt {
        Some(Prompt::Pick(picker)) => {
            let above = if picker.purpose == Purpose::Decide { POST_HEIGHT.min(area.height / 2) } else { 0 };
            (picker.matches(labels), Some(picker.selected), above)
        }
        Some(Prompt::Codebook(class)) => ((0..labels.classes()).collect(), Some(*class), 0),
        Some(Prompt::Write(..)) => ((0..labels.classes()).collect(), None, 0),
        _ => return area,
    };
    let height = if above == 0 { area.height } else { (labels.classes() as u16 + 2).min(area.height - above) };
    let [above, list] = Layout::vertical([Constraint::Fill(1), Constraint::Length(height)]).areas(area);
    let block = panel("Labels");
    let (inner, name_width) = (block.inner(list), labels.longest_name());
    let line = |(at, &class): (usize, &usize)| {
        let description = one_line(labels.description(class), usize::from(inner.width).saturating_sub(name_width + 5));
        let is_selected = Some(at) == selected;
        let line = Line::from(vec![
            Span::styled(format!("{:>2} ", labels.key(class)), Theme::STRONG),
            Span::styled(
                padded(&labels.names()[class], name_width),
                if is_selected { Style::new() } else { app.theme.class(class) },
            ),
            format!("  {description}").into(),
        ]);
        if is_selected { line.style(Style::new().reversed()) } else { line }
    };
    let top = (selected.unwrap_or(0) + 1).saturating_sub(inner.height.into());
    let mut lines = Vec::from_iter(classes.iter().enumerate().skip(top).map(line));
    if lines.is_empty() {
        lines.push(Line::styled("No label matches that.", Theme::FAINT));
    }
    let block = with_count_of_hidden(block, lines.len(), list);
    frame.render_widget(Paragraph::new(lines).block(block), list);
    above
}
