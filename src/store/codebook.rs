//! The labels of a project's question. The tables hold a label by its key, which outlasts its name.

use anyhow::{Context, Result, ensure};

use super::project::Project;
use crate::label::{Details, Label, Labels, POLARITY};

impl Project {
    pub fn labels(&self) -> &Labels {
        &self.labels
    }

    /// Only a project with no posts can take other labels.
    pub fn set_labels(&mut self, labels: &Labels) -> Result<()> {
        self.write(|project| {
            project.load_labels()?;
            if project.last_post()? > 0 {
                let names = project.labels.names().join(", ");
                let way_out = "change them with `closecall labels`, or start a new one with --db";
                ensure!(project.labels.is_named_by(labels), "this project's labels are {names}; {way_out}");
                return Ok(());
            }
            project.db.execute("DELETE FROM labels WHERE question = 'label'", [])?;
            for (name, Details { description, number, role, .. }) in labels.names().iter().zip(labels.details()) {
                let insert = "INSERT INTO labels (question, key, place, name, description, role)
                              VALUES ('label', ?1, ?2, ?1, ?3, ?4)";
                project.db.execute(insert, (name, number, description, role.map(|role| POLARITY[role])))?;
            }
            project.note_change()?;
            project.load_labels()
        })
    }

    pub(super) fn load_labels(&mut self) -> Result<()> {
        let select = "SELECT key, name, description, place, role FROM labels WHERE question = 'label' ORDER BY place";
        let label = |row: &rusqlite::Row| {
            let role =
                row.get_ref(4)?.as_str_or_null()?.and_then(|role| POLARITY.iter().position(|&name| name == role));
            let details = Details { description: row.get(2)?, number: row.get(3)?, role, former_names: Vec::new() };
            anyhow::Ok((row.get::<_, String>(0)?, (row.get::<_, String>(1)?, details)))
        };
        let (keys, labels): (_, Vec<_>) =
            self.db.prepare_cached(select)?.query_and_then([], label)?.collect::<Result<_>>()?;
        (self.label_keys, self.labels) = (keys, Labels::with_details(labels));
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
