//! What keys do while a label is being picked, or the codebook is being changed.

use anyhow::Result;
use crossterm::event::{Event, KeyCode};

use super::app::{App, Tab};
use super::chore::Reviewing;
use super::keys::Command;
use super::picker::{Picker, Purpose};
use super::prompt::{Field, Prompt, edited};
use crate::label::Label;
use crate::review::amend::Amendment;
use crate::review::browse::List;
use crate::review::session::{Card, Mode};
use crate::store::{Action, Project};

impl App {
    pub(super) fn pick(&mut self, mut picker: Picker, event: &Event, card: Option<Card>) -> Result<()> {
        let matches = picker.matches(self.session.labels());
        match (event.as_key_press_event().map(|key| key.code), matches.get(picker.selected)) {
            (Some(KeyCode::Enter), Some(&class)) => return self.picked(picker.purpose, Label::of_class(class), card),
            (Some(KeyCode::Enter), None) => {}
            (Some(KeyCode::Up), _) => picker.selected = picker.selected.saturating_sub(1),
            (Some(KeyCode::Down | KeyCode::Tab), _) => {
                picker.selected = (picker.selected + 1).min(matches.len().saturating_sub(1))
            }
            _ => (picker.input, picker.selected) = (edited(picker.input, event), 0),
        }
        self.prompt = Some(Prompt::Pick(picker));
        Ok(())
    }

    fn picked(&mut self, purpose: Purpose, label: Label, card: Option<Card>) -> Result<()> {
        match purpose {
            Purpose::Decide => card.map_or(Ok(()), |card| self.decide(&card, Action::Label(label)))?,
            Purpose::Bulk => self.confirm_bulk(label),
            Purpose::Hunt => {
                (self.tab, self.notice) = (Tab::Review, None);
                label.class().map_or(Ok(()), |class| self.session.set_mode(Mode::Hunt(class)))?
            }
            Purpose::Merge(from) => {
                let [from, into] = [from, label].map(|label| self.session.labels().name(label).to_owned());
                self.prompt = Some(Prompt::Codebook(0));
                let clerk = self.session.clerk();
                let merge =
                    move |project: &mut Project| clerk.amend(project, Amendment::Merge { from: &from, into: &into });
                self.start("Merging…", Reviewing::Waits, merge, App::follow_amendment);
            }
        }
        Ok(())
    }

    /// For a key in the list of labels, of which `class` is selected.
    pub(super) fn in_codebook(&mut self, class: usize, key: Option<KeyCode>, command: Option<Command>) -> Result<()> {
        let labels = self.session.labels();
        let name = labels.names()[class].clone();
        self.prompt = Some(match (key, command) {
            (Some(KeyCode::Char('a')), _) => Prompt::Write(Field::NewName, "".into()),
            (Some(KeyCode::Char('d')), _) => Prompt::Write(Field::Description(name), labels.description(class).into()),
            (Some(KeyCode::Char('r')), _) => Prompt::Write(Field::Name(name.clone()), name.into()),
            (Some(KeyCode::Char('m')), _) => Prompt::Pick(Picker::new(Purpose::Merge(Label::of_class(class)))),
            (_, Some(Command::Up)) => Prompt::Codebook(class.saturating_sub(1)),
            (_, Some(Command::Down)) => Prompt::Codebook((class + 1).min(labels.classes() - 1)),
            (_, Some(Command::Codebook | Command::Quit)) => return Ok(()),
            _ => Prompt::Codebook(class),
        });
        if command == Some(Command::Undo) && matches!(self.prompt, Some(Prompt::Codebook(_))) {
            self.run(Command::Undo, None)?;
        }
        Ok(())
    }

    pub(super) fn written(&mut self, field: Field, text: String) {
        if let Field::NewName = field {
            self.prompt = Some(Prompt::Write(Field::NewDescription(text), "".into()));
            return;
        }
        if let Field::Description(name) | Field::Name(name) | Field::NewDescription(name) = &field {
            let class = self.session.labels().parse(name).ok().and_then(Label::class);
            self.prompt = Some(Prompt::Codebook(class.unwrap_or(0)));
        }
        let clerk = self.session.clerk();
        let is_new_label = matches!(field, Field::NewDescription(_));
        let amend = move |project: &mut Project| {
            let amendment = match &field {
                Field::Description(label) => Amendment::Describe { label, description: &text },
                Field::Name(label) => Amendment::Rename { label, name: &text },
                Field::NewDescription(name) => Amendment::Add { name, description: &text },
                Field::NewName => unreachable!("a new name leads on to its description"),
            };
            clerk.amend(project, amendment)
        };
        let then = if is_new_label { App::follow_new_label } else { App::follow_amendment };
        self.start("Retraining…", Reviewing::Waits, amend, then);
    }

    fn follow_amendment(&mut self, done: String) -> Result<()> {
        self.remark(format!("Recorded {done}; {} undoes it", self.keys.hint(Command::Undo).0));
        self.session.follow()?;
        self.follow_codebook();
        Ok(())
    }

    /// Goes on to the decided posts that may belong to the new label, if there are any, unless the reviewer has left the
    /// list of labels meanwhile.
    fn follow_new_label(&mut self, done: String) -> Result<()> {
        self.follow_amendment(done)?;
        if self.prompt.take_if(|prompt| matches!(prompt, Prompt::Codebook(_))).is_none() {
            return Ok(());
        }
        let counts = self.session.counts();
        if let Some(label) = self.session.project().newest_label().filter(|_| counts.queued() < counts.posts) {
            (self.tab, self.browser.query.list) = (Tab::Browse, List::OfNewLabel);
            self.browser.find_again();
            let name = self.session.labels().name(label);
            let back = self.keys.hint(Command::NextTab).0;
            self.remark(format!("These decided posts may be {name}: relabel any that are, or ⇧{back} to go on"));
        }
        Ok(())
    }
}
