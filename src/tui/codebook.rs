//! What keys do while a label is being picked, or the codebook is being changed.

use anyhow::Result;
use crossterm::event::{Event, KeyCode};

use super::app::{App, Notice, Tab};
use super::keys::Command;
use super::picker::{Picker, Purpose};
use super::prompt::{Field, Prompt, edited};
use crate::label::Label;
use crate::review::amend::Amendment;
use crate::review::session::{Card, List};
use crate::store::Action;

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
            Purpose::Decide => card.map_or(Ok(()), |card| self.decide(&card, Action::Label(label))),
            Purpose::Bulk => self.confirm_bulk(label),
            Purpose::Hunt => {
                (self.tab, self.notice) = (Tab::Review, None);
                label.class().map_or(Ok(()), |class| self.session.hunt(class))
            }
            Purpose::Merge(from) => {
                let [from, into] = [from, label].map(|label| self.session.labels().name(label).to_owned());
                self.prompt = Some(Prompt::Codebook(0));
                self.start("Merging…", move |app| app.amend(Amendment::Merge { from: &from, into: &into }));
                Ok(())
            }
        }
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
        if let Field::Description(name) | Field::Name(name) = &field {
            let class = self.session.labels().parse(name).ok().and_then(Label::class);
            self.prompt = Some(Prompt::Codebook(class.unwrap_or(0)));
        }
        self.start("Retraining…", move |app| match &field {
            Field::NewDescription(name) => app.add_label(name, &text),
            Field::Description(label) => app.amend(Amendment::Describe { label, description: &text }),
            Field::Name(label) => app.amend(Amendment::Rename { label, name: &text }),
            Field::NewName => Ok(()),
        });
    }

    fn amend(&mut self, amendment: Amendment) -> Result<()> {
        let done = self.session.amend(amendment)?;
        self.remark(format!("Recorded {done}; {} undoes it", self.keys.hint(Command::Undo).0));
        Ok(())
    }

    /// Goes on to the decided posts that may belong to the new label, if there are any.
    fn add_label(&mut self, name: &str, description: &str) -> Result<()> {
        self.amend(Amendment::Add { name, description })?;
        self.refresh()?;
        if !self.session.project().persons_labels()?.is_empty() {
            (self.tab, self.browser.list) = (Tab::Browse, List::OfNewLabel);
            self.browser.find_again();
            let (name, back) = (name.trim(), self.keys.hint(Command::NextTab).0);
            self.notice = Some(Notice::Remark(format!(
                "These decided posts may be {name}: relabel any that are, or ⇧{back} to go on"
            )));
        }
        Ok(())
    }
}
