//! The post under review, its scores, and why.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Style;
use ratatui::widgets::Padding;

use super::why::{self, MOST_TERMS};
use super::widgets::{heading, panel, scrolled};
use super::{bars, precedents, scores};
use crate::label::Labels;
use crate::post::Hint;
use crate::review::session::Card;
use crate::review::team::opinions_in_words;
use crate::text::display::{count, one_line};
use crate::tui::app::App;
use crate::tui::prompt::Prompt;
use crate::tui::wrap::wrap;

/// Longer lines are hard to read.
const WIDEST_TEXT: usize = 110;

/// The post keeps at least this many rows, however many labels there are.
const POST_HEIGHT: u16 = 6;
/// In a tall window it takes no more than this, unless its text needs it.
const USUAL_POST_HEIGHT: u16 = 9;
const TALLEST_POST: u16 = 16;

pub fn draw(app: &mut App, card: &Card, frame: &mut Frame, area: Rect) {
    let classes = card.prediction.scores.len() + usize::from(card.prediction.relevance.is_some());
    // A short window shows up to four labels whole. It cuts a longer list to three, to leave the post one more row.
    let fewest = if classes > 4 { 3 } else { 4 };
    let classes = classes.min(area.height.saturating_sub(POST_HEIGHT + 2).max(fewest).into());
    let rows = if area.height >= 16 && !card.reason.is_blind() { classes.max(MOST_TERMS) } else { classes } as u16 + 2;
    let is_picking = matches!(app.prompt, Some(Prompt::Pick(_)));
    let lower = if area.height >= rows + 3 && !is_picking { rows } else { 0 };
    let text_lines =
        wrap(&card.stored.post.text, &[], usize::from(area.width).saturating_sub(6).min(WIDEST_TEXT)).len();
    // With its borders, its padding and a hint or a note.
    let wanted = (text_lines.min(TALLEST_POST.into()) as u16 + 6).clamp(USUAL_POST_HEIGHT, TALLEST_POST);
    let has_precedents =
        lower > 0 && !card.reason.is_blind() && area.height >= wanted + lower + precedents::LEAST_HEIGHT;
    let post = Constraint::Length(if has_precedents { wanted } else { (area.height - lower).min(TALLEST_POST) });
    let [post, lower, rest] = Layout::vertical([post, Constraint::Length(lower), Constraint::Fill(1)]).areas(area);
    let why_width = if card.reason.is_blind() { 0 } else { why_width(app.session.labels(), area.width) };
    let [scores, why] = Layout::horizontal([Constraint::Fill(1), Constraint::Length(why_width)]).areas(lower);
    draw_post(app, card, frame, post);
    scores::draw(app, card, frame, scores);
    why::draw(app, card, frame, why);
    if has_precedents && let Err(error) = precedents::draw(app, card, frame, rest) {
        app.remark(format!("The earlier decisions cannot be read: {error:#}"));
    }
}

/// The width of the panel that explains the scores, or 0 if there is no room. It leaves room for the labels' names, and
/// takes no more than it needs if they have descriptions.
fn why_width(labels: &Labels, window: u16) -> u16 {
    let widest = if scores::has_descriptions(labels) { why::full_width(labels) } else { u16::MAX };
    let share = (u32::from(window) * 3 / 5) as u16;
    let width = share.min(widest).min(window.saturating_sub(scores::least_width(labels) + 6));
    if window >= 70 && width >= why::LEAST_WIDTH { width } else { 0 }
}

fn draw_post(app: &mut App, card: &Card, frame: &mut Frame, area: Rect) {
    let post = &card.stored.post;
    let is_handle = !post.author.is_empty() && !post.author.contains(' ') && !post.author.starts_with('@');
    let author = format!("{}{}", if is_handle { "@" } else { "" }, post.author);
    let day = post.time.get(..10).and_then(|day| day.parse::<jiff::civil::Date>().ok());
    let day = day.map_or(post.time.to_string(), |day| day.strftime("%-d %b %Y").to_string());
    let covers = if card.covers > 1 { format!("has {}", count(card.covers - 1, "duplicate")) } else { String::new() };
    let about = [&*post.entity, &author, &day, &covers].map(|part| one_line(part, 24));
    let title = Vec::from_iter(about.into_iter().filter(|part| !part.is_empty())).join(" · ");
    let roomy = u16::from(area.height >= 8);
    let mut block = panel(&title).padding(Padding::symmetric(1 + roomy, roomy));

    let strongest = why::reasons(card).next().map_or(0.0, |term| term.strongest().1);
    let deciding = why::reasons(card)
        .take(if card.reason.is_blind() { 0 } else { MOST_TERMS })
        .filter(|term| term.strongest().1 >= strongest / 4.0);
    let marks = Vec::from_iter(deciding.flat_map(|term| {
        let style = app.theme.class(term.strongest().0).bold().underlined();
        term.spans.iter().map(move |span| (span.clone(), style))
    }));
    let inner = block.inner(area);
    let width = usize::from(inner.width).min(WIDEST_TEXT);
    let mut lines = wrap(&post.text, &marks, width);
    let labels = app.session.labels();
    let opinions = opinions_in_words(&card.opinions, labels);
    let hint = |hint: &Hint| {
        let confidence = hint.confidence.map_or(String::new(), |confidence| format!(" ({:.0}%)", 100.0 * confidence));
        Some(format!("{} says {}{confidence}", hint.source, labels.names().get(hint.class)?))
    };
    let hints = Vec::from_iter(post.hints.iter().filter_map(hint)).join(", ");
    let asides = [
        ("↳ ", &*post.title, true),
        ("Hint: ", &hints, false),
        ("Note: ", &card.note, false),
        ("Labelled by ", &opinions, false),
    ];
    for (mark, text, _) in
        asides.into_iter().filter(|(_, text, is_of_post)| !text.is_empty() && (*is_of_post || !card.reason.is_blind()))
    {
        let aside = format!("\n{mark}{text}");
        lines.extend(wrap(&aside, &[(0..aside.len(), Style::new().italic())], width));
    }
    if let Some((outlook, is_news)) = bars::outlook(app) {
        block = block.title_bottom(if is_news {
            heading(&outlook).patch_style(Style::new().reversed())
        } else {
            format!(" {outlook} ").into()
        });
    }
    scrolled(app, lines, block, frame, area);
}
