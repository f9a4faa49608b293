//! The post under review, its scores, and why.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Padding, Paragraph};

use super::widgets::{heading, panel, scrolled};
use super::{bars, scores};
use crate::post::Hint;
use crate::review::session::Card;
use crate::text::display::{one_line, padded};
use crate::tui::app::App;
use crate::tui::prompt::Prompt;
use crate::tui::theme::Theme;
use crate::tui::wrap::wrap;

const MOST_TERMS: usize = 6;
/// Longer lines are hard to read.
const WIDEST_TEXT: usize = 110;

/// The post keeps at least this many rows, however many labels there are.
const POST_HEIGHT: u16 = 7;
/// In less, "Why" cannot be read. In a wide window it takes little more, which leaves room for descriptions.
const WHY_WIDTH: std::ops::Range<u16> = 36..46;

pub fn draw(app: &mut App, card: &Card, frame: &mut Frame, area: Rect) {
    let classes = card.prediction.scores.len() + usize::from(card.prediction.relevance.is_some());
    let classes = classes.min(area.height.saturating_sub(POST_HEIGHT + 2).max(4).into());
    let rows = if area.height >= 16 && !card.reason.is_blind() { classes.max(MOST_TERMS) } else { classes } as u16 + 2;
    let is_picking = matches!(app.prompt, Some(Prompt::Pick(_)));
    let lower = if area.height >= rows + 3 && !is_picking { rows } else { 0 };
    // In a tall window the scores stay near the post.
    let [post, lower, _] = Layout::vertical([
        Constraint::Length((area.height - lower).min(16)),
        Constraint::Length(lower),
        Constraint::Fill(1),
    ])
    .areas(area);
    let labels = app.session.labels();
    let widest = if scores::has_descriptions(labels) { WHY_WIDTH.end } else { u16::MAX };
    let why_width = (area.width * 11 / 20).min(widest).min(area.width.saturating_sub(scores::least_width(labels)));
    let why_width =
        if area.width >= 70 && why_width >= WHY_WIDTH.start && !card.reason.is_blind() { why_width } else { 0 };
    let [scores, why] = Layout::horizontal([Constraint::Fill(1), Constraint::Length(why_width)]).areas(lower);
    draw_post(app, card, frame, post);
    scores::draw(app, card, frame, scores);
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
    let deciding = card
        .terms
        .iter()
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
    let opinions = card.opinions.iter().map(|(who, label)| format!("{who}: {}", labels.name(*label)));
    let opinions = Vec::from_iter(opinions).join(", ");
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

fn draw_why(app: &App, card: &Card, frame: &mut Frame, area: Rect) {
    let block = panel("Why").title(Line::from(vec![heading("pull"), "───".into(), heading("CC")]).right_aligned());
    let room = usize::from(block.inner(area).width).saturating_sub(15);
    let name_width = app.session.labels().longest_name().min(room / 2).max(9);
    let word_width = room.saturating_sub(name_width);
    let mut lines = Vec::from_iter(card.terms.iter().take(block.inner(area).height.into()).map(|term| {
        let (class, pull) = term.strongest();
        let correlation =
            term.correlation.as_ref().map_or("–".into(), |correlation| format!("{:.1}", correlation[class]));
        Line::from(vec![
            padded(&term.word, word_width).into(),
            Span::styled(
                format!(" {}", padded(&app.session.labels().names()[class], name_width)),
                app.theme.class(class),
            ),
            format!("{pull:>+7.2}{correlation:>7}").into(),
        ])
    }));
    if lines.is_empty() {
        lines.push(Line::styled("The model knows none of these words.", Theme::FAINT));
    }
    frame.render_widget(Paragraph::new(lines).block(block), area);
}
