//! The labels of a project's question. The tables hold a label by its key, which outlasts its name.

use anyhow::{Context, Result, ensure};

use super::project::Project;
use crate::label::{Label, Labels};

impl Project {
    pub fn labels(&self) -> &Labels {
        &self.labels
    }

    /// Only a project with no posts can take other labels.
    pub fn set_labels(&mut self, labels: &Labels) -> Result<()> {
        self.write(|project| {
            project.load_labels()?;
            if *labels == project.labels {
                return Ok(());
            }
            let names = project.labels.names().join(", ");
            let way_out = "for others, start a new one with --db";
            ensure!(project.last_post()? == 0, "this project's labels are {names}; {way_out}");
            project.db.execute("DELETE FROM labels WHERE question = 'label'", [])?;
            for (place, name) in labels.names().iter().enumerate() {
                let insert = "INSERT INTO labels (question, key, place, name, role) VALUES ('label', ?1, ?2, ?1, ?3)";
                project.db.execute(insert, (name, place, labels.is_polarity().then_some(name)))?;
            }
            project.note_change()?;
            project.load_labels()
        })
    }

    pub(super) fn load_labels(&mut self) -> Result<()> {
        let select = "SELECT key, name FROM labels WHERE question = 'label' ORDER BY place";
        let mut select = self.db.prepare_cached(select)?;
        let rows = select.query_map([], |row| <(String, String)>::try_from(row))?;
        let (keys, names) = rows.collect::<Result<_, _>>()?;
        (self.label_keys, self.labels) = (keys, Labels::named(names));
        Ok(())
    }

    pub fn label_key(&self, label: Label) -> &str {
        label.class().map_or(self.labels.name(label), |class| &self.label_keys[class])
    }

    pub(super) fn label_with_key(&self, key: &str) -> Result<Label> {
        let label = self.labels.all().find(|&label| self.label_key(label) == key);
        label.with_context(|| format!("the label {key:?} is not in the project's codebook"))
    }
}
