//! Entities that differ only in case or spacing are one, and keep their first spelling.

use anyhow::Result;
use foldhash::{HashMap, HashSet};

use crate::post::entity_key;
use crate::store::Project;

#[derive(Default)]
pub struct Entities {
    /// Those that posts have. A project from an earlier version may have several for one entity, and keeps them.
    spellings: HashSet<String>,
    /// By their key.
    first: HashMap<String, String>,
}

impl Entities {
    /// None if `entity` stays as it is.
    pub fn earlier_spelling(&mut self, project: &Project, entity: &str) -> Result<Option<String>> {
        if entity.is_empty() || self.spellings.contains(entity) {
            return Ok(None);
        } else if self.spellings.is_empty() {
            for known in project.entities()? {
                self.first.entry(entity_key(&known)).or_insert_with(|| known.clone());
                self.spellings.insert(known);
            }
        }
        let first = self.first.entry(entity_key(entity)).or_insert_with(|| entity.into());
        if first == entity {
            self.spellings.insert(entity.into());
        }
        Ok((!self.spellings.contains(entity)).then(|| first.clone()))
    }
}
