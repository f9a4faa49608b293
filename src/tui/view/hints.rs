//! The bottom line.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Stylize;
use ratatui::text::{Line, Span};
use tui_input::Input;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::widgets::digits;
use crate::review::audit;
use crate::review::session::Mode;
use crate::text::display::{count, defuse, one_line};
use crate::tui::app::{App, Tab};
use crate::tui::keys::Command;
use crate::tui::picker::Purpose;
use crate::tui::prompt::{AUDIT_SIZE, Field, Prompt};
use crate::tui::theme::Theme;

/// The open question, or the keys on offer now. On a narrow screen they give way from the right, but help and quit stay.
pub fn draw(app: &App, frame: &mut Frame, area: Rect) {
    use Command::*;
    let (labels, key) = (digits(app.session.labels()), |command| app.keys.hint(command).0);
    let listed = || count(app.browser.posts.len(), "post");
    let mut ask = |question: String| frame.render_widget(Line::from(format!(" {question}")).bold(), area);
    let offered: &[Command] = match (&app.prompt, app.tab, app.session.dealt()) {
        (None | Some(Prompt::Codebook(_)), ..) if let Some(chore) = app.chores.front() => return ask(chore.in_words()),
        (Some(Prompt::Search(input)), ..) => return typing(" Search: ", input, frame, area),
        (Some(Prompt::Note(_, input)), ..) => return typing(" Note: ", input, frame, area),
        (Some(Prompt::Pick(picker)), ..) => {
            let question = match picker.purpose {
                Purpose::Decide => " Label: ".into(),
                Purpose::Bulk => format!(" Label {} as: ", listed()),
                Purpose::Hunt => " Hunt for: ".into(),
                Purpose::Merge(from) => format!(" Merge {} into: ", one_line(app.session.labels().name(from), 30)),
            };
            return typing(&question, &picker.input, frame, area);
        }
        (Some(Prompt::Write(field, input)), ..) => {
            let question = match field {
                Field::NewName => " The new label's name: ".into(),
                Field::Name(name) => format!(" Rename {}: ", one_line(name, 30)),
                Field::NewDescription(name) | Field::Description(name) => format!(" Describe {}: ", one_line(name, 30)),
            };
            return typing(&question, input, frame, area);
        }
        (Some(Prompt::Codebook(_)), ..) => {
            let hints = [("a", "add"), ("d", "describe"), ("r", "rename"), ("m", "merge"), ("esc", "close")];
            return frame.render_widget(line(hints.map(|(key, hint)| (key.into(), hint)).into()), area);
        }
        (Some(Prompt::Bulk), ..) => {
            return ask(format!(
                "Label {} as what? {labels}, {} or {}; any other key cancels",
                listed(),
                key(Irrelevant),
                key(Type)
            ));
        }
        (Some(Prompt::ConfirmBulk { label, replaced }), ..) => {
            let name = app.session.labels().name(*label);
            // The start of the line is all that a narrow window shows.
            let replacing = if *replaced > 0 {
                format!("replace {} by people, and ", count(*replaced, "label"))
            } else {
                String::new()
            };
            return ask(format!("{} confirms: {replacing}label {} {name}", key(Yes), listed()));
        }
        (Some(Prompt::Audit), ..) => {
            return ask(match audit::unfinished(app.session.project()) {
                Ok(Some((_, open))) => {
                    format!("{} resumes the audit, with {} left", key(Yes), count(open.len(), "post"))
                }
                _ => format!("{} starts an audit of up to {AUDIT_SIZE} random posts", key(Yes)),
            });
        }
        _ if app.overlay.is_some() => {
            return frame.render_widget(
                Line::from(format!(" {} {} scroll; any other key closes this", key(Up), key(Down))),
                area,
            );
        }
        (_, Tab::Review, Some(card)) if card.reason.is_blind() => {
            &[Label(0), Undo, Skip, Irrelevant, Guidelines, Help, Quit]
        }
        (_, Tab::Review, Some(_)) if matches!(app.session.mode(), Mode::Hunt(_)) => {
            &[Label(0), Accept, Back, Undo, Skip, Help, Quit]
        }
        (_, Tab::Review, Some(_)) => &[Label(0), Accept, Undo, Skip, Irrelevant, Search, Help, Quit],
        (_, Tab::Review, None) if app.session.counts().unread() == 0 => &[Undo, Search, Help, Quit],
        (_, Tab::Review, None) => &[GoOn, Audit, Undo, Search, Help, Quit],
        (_, Tab::Browse, _) if app.browser.is_open() => &[Label(0), Accept, Undo, Skip, Back, Irrelevant, Help, Quit],
        (_, Tab::Browse, _) => &[Label(0), Accept, Search, Bulk, Undo, Back, Help, Quit],
        (_, Tab::Stats, _) => &[Left, Accept, Back, Help, Quit],
    };
    let hint = |&command: &Command| match (command, app.tab) {
        (Label(_), _) => (labels.clone(), "label"),
        (Accept, Tab::Browse) if !app.browser.is_open() => (key(Accept), "open"),
        (Accept, Tab::Browse) => (key(Accept), "take the guess"),
        (Accept, Tab::Stats) => (key(Accept), "keep it"),
        (Left, _) => (format!("{} {}", key(Left), key(Right)), "fewer or more close calls"),
        _ => app.keys.hint(command),
    };
    let mut hints = Vec::from_iter(offered.iter().map(hint));
    let codebook = app.session.labels();
    if offered[0] == Label(0) && codebook.key(codebook.classes() - 1) > 9 {
        hints.insert(1, app.keys.hint(Type));
    }
    if app.tab == Tab::Review && app.session.project().questions().is_ok_and(|questions| questions.len() > 1) {
        hints.insert((hints.len() - 2).min(3), app.keys.hint(Question));
    }
    while hints.len() > 2
        && hints.iter().map(|(key, hint)| key.chars().count() + hint.len() + 3).sum::<usize>()
            > usize::from(area.width) + 1
    {
        hints.remove(hints.len() - 3);
    }
    frame.render_widget(line(hints), area);
}

fn line(hints: Vec<(String, &str)>) -> Line<'static> {
    let spans = |(key, hint)| [Span::styled(format!(" {key}"), Theme::STRONG), format!(" {hint} ").into()];
    Line::from_iter(hints.into_iter().flat_map(spans))
}

fn typing(question: &str, input: &Input, frame: &mut Frame, area: Rect) {
    let room = usize::from(area.width).saturating_sub(question.width() + 1);
    let hidden = input.visual_scroll(room);
    let mut passed = 0;
    let shown = String::from_iter(defuse(input.value()).chars().skip_while(|&sign| {
        passed += sign.width().unwrap_or(0);
        passed <= hidden && hidden > 0
    }));
    frame.render_widget(Line::from(vec![question.bold(), shown.into()]), area);
    frame.set_cursor_position((
        area.x + (question.width() + input.visual_cursor().saturating_sub(hidden)) as u16,
        area.y,
    ));
}
