//! The table of posts, under its filters. Only the rows on screen are read.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::Paragraph;

use super::widgets::{heading, panel};
use crate::review::browse::{List, Query};
use crate::review::session::Card;
use crate::review::team::opinions_in_words;
use crate::store::{How, Seq};
use crate::text::display::{count, one_line, padded, thousands};
use crate::tui::app::App;
use crate::tui::keys::Command;
use crate::tui::theme::Theme;
use crate::tui::wrap::wrap;

/// In characters.
const LONGEST_TWEET: u16 = 280;

pub fn draw(app: &mut App, card: Option<&Card>, frame: &mut Frame, area: Rect) {
    // Its height does not follow the post's, or the rows would jump.
    let preview =
        if area.height >= 14 { (LONGEST_TWEET.div_ceil(area.width.max(40) - 8) + 2).min(area.height / 3) } else { 0 };
    let filters = Constraint::Length(u16::from(area.height >= 6));
    let [filters, table, preview] =
        Layout::vertical([filters, Constraint::Fill(1), Constraint::Length(preview)]).areas(area);
    frame.render_widget(filter_line(app, filters.width.into()), filters);
    draw_selected(app, card, frame, preview);

    let height = usize::from(panel("").inner(table).height).saturating_sub(1).max(1);
    let width = usize::from(panel("").inner(table).width);
    let browser = &mut app.browser;
    browser.top = browser.top.clamp((browser.selected + 1).saturating_sub(height), browser.selected);
    app.page = height;

    let browser = &app.browser;
    let search = if browser.query.search.is_empty() {
        String::new()
    } else {
        format!(" with \"{}\"", one_line(&browser.query.search, 30))
    };
    let (title, lines) = match &browser.posts[..] {
        [] if !browser.has_all() => {
            let is_slow = browser.query.list == List::Suspects;
            (String::new(), vec![Line::from(if is_slow { "Cross-validating the labels…" } else { "Searching…" })])
        }
        [] if browser.query == (Query { list: List::Suspects, ..Query::default() }) => {
            let back = app.keys.hint(Command::Back).0;
            (
                "No suspects".into(),
                vec![Line::from(format!("The model disputes no unchecked label. {back} shows all posts."))],
            )
        }
        [] => (
            format!("0 posts{search}"),
            vec![Line::from(format!(
                "No posts here. {} clears the search and the filters.",
                app.keys.hint(Command::Back).0
            ))],
        ),
        posts => {
            let header = cells(app, ["label", "source", "margin", "entity", "text"], width).concat();
            let rows = posts
                .iter()
                .enumerate()
                .skip(browser.top)
                .take(height)
                .map(|(at, &post)| row(app, post, at == browser.selected, width));
            let so_far = if browser.has_all() { "" } else { ", so far…" };
            let title =
                format!("{} of {}{search}{so_far}", thousands(browser.selected + 1), count(posts.len(), "post"));
            (title, (table.height > 3).then(|| Line::styled(header, Theme::FAINT)).into_iter().chain(rows).collect())
        }
    };
    frame.render_widget(Paragraph::new(lines).block(panel(&title)), table);
}

fn draw_selected(app: &App, card: Option<&Card>, frame: &mut Frame, area: Rect) {
    let opinions = card.map_or(String::new(), |card| opinions_in_words(&card.opinions, app.session.labels()));
    let mut block = panel(&one_line(&opinions, usize::from(area.width).saturating_sub(4)));
    let inner = block.inner(area);
    let lines = card.map_or(Vec::new(), |card| wrap(&card.stored.post.text, &[], inner.width.into()));
    if lines.len() > inner.height.into() {
        block = block.title_bottom(heading(&format!("{} shows the rest", app.keys.hint(Command::Accept).0)));
    }
    frame.render_widget(Paragraph::new(lines).block(block), area);
}

/// In a narrow window, the filters that are not in use give way from the right.
fn filter_line(app: &App, width: usize) -> Line<'static> {
    let (query, filter) = (&app.browser.query, &app.browser.query.filter);
    let newest = app.session.project().newest_label().map_or("", |label| app.session.labels().name(label));
    let may_be = format!("may be {newest}");
    let list = match query.list {
        List::All => None,
        List::OfNewLabel => Some(&*may_be),
        List::Skipped => Some("skipped"),
        List::Noted => Some("with notes"),
        List::Suspects => Some("suspects"),
        List::Disagreements => Some("disagreements"),
    };
    let margins = |margins: &std::ops::Range<f32>| {
        if margins.end.is_finite() {
            format!("margin < {}", margins.end)
        } else {
            format!("margin ≥ {}", margins.start)
        }
    };
    let filters = [
        (Command::List, list.map(String::from)),
        (Command::FilterLabel, filter.labels.first().map(|&label| app.session.labels().name(label).into())),
        (Command::FilterSource, filter.sources.first().map(|source| source.name().into())),
        (Command::FilterEntity, filter.entities.first().map(|entity| one_line(entity, 16))),
        (Command::FilterLanguage, query.language.as_ref().map(|language| one_line(language, 3))),
        (Command::FilterMargin, filter.margins.as_ref().map(margins)),
        (
            Command::Sort,
            query.sorted_by.map(|class| format!("most {}", one_line(&app.session.labels().names()[class], 16))),
        ),
    ];
    let spans = |(command, value): &(Command, Option<String>)| {
        let (key, name) = app.keys.hint(*command);
        let value = value.clone().map_or_else(|| Span::styled(name, Theme::FAINT), |value| value.reversed());
        [Span::styled(format!(" {key} "), Theme::STRONG), value, " ".into()]
    };
    let mut shown = Vec::from(filters);
    while shown.iter().flat_map(spans).map(|span| span.width()).sum::<usize>() > width + 1
        && let Some(unused) = shown.iter().rposition(|(_, value)| value.is_none())
    {
        shown.remove(unused);
    }
    Line::from_iter(shown.iter().flat_map(spans))
}

/// Pads a row's cells to their columns. The text takes the remaining width, and a narrow window hides the columns
/// between the label and the text.
fn cells(app: &App, cells: [&str; 5], width: usize) -> [String; 5] {
    let has_entities = !app.session.entities().is_empty();
    let if_wider = |least: usize, cells: usize| if width >= least { cells } else { 0 };
    let label_width = (app.session.labels().longest_name() + 1).min(width / 3).max(11);
    let mut widths =
        [label_width, if_wider(50, 10), if_wider(60, 8), if has_entities { if_wider(90, 16) } else { 0 }, 0];
    widths[4] = width.saturating_sub(widths.iter().sum());
    std::array::from_fn(|at| if widths[at] == 0 { String::new() } else { padded(cells[at], widths[at] - 1) + " " })
}

fn row(app: &App, post: Seq, is_selected: bool, width: usize) -> Line<'static> {
    let Ok(Some((stored, glance, is_bulk))) = app.session.row(post) else {
        return Line::styled("(this post cannot be read)", Theme::FAINT);
    };
    let label = app.session.labels().name(glance.label);
    let margin = super::scores::margin(glance.margin);
    let source = if is_bulk { How::Bulk.name() } else { glance.source.name() };
    let [label, rest @ ..] = cells(app, [label, source, &margin, &stored.post.entity, &stored.post.text], width);
    let style = if is_selected { Style::new() } else { app.theme.label(glance.label) };
    Line::from(vec![Span::styled(label, style), rest.concat().into()]).style(if is_selected {
        Style::new().reversed()
    } else {
        Style::new()
    })
}
