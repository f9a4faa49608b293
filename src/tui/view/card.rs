//! The post under review, its scores, and why.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Padding, Paragraph};

use super::{bar, padded, panel};
use crate::review::session::Card;
use crate::text::display::one_line;
use crate::tui::app::App;
use crate::tui::theme::Theme;
use crate::tui::wrap::wrap;

const MOST_TERMS: usize = 6;
/// Longer lines are hard to read.
const WIDEST_TEXT: usize = 110;

pub fn draw(app: &mut App, card: &Card, frame: &mut Frame, area: Rect) {
    let classes = card.prediction.scores.len();
    let rows = if area.height >= 16 { classes.max(MOST_TERMS) } else { classes } as u16 + 2;
    let lower = if area.height >= rows + 3 { rows } else { 0 };
    // In a tall window the scores stay near the post.
    let [post, lower, _] = Layout::vertical([
        Constraint::Length((area.height - lower).min(16)),
        Constraint::Length(lower),
        Constraint::Fill(1),
    ])
    .areas(area);
    let why_width = if area.width >= 70 { area.width * 11 / 20 } else { 0 };
    let [scores, why] = Layout::horizontal([Constraint::Fill(1), Constraint::Length(why_width)]).areas(lower);
    draw_post(app, card, frame, post);
    draw_scores(app, card, frame, scores);
    draw_why(app, card, frame, why);
}

fn draw_post(app: &mut App, card: &Card, frame: &mut Frame, area: Rect) {
    let post = &card.stored.post;
    let is_handle = !post.author.is_empty() && !post.author.contains(' ') && !post.author.starts_with('@');
    let author = format!("{}{}", if is_handle { "@" } else { "" }, post.author);
    let day = post.time.get(..10).and_then(|day| day.parse::<jiff::civil::Date>().ok());
    let day = day.map_or(post.time.to_string(), |day| day.strftime("%-d %b %Y").to_string());
    let covers = if card.covers > 1 { format!("covers {} posts", card.covers) } else { String::new() };
    let about = [&*post.entity, &author, &day, &covers].map(|part| one_line(part, 24));
    let title = Vec::from_iter(about.into_iter().filter(|part| !part.is_empty())).join(" · ");
    let roomy = u16::from(area.height >= 8);
    let mut block = panel(&title).padding(Padding::symmetric(1 + roomy, roomy));

    let strongest = card.terms.first().map_or(0.0, |term| term.strongest().1);
    let deciding = card.terms.iter().take(MOST_TERMS).filter(|term| term.strongest().1 >= strongest / 4.0);
    let marks = Vec::from_iter(deciding.flat_map(|term| {
        let style = app.theme.class(term.strongest().0).bold().underlined();
        term.spans.iter().map(move |span| (span.clone(), style))
    }));
    let inner = block.inner(area);
    let width = usize::from(inner.width).min(WIDEST_TEXT);
    let mut lines = wrap(&post.text, &marks, width);
    if !post.title.is_empty() {
        let title = format!("\n↳ {}", post.title);
        lines.extend(wrap(&title, &[(0..title.len(), Style::new().italic())], width));
    }

    let hidden = lines.len().saturating_sub(inner.height.into());
    app.scroll = app.scroll.min(hidden);
    if hidden > app.scroll {
        block = block.title_bottom(
            Line::styled(format!(" ↓ {} more ", hidden - app.scroll), Style::new().not_dim()).right_aligned(),
        );
    }
    frame.render_widget(Paragraph::new(lines.split_off(app.scroll)).block(block), area);
}

fn draw_scores(app: &App, card: &Card, frame: &mut Frame, area: Rect) {
    let (prediction, names) = (&card.prediction, app.session.labels().names());
    let block = panel(&format!("Margin {:.2}", (prediction.margin * 100.0).floor() / 100.0));
    let name_width = names.iter().map(|name| name.chars().count()).max().unwrap_or(0).min(12);
    let bar_width = usize::from(block.inner(area).width).saturating_sub(name_width + 12);
    // Sums of coefficients have no upper bound.
    let full = prediction.scores.iter().fold(1.0, |most: f32, &score| most.max(score));
    let lines = names.iter().zip(&prediction.scores).enumerate().map(|(class, (name, &score))| {
        let is_best = class == prediction.class;
        let emphasis = if is_best { Theme::STRONG } else { Style::new() };
        Line::from(vec![
            Span::styled(format!("{} ", class + 1), Theme::STRONG),
            Span::styled(padded(name, name_width) + " ", emphasis),
            Span::styled(bar(score / full, bar_width), app.theme.class(class)),
            Span::styled(format!("{score:>7.2}{}", if is_best { " ⏎" } else { "" }), emphasis),
        ])
    });
    frame.render_widget(Paragraph::new(Vec::from_iter(lines)).block(block), area);
}

fn draw_why(app: &App, card: &Card, frame: &mut Frame, area: Rect) {
    let heading = |text| Span::styled(text, Style::new().not_dim());
    let block = panel("Why").title(Line::from(vec![heading(" pull "), "───".into(), heading(" CC ")]).right_aligned());
    let word_width = usize::from(block.inner(area).width).saturating_sub(24);
    let mut lines = Vec::from_iter(card.terms.iter().take(block.inner(area).height.into()).map(|term| {
        let (class, pull) = term.strongest();
        let correlation =
            term.correlation.as_ref().map_or("–".into(), |correlation| format!("{:.1}", correlation[class]));
        Line::from(vec![
            padded(&term.word, word_width).into(),
            Span::styled(format!(" {}", padded(&app.session.labels().names()[class], 9)), app.theme.class(class)),
            format!("{pull:>+7.2}{correlation:>7}").into(),
        ])
    }));
    if lines.is_empty() {
        lines.push(Line::styled("The model knows none of these words.", Theme::FAINT));
    }
    frame.render_widget(Paragraph::new(lines).block(block), area);
}
