//! Draws the state. Each screen has a file of its own.

mod accuracy;
mod bars;
mod browse;
mod card;
mod done;
mod emoji;
mod hints;
mod labels;
mod overlay;
mod precedents;
mod scores;
mod stats;
mod why;
mod widgets;

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout};

use super::app::{App, Notice, Tab};
use super::prompt::Prompt;
use super::shown::Subject;
use crate::review::browse::List;
use crate::review::session::Card;

impl App {
    /// Also notes what is drawn, which is all that a key can decide.
    pub fn draw(&mut self, frame: &mut Frame) {
        let card = self.dealt().map(|dealt| self.session.card(dealt)).transpose();
        let mut card = card.map(Option::flatten).unwrap_or_else(|error| {
            self.remark(format!("The post cannot be read: {error:#}"));
            None
        });
        if let Some(card) =
            card.as_mut().filter(|_| self.tab == Tab::Browse && self.browser.query.list == List::Suspects)
        {
            self.session.dispute(card);
        }
        let subject = match &card {
            _ if matches!(self.prompt, Some(Prompt::ConfirmBulk { .. } | Prompt::Audit)) => Subject::Confirmation,
            Some(card) if self.overlay.is_none() => Subject::Post(card.stored.seq, card.stored.post.text.to_string()),
            _ => Subject::Nothing,
        };
        self.shown.follow(subject, card.as_ref());
        draw(self, card, frame);
        emoji::simplify(frame.buffer_mut());
    }
}

fn draw(app: &mut App, card: Option<Card>, frame: &mut Frame) {
    let edge = Constraint::Length(u16::from(frame.area().height >= 12));
    let [title, progress, body, notice, hints] =
        Layout::vertical([edge, edge, Constraint::Fill(1), edge, Constraint::Length(1)]).areas(frame.area());
    bars::title(app, frame, title);
    bars::progress(app, frame, progress);
    let body = labels::draw(app, frame, body);
    match (app.tab, &card) {
        _ if body.is_empty() => {}
        _ if app.overlay.is_some() => overlay::draw(app, frame, body),
        (Tab::Stats, _) => stats::draw(app, frame, body),
        (Tab::Browse, card) if !app.browser.is_open() || card.is_none() => {
            browse::draw(app, card.as_ref(), frame, body)
        }
        (_, Some(card)) => card::draw(app, card, frame, body),
        (_, None) => done::draw(app, frame, body),
    }
    // However small the window, a decision that was not stored must show.
    if notice.is_empty() && matches!(app.notice, Some(Notice::Failure(_))) {
        return bars::notice(app, frame, hints);
    }
    bars::notice(app, frame, notice);
    hints::draw(app, frame, hints);
}
