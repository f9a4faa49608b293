//! What a project remembers besides its posts and decisions.

use anyhow::Result;
use rusqlite::OptionalExtension;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::project::Project;
use crate::model::Options;
use crate::text::gist::VectorSource;

impl Project {
    /// Reads again what another process may have changed: the labels, and the sources of vectors and hints.
    pub fn reload(&mut self) -> Result<()> {
        self.vector_source = self.options()?.encoder_in_use().map(VectorSource::new);
        self.load_hint_sources()?;
        self.load_labels()
    }

    pub fn vector_source(&self) -> Option<&VectorSource> {
        self.vector_source.as_ref()
    }

    pub fn options(&self) -> Result<Options> {
        self.setting("training")
    }

    pub fn set_options(&mut self, options: &Options) -> Result<()> {
        if *options != self.options()? {
            self.write(|project| project.set("training", options).and_then(|()| project.note_change()))?;
            self.reload()?;
        }
        Ok(())
    }

    /// Records that this project is to have no encoder, so that the pane never offers one.
    pub fn decline_encoder(&self) -> Result<()> {
        self.set("no encoder", &true)
    }

    pub fn declines_encoder(&self) -> Result<bool> {
        self.setting("no encoder")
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
    pub fn note_change(&self) -> Result<()> {
        self.count_up("edition")
    }

    pub(super) fn count_up(&self, name: &str) -> Result<()> {
        self.set(name, &(self.setting::<i64>(name)? + 1))
    }
}
