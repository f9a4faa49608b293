//! The labels of the question in hand. The tables hold a label by its key, which outlasts its name.

use anyhow::{Context, Result, ensure};
use rusqlite::Row;

use super::change::{Change, Edit};
use super::decision::Author;
use super::project::{FIRST_QUESTION, Project};
use super::replay::{Entry, Fate, replay};
use crate::label::{Details, Label, Labels, POLARITY};

impl Project {
    pub fn labels(&self) -> &Labels {
        &self.codebook.labels
    }

    /// The label that was added last, if any has been.
    pub fn newest_label(&self) -> Option<Label> {
        self.codebook.newest
    }

    /// Starts a project with these labels. One that has posts must have them already.
    pub fn set_labels(&mut self, labels: &Labels) -> Result<()> {
        self.write(|project| {
            project.load_labels()?;
            if project.last_post()? > 0 || !project.question.is_first() || !project.changes()?.is_empty() {
                let names = project.labels().names().join(", ");
                let way_out = "change them with `closecall labels`, or start a new one with --db";
                ensure!(project.labels().is_named_by(labels), "this project's labels are {names}; {way_out}");
                for (class, name) in labels.names().iter().enumerate() {
                    let is_known = project.has_had_description(labels.description(class))?;
                    ensure!(
                        is_known,
                        "{name} has another description in this project; use `closecall labels describe`"
                    );
                }
                return Ok(());
            }
            project.db.execute("DELETE FROM labels WHERE question = ?", [FIRST_QUESTION])?;
            project.insert_labels(FIRST_QUESTION, labels)?;
            project.note_change()?;
            project.load_labels()
        })
    }

    fn has_had_description(&self, text: &str) -> Result<bool> {
        let gives_it = |change: &Change| matches!(&change.edit, Edit::Add { description, .. } | Edit::Describe(description) if description == text);
        let at_start = "SELECT 1 FROM labels WHERE question = this_question() AND description = ?";
        Ok(text.is_empty() || self.changes()?.iter().any(gives_it) || self.db.prepare(at_start)?.exists([text])?)
    }

    fn insert_labels(&self, question: &str, labels: &Labels) -> Result<()> {
        for (name, Details { description, number, role, .. }) in labels.names().iter().zip(labels.details()) {
            let insert =
                "INSERT INTO labels (question, key, place, name, description, role) VALUES (?1, ?2, ?3, ?2, ?4, ?5)";
            self.db.execute(insert, (question, name, number, description, role.map(|role| POLARITY[role])))?;
        }
        Ok(())
    }

    pub(super) fn load_labels(&mut self) -> Result<()> {
        let select =
            "SELECT key, name, description, place, role FROM labels WHERE question = this_question() ORDER BY place";
        let entry = |row: &Row| {
            let role =
                row.get_ref(4)?.as_str_or_null()?.and_then(|role| POLARITY.iter().position(|&name| name == role));
            let details = Details { description: row.get(2)?, number: row.get(3)?, role, former_names: Vec::new() };
            anyhow::Ok(Entry { key: row.get(0)?, name: row.get(1)?, details, fate: Fate::InUse })
        };
        let entries = self.db.prepare_cached(select)?.query_and_then([], entry)?.collect::<Result<_>>()?;
        let changes = self.changes()?;
        let undone = |key: &str| changes.iter().any(|change| change.subject == key && change.edit == Edit::Undo);
        self.codebook = replay(entries, &changes, |key| undone(key) && self.is_label_given(key).unwrap_or(true));
        Ok(())
    }

    /// Whether a standing decision or an imported file gives some post the label with this key.
    pub fn is_label_given(&self, key: &str) -> Result<bool> {
        let select = "SELECT 1 FROM standing_decisions WHERE question = this_question() AND label = ?1
                      UNION ALL SELECT 1 FROM imported_labels WHERE question = this_question() AND label = ?1";
        Ok(self.db.prepare_cached(select)?.exists([key])?)
    }

    pub fn label_key(&self, label: Label) -> &str {
        let number = label.class().map(|class| self.labels().details()[class].number);
        number.map_or(self.labels().name(label), |number| &self.codebook.keys[number].0)
    }

    /// None for a key that the codebook has never had, and Some(None) for one whose adding has been undone.
    pub fn meaning_of_key(&self, key: &str) -> Option<Option<Label>> {
        let known = self.codebook.keys.iter().find(|(other, _)| other == key).map(|&(_, label)| label);
        known.or((key == self.label_key(Label::Irrelevant)).then_some(Some(Label::Irrelevant)))
    }

    /// The label that `key` stands for now. A withdrawn label gives `Irrelevant`, which is harmless because no standing
    /// decision has one.
    pub(super) fn label_with_key(&self, key: &str) -> Result<Label> {
        let label =
            self.meaning_of_key(key).with_context(|| format!("the label {key:?} is not in the project's codebook"))?;
        Ok(label.unwrap_or(Label::Irrelevant))
    }

    /// What the label with this number now stands for.
    pub(super) fn label_with_number(&self, number: usize) -> Option<Label> {
        self.codebook.keys.get(number)?.1
    }

    /// In the order in which they reached this copy of the project.
    pub fn changes(&self) -> Result<Vec<Change>> {
        let select = "SELECT step, label, action, value, reverses, reviewer, copy, at FROM codebook_changes
                      WHERE question = this_question() ORDER BY rowid";
        let change = |row: &Row| {
            let text = |column: usize| anyhow::Ok(row.get_ref(column)?.as_str()?);
            Ok(Change {
                step: row.get(0)?,
                subject: row.get(1)?,
                edit: Edit::from_parts(text(2)?, text(3)?)?,
                reverses: row.get(4)?,
                author: Author { reviewer: row.get(5)?, copy: row.get(6)?, annotator: String::new() },
                at: text(7)?.parse()?,
            })
        };
        self.db.prepare_cached(select)?.query_and_then([], change)?.collect()
    }

    /// Logs a change unless it is there already, and says whether it did.
    pub fn record_change(&mut self, Change { step, subject, edit, reverses, author, at }: &Change) -> Result<bool> {
        self.write(|project| {
            let (action, value) = edit.to_parts();
            let at = format!("{at:.3}");
            let insert = "INSERT OR IGNORE INTO codebook_changes VALUES (?, this_question(), ?, ?, ?, ?, ?, ?, ?)";
            let values = (step, subject, action, value, reverses, &author.reviewer, &author.copy, at);
            if project.db.execute(insert, values)? == 0 {
                return Ok(false);
            }
            if let Edit::Ask { name, labels, when } = edit
                && project.db.execute("INSERT OR IGNORE INTO questions VALUES (?, ?, ?)", (subject, name, when))? == 1
            {
                let labels = Labels::described(labels.iter().map(|(name, description)| (&**name, &**description)));
                project.insert_labels(subject, &labels.map_err(|(_, cause)| anyhow::anyhow!(cause))?)?;
            }
            project.note_change()?;
            project.load_labels().map(|()| true)
        })
    }
}
