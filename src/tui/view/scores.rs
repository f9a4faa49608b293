//! The labels under a post, with the model's scores unless the post is labelled blind.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use ratatui::widgets::Paragraph;

use super::widgets::{bar, panel};
use crate::label::{Label, Labels};
use crate::review::session::Card;
use crate::text::display::{one_line, padded};
use crate::tui::app::App;
use crate::tui::keys::Command;
use crate::tui::theme::Theme;

/// With less room, a description would say nothing.
const SHORTEST_DESCRIPTION: usize = 16;
const BAR_BESIDE_DESCRIPTION: usize = 8;
/// The borders, a key, a short bar and a score.
const BESIDE_NAME: usize = 22;

/// Rounded down, so that a close call never looks as wide as the threshold.
pub fn margin(margin: f32) -> String {
    format!("{:.2}", (margin * 100.0).floor() / 100.0)
}

pub fn has_descriptions(labels: &Labels) -> bool {
    (0..labels.classes()).any(|class| !labels.description(class).is_empty())
}

/// The width at which every name is whole.
pub fn least_width(labels: &Labels) -> u16 {
    (labels.longest_name() + BESIDE_NAME) as u16
}

pub fn draw(app: &App, card: &Card, frame: &mut Frame, area: Rect) {
    let prediction = &card.prediction;
    let labels = app.session.labels();
    let is_blind = card.reason.is_blind();
    let irrelevance = prediction.relevance.filter(|_| !is_blind).map(|chance| 1.0 - chance);
    let mut rows = Vec::from_iter(labels.all().zip(prediction.scores.iter().copied().chain(irrelevance)));
    let title = if is_blind {
        "Your own judgement: no guess is shown".into()
    } else if let Some(label) = card.disputed {
        format!("Labelled {}, but:", labels.name(label))
    } else {
        format!("Margin {}", margin(prediction.margin))
    };
    let mut block = panel(&title);
    let inner = block.inner(area);
    if rows.len() > inner.height.into() {
        let more =
            format!(" {} more: press {} ", rows.len() - usize::from(inner.height), app.keys.hint(Command::Type).0);
        block = block.title_bottom(more);
        if !is_blind {
            let must_show = |label: Label| label == prediction.label() || Some(label) == card.disputed;
            rows.sort_by(|a, b| must_show(b.0).cmp(&must_show(a.0)).then(b.1.total_cmp(&a.1)));
        }
        rows.truncate(inner.height.into());
        rows.sort_by_key(|row| row.0);
    }

    // A bare 12 would invite the keys 1 and 2, which label two posts.
    let keys_of = |class: usize| match labels.key(class) {
        digit @ ..=9 => digit.to_string(),
        number => format!("{}{number}", app.keys.hint(Command::Type).0),
    };
    let key_width = keys_of(labels.classes() - 1).chars().count();
    let name_width = labels.longest_name().max(irrelevance.map_or(0, |_| labels.name(Label::Irrelevant).len()));
    let name_width = name_width.min(usize::from(inner.width).saturating_sub(key_width + 11));
    let room = usize::from(inner.width).saturating_sub(key_width + name_width + if is_blind { 2 } else { 11 });
    let bar_width = match room.checked_sub(BAR_BESIDE_DESCRIPTION + SHORTEST_DESCRIPTION) {
        _ if is_blind => 0,
        Some(_) if has_descriptions(labels) => BAR_BESIDE_DESCRIPTION,
        _ => room,
    };
    // Sums of coefficients have no upper bound.
    let full = prediction.scores.iter().fold(1.0, |most: f32, &score| most.max(score));
    let line = |&(label, score): &(Label, f32)| {
        let key = label.class().map_or_else(|| app.keys.hint(Command::Irrelevant).0, keys_of);
        let name = padded(labels.name(label), name_width) + " ";
        let colour = app.theme.label(label);
        let mut spans = vec![Span::styled(format!("{key:>key_width$} "), Theme::STRONG)];
        if is_blind {
            spans.push(Span::styled(name, colour));
        } else {
            let is_guess = label == prediction.label();
            let (emphasis, mark) =
                if is_guess { (Theme::STRONG, app.keys.hint(Command::Accept).0) } else { Default::default() };
            spans.extend([
                Span::styled(name, emphasis),
                Span::styled(bar(if label == Label::Irrelevant { score } else { score / full }, bar_width), colour),
                Span::styled(format!("{score:>7.2} {mark:1}"), emphasis),
            ]);
        }
        let description = label.class().map_or("", |class| labels.description(class));
        spans.push(Span::styled(
            format!(" {}", one_line(description, (room - bar_width).saturating_sub(1))),
            Theme::FAINT,
        ));
        Line::from(spans)
    };
    frame.render_widget(Paragraph::new(Vec::from_iter(rows.iter().map(line))).block(block), area);
}
