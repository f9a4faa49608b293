//! What a project remembers besides its posts and decisions.

use anyhow::{Result, ensure};
use rusqlite::OptionalExtension;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Project;
use crate::label::Labels;
use crate::model::Options;

impl Project {
    pub fn labels(&self) -> &Labels {
        &self.labels
    }

    /// Only a project with no posts can take other labels.
    pub fn set_labels(&mut self, labels: &Labels) -> Result<()> {
        if *labels != self.labels {
            let names = self.labels.names().join(", ");
            ensure!(self.last_post()? == 0, "this project's labels are {names}; for others, start a new one with --db");
            self.set("labels", labels)?;
            self.labels = labels.clone();
        }
        Ok(())
    }

    pub fn encoder(&self) -> Option<&str> {
        self.encoder.as_deref()
    }

    pub fn options(&self) -> Result<Options> {
        self.setting("training")
    }

    pub fn set_options(&mut self, options: &Options) -> Result<()> {
        if *options != self.options()? {
            self.write(|project| project.set("training", options).and_then(|()| project.note_change()))?;
            self.encoder = options.encoder_in_use().map(String::from);
        }
        Ok(())
    }

    pub(super) fn setting<T: DeserializeOwned + Default>(&self, name: &str) -> Result<T> {
        let mut select = self.db.prepare_cached("SELECT value FROM settings WHERE name = ?")?;
        let json: Option<String> = select.query_row([name], |row| row.get(0)).optional()?;
        Ok(json.map(|json| serde_json::from_str(&json)).transpose()?.unwrap_or_default())
    }

    pub(super) fn set(&self, name: &str, value: &impl Serialize) -> Result<()> {
        self.db.execute("REPLACE INTO settings VALUES (?, ?)", (name, serde_json::to_string(value)?))?;
        Ok(())
    }

    /// Marks the model as stale.
    pub(super) fn note_change(&self) -> Result<()> {
        self.set("edition", &(self.setting::<i64>("edition")? + 1))
    }
}
