//! What a key does to the question on the bottom line.

use anyhow::Result;
use crossterm::event::{Event, KeyCode};

use super::app::{App, Notice, Tab};
use super::chore::Reviewing;
use super::keys::Command;
use super::picker::{Picker, Purpose};
use super::prompt::{AUDIT_SIZE, Prompt, edited};
use crate::label::Label;
use crate::review::audit;
use crate::review::session::{Card, Mode};
use crate::store::Project;
use crate::text::display::count;

impl App {
    pub(super) fn answer(
        &mut self,
        prompt: Prompt,
        event: &Event,
        command: Option<Command>,
        card: Option<Card>,
    ) -> Result<()> {
        let key = event.as_key_press_event().map(|key| key.code);
        let is_cancelled = key == Some(KeyCode::Esc)
            || command == Some(Command::Quit)
                && event.as_key_press_event().is_some_and(|key| !key.modifiers.is_empty());
        match prompt {
            Prompt::Search(_) if is_cancelled => self.search_for(""),
            _ if is_cancelled => {}
            Prompt::Search(_) if matches!(key, Some(KeyCode::Enter | KeyCode::Down)) => {}
            Prompt::Search(input) => {
                let input = edited(input, event);
                self.search_for(input.value());
                self.prompt = Some(Prompt::Search(input));
            }
            Prompt::Note(post, input) if key == Some(KeyCode::Enter) => {
                // If it cannot be stored, what was typed stays.
                let note = input.value().trim().to_owned();
                self.prompt = Some(Prompt::Note(post, input));
                self.session.set_note(post, &note)?;
                (self.prompt, self.notice) = (None, Some(Notice::Remark("Note saved".into())));
            }
            Prompt::Note(post, input) => self.prompt = Some(Prompt::Note(post, edited(input, event))),
            Prompt::Pick(picker) => self.pick(picker, event, card)?,
            Prompt::Write(field, input) if key == Some(KeyCode::Enter) => self.written(field, input.value().into()),
            Prompt::Write(field, input) => self.prompt = Some(Prompt::Write(field, edited(input, event))),
            Prompt::Codebook(class) => self.in_codebook(class, key, command)?,
            _ if key.is_none() => self.prompt = Some(prompt),
            Prompt::Bulk if command == Some(Command::Type) => {
                self.prompt = Some(Prompt::Pick(Picker::new(Purpose::Bulk)))
            }
            Prompt::Bulk => {
                if let Some(label) = command.and_then(|command| self.label_of(command)) {
                    self.confirm_bulk(label);
                }
            }
            Prompt::ConfirmBulk { label, .. } if command == Some(Command::Yes) => self.label_in_bulk(label),
            Prompt::Audit if command == Some(Command::Yes) => {
                let draw = |project: &mut Project| {
                    let size = audit::unfinished(project)?.map_or(AUDIT_SIZE, |(unfinished, _)| unfinished.drawn.len());
                    Mode::audit(project, size, None)
                };
                self.start("Drawing the audit…", Reviewing::GoesOn, draw, |app, mode| {
                    app.tab = Tab::Review;
                    app.notice = None;
                    app.overlay = None;
                    // These were about the post or the list that has now left the screen.
                    app.prompt.take_if(|prompt| {
                        matches!(prompt, Prompt::Pick(_) | Prompt::Bulk | Prompt::ConfirmBulk { .. })
                    });
                    app.session.set_mode(mode)
                })
            }
            Prompt::ConfirmBulk { .. } | Prompt::Audit => {}
        }
        Ok(())
    }

    pub(super) fn confirm_bulk(&mut self, label: Label) {
        let posts = self.browser.posts.clone();
        let query = self.browser.query.clone();
        let count_replaced = move |project: &mut Project| {
            let labels = project.persons_labels()?;
            Ok(posts.iter().filter(|post| labels.get(post).is_some_and(|now| now.label != label)).count())
        };
        self.start("Counting the labels…", Reviewing::Waits, count_replaced, move |app, replaced| {
            if app.tab == Tab::Browse && app.browser.query == query && app.browser.has_all() && app.prompt.is_none() {
                app.prompt = Some(Prompt::ConfirmBulk { label, replaced });
            }
            Ok(())
        });
    }

    fn label_in_bulk(&mut self, label: Label) {
        let clerk = self.session.clerk();
        let posts = self.browser.posts.clone();
        let listed = posts.len();
        let label_all = move |project: &mut Project| clerk.label_all(project, posts, label);
        self.start("Labelling…", Reviewing::Waits, label_all, move |app, posts| {
            let rest = if posts.len() < listed { "; the others had that label" } else { "" };
            app.remark(format!("Labelled {} {}{rest}", count(posts.len(), "post"), app.session.labels().name(label)));
            app.session.follow_decisions(&posts)
        });
    }

    fn search_for(&mut self, search: &str) {
        if self.browser.query.search != search {
            self.browser.query.search = search.into();
            self.browser.find_again();
        }
    }
}
