//! The words that move a post's scores.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use ratatui::widgets::Paragraph;

use super::widgets::{heading, panel};
use crate::label::Labels;
use crate::model::Term;
use crate::review::session::Card;
use crate::text::display::padded;
use crate::tui::app::App;
use crate::tui::theme::Theme;

pub const MOST_TERMS: usize = 6;
/// The narrowest that this panel can be and stay readable, in cells.
pub const LEAST_WIDTH: u16 = 36;
const NUMBERS_WIDTH: usize = 13;
const WORD_WIDTH: usize = 16;
/// What the two numbers are. The first that fits is shown.
const LEGENDS: [&str; 3] = [
    "pull: its weight in this post · CC: its correlation coefficient",
    "pull: weight here · CC: correlation",
    "CC: correlation coefficient",
];

/// The width at which the labels' names are whole.
pub fn full_width(labels: &Labels) -> u16 {
    (WORD_WIDTH + labels.longest_name() + NUMBERS_WIDTH + 5) as u16
}

/// The terms that a person would accept as reasons, the strongest first. Among many labels, a pull towards one that is
/// far behind explains nothing.
pub fn reasons(card: &Card) -> impl Iterator<Item = &Term> {
    let scores = &card.prediction.scores;
    let is_in_the_running = |class: usize| scores.iter().filter(|&&other| other > scores[class]).count() < 3;
    card.terms.iter().filter(move |term| term.is_a_reason() && is_in_the_running(term.strongest().0))
}

pub fn draw(app: &App, card: &Card, frame: &mut Frame, area: Rect) {
    let columns = Line::from(vec![heading("pull"), "──".into(), heading("CC")]).right_aligned();
    let legend = LEGENDS.into_iter().find(|legend| legend.chars().count() + 4 <= area.width.into());
    let block = panel("Why").title(columns).title_bottom(legend.map_or(String::new(), |legend| format!(" {legend} ")));
    let room = usize::from(block.inner(area).width).saturating_sub(NUMBERS_WIDTH + 1);
    let name_width = app.session.labels().longest_name().min(room.saturating_sub(WORD_WIDTH).max(room / 2)).max(9);
    let word_width = room.saturating_sub(name_width);
    let mut lines = Vec::from_iter(reasons(card).take(block.inner(area).height.into()).map(|term| {
        let (class, pull) = term.strongest();
        // A negated word's coefficient is that of the word alone, which says the opposite.
        let correlation = term.correlation.as_ref().filter(|_| !term.is_negated);
        let correlation = correlation.map_or("–".into(), |correlation| format!("{:.1}", correlation[class]));
        let word = if term.is_negated { format!("(not) {}", term.word) } else { term.word.clone() };
        Line::from(vec![
            padded(&word, word_width).into(),
            Span::styled(
                format!(" {}", padded(&app.session.labels().names()[class], name_width)),
                app.theme.class(class),
            ),
            format!("{pull:>+7.2}{correlation:>6}").into(),
        ])
    }));
    if lines.is_empty() {
        lines.push(Line::styled("No single word says much.", Theme::FAINT));
    }
    frame.render_widget(Paragraph::new(lines).block(block), area);
}
