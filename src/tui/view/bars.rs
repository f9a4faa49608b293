//! The lines of state above and below every screen.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span};
use strum::VariantArray;

use crate::label::Source;
use crate::review::browse::List;
use crate::review::counts::Outlook;
use crate::review::session::Mode;
use crate::store::Reason;
use crate::text::display::{count, one_line, thousands};
use crate::tui::app::{App, Notice, Tab};
use crate::tui::keys::Command;
use crate::tui::theme::Theme;

pub fn title(app: &App, frame: &mut Frame, area: Rect) {
    let name = app.session.project().path().file_name().unwrap_or_default().to_string_lossy();
    let question = app.session.project().question();
    let name = if question.is_first() { name } else { format!("{} · {name}", question.name).into() };
    let name = one_line(&name, usize::from(area.width).saturating_sub(40));
    frame.render_widget(
        Line::from(vec![" closecall".bold(), if name.is_empty() { name } else { format!(" · {name}") }.into()]),
        area,
    );
    let tabs = Tab::VARIANTS.iter().map(|&tab| {
        let name: &str = tab.into();
        Span::styled(format!(" {name} "), if tab == app.tab { Style::new().reversed() } else { Theme::FAINT })
    });
    frame.render_widget(Line::from_iter(tabs.chain([" ".into()])).right_aligned(), area);
}

pub fn progress(app: &App, frame: &mut Frame, area: Rect) {
    let counts = app.session.counts();
    let (done, all, mut text) = match (app.session.mode(), app.session.blind_progress()) {
        (Mode::Blind { reason, .. }, Some((done, all))) => {
            let name = if *reason == Reason::Audit { "Audit" } else { "Second opinions" };
            (done, all, format!("{name}: {} done · {} left", thousands(done), thousands(all - done)))
        }
        _ if app.tab == Tab::Browse && app.browser.is_open() => {
            let (done, all) = (app.browser.selected, app.browser.posts.len());
            let text = match app.browser.query.list {
                List::Suspects => format!("{} left: give each its right label", count(all - done, "suspect")),
                _ => format!("{} of {}", thousands(done + 1), count(all, "listed post")),
            };
            (done, all, text)
        }
        _ if !app.session.has_counts() => (0, 0, "counting…".into()),
        (Mode::Hunt(class), _) => {
            let name = one_line(&app.session.labels().names()[*class], 30);
            let decided = counts.of(Source::Human);
            let found = thousands(app.session.found(*class));
            return frame.render_widget(
                Line::from(format!(" Hunting {name}: {found} found · {} decided", thousands(decided))),
                area,
            );
        }
        _ => {
            let decided = counts.of(Source::Human);
            let mut text = format!("{} decided · {} left", thousands(decided), count(counts.close_calls, "close call"));
            match counts.accuracy_interval() {
                _ if counts.unread() == 0 => {}
                Some((low, high)) => text += &format!(" · {:.0}% to {:.0}% right", 100.0 * low, 100.0 * high),
                None => text += " · accuracy not known yet",
            }
            (decided, decided + counts.close_calls, text)
        }
    };
    // A narrow window loses whole clauses, since half a figure would mislead.
    while text.chars().count() + 3 > area.width.into()
        && let Some(last_clause) = text.rfind(" · ")
    {
        text.truncate(last_clause);
    }
    let width = usize::from(area.width).saturating_sub(text.chars().count() + 3).min(20);
    let full = (width * done).div_ceil(all.max(1));
    let line = vec![
        " ".into(),
        "█".repeat(full).into(),
        Span::styled("░".repeat(width - full), Theme::FAINT),
        format!(" {text}").into(),
    ];
    frame.render_widget(Line::from(line), area);
}

/// How far the target is, or that it is time to stop.
pub fn outlook(app: &App) -> Option<(String, bool)> {
    let counts = app.session.counts();
    let outlook = counts.outlook().filter(|_| app.session.blind_progress().is_none());
    let target = 100.0 * counts.target;
    let audit = app.keys.hint(Command::Audit).0;
    Some(match outlook {
        Some(Outlook::Reached) => (format!("{target:.0}% is reached: you can stop here"), true),
        Some(Outlook::ProbablyReached) => (format!("{target:.0}% is probably reached: {audit} checks it"), true),
        Some(Outlook::OutOfReach) => {
            (format!("Too many bulk labels seem wrong for {target:.0}%: undo or mend them"), true)
        }
        _ if app.session.has_stopped_paying() => (format!("Reviews now change little: {audit} audits"), true),
        Some(Outlook::Ahead(reviews)) => (format!("{reviews} reviews until {target:.0}% are right"), false),
        None => return None,
    })
}

pub fn notice(app: &App, frame: &mut Frame, area: Rect) {
    let background = match (app.session.encoding, app.session.labels_changed()) {
        _ if app.has_ignored_key && app.must_reviewing_wait() => "key ignored: still working ".into(),
        _ if app.has_ignored_key => "key ignored: too soon ".into(),
        _ if area.width < 70 => String::new(),
        _ if app.session.download == Some(0) => "getting the encoder… ".into(),
        _ if let Some(megabytes) = app.session.download => format!("getting the encoder: {megabytes} MB "),
        _ if let Some(offer) = &app.offer
            && app.session.blind_progress().is_none()
            && !matches!(app.notice, Some(Notice::Remark(_))) =>
        {
            let size = offer.megabytes.map_or(String::new(), |megabytes| format!(" ({megabytes} MB)"));
            format!("{}: better model{size} ", app.keys.hint(Command::Encoder).0)
        }
        (Some((done, all)), _) => format!("encoding: {} of {} ", thousands(done), thousands(all)),
        _ if app.suspects.worth_a_look() && app.session.blind_progress().is_none() => {
            format!("{}: check suspect labels ", app.keys.hint(Command::Suspects).0)
        }
        _ if app.session.is_retraining() => "retraining… ".into(),
        (_, Some(changed)) if app.session.blind_progress().is_none() => {
            format!("retrained: {} changed ", count(changed, "label"))
        }
        _ => String::new(),
    };
    let room = usize::from(area.width).saturating_sub(if area.width < 70 { 2 } else { 34 });
    let line = match &app.notice {
        Some(Notice::Failure(cause)) => Line::from(format!(" {} ", one_line(cause, 200))).bold().reversed(),
        Some(Notice::Remark(remark)) => Line::from(format!(" {}", one_line(remark, 300))),
        Some(Notice::Step(what, text, label)) => {
            let (name, style) = label
                .map_or(("skipped", Style::new()), |label| (app.session.labels().name(label), app.theme.label(label)));
            let text = one_line(text, room.saturating_sub(what.len() + name.chars().count() + 7));
            Line::from(vec![format!(" {what}: \"{text}\" → ").into(), Span::styled(name, style.bold())])
        }
        None => Line::default(),
    };
    if line.width() + background.len() < area.width.into() {
        frame.render_widget(
            Line::from(Span::styled(background, if app.has_ignored_key { Theme::STRONG } else { Theme::FAINT }))
                .right_aligned(),
            area,
        );
    }
    frame.render_widget(line, area);
}
