//! Wraps a post at words, by graphemes and cell widths.

use std::ops::Range;

use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use crate::text::display::defuse;

/// The lines of `text`, each at most `width` cells, with `marks` on its byte ranges.
pub fn wrap(text: &str, marks: &[(Range<usize>, Style)], width: usize) -> Vec<Line<'static>> {
    let mut lines = Vec::new();
    let (mut line, mut used) = (Vec::<Span>::new(), 0);
    for (at, grapheme) in text.grapheme_indices(true) {
        let shown = defuse(grapheme).replace('\t', " ");
        if shown.contains('\n') || grapheme == "\r" {
            lines.push(Line::from(std::mem::take(&mut line)));
            used = 0;
            continue;
        }
        let cells = shown.width();
        if cells == 0 || cells > width {
            continue;
        }
        if used + cells > width {
            let word_start = line
                .iter()
                .rposition(|span| span.content == " ")
                .filter(|_| shown != " ")
                .map_or(line.len(), |space| space + 1);
            let word = line.split_off(word_start);
            lines.push(Line::from(std::mem::replace(&mut line, word)));
            used = line.iter().map(Span::width).sum();
            if used + cells > width {
                lines.push(Line::from(std::mem::take(&mut line)));
                used = 0;
            }
            if shown == " " {
                continue;
            }
        }
        let style = marks.iter().find(|(range, _)| range.contains(&at)).map_or(Style::new(), |mark| mark.1);
        line.push(Span::styled(shown, style));
        used += cells;
    }
    lines.push(Line::from(line));
    lines
}
