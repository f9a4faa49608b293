//! Stores one import's posts, and counts what became of each row.

use anyhow::Result;
use foldhash::HashSet;

use super::{DerivedIds, Tally};
use crate::formats::{DateOrder, Extra, Record, Skip, Value};
use crate::label::Label;
use crate::post::Post;
use crate::store::{Existing, NewPost, Project, Seq};

#[derive(Default)]
pub struct Sink {
    import: i64,
    background: bool,
    ids: DerivedIds,
    conflicting: HashSet<Seq>,
    pub tally: Tally,
    /// Whether some post's own id was taken, and is kept as another column.
    pub kept_given_ids: bool,
}

impl Sink {
    pub fn new(import: i64, background: bool) -> Self {
        Sink { import, background, ..Sink::default() }
    }

    pub fn skip(&mut self, why: &Skip) {
        self.tally.read += 1;
        self.tally.skipped += 1;
        *self.tally.reasons.entry(if why.is_fault { "broken".into() } else { why.to_string() }).or_default() += 1;
    }

    pub fn add(&mut self, project: &Project, mut record: Record, label: Option<Label>) -> Result<()> {
        self.tally.read += 1;
        let mut is_derived = record.post.id.is_empty();
        if is_derived {
            record.post.id = self.ids.next(&record.post).into();
        }
        while let Some(existing) = self.insert(project, &record.post, label, &record.extra)? {
            if existing.stored.post.text != record.post.text {
                if !is_derived && record.extra.members().all(|(name, _)| name != "id") {
                    record.extra.push("id", &Value::Text(record.post.id.clone()));
                    self.kept_given_ids = true;
                }
                (record.post.id, is_derived) = (self.ids.next(&record.post).into(), true);
            } else if existing.background && !self.background {
                project.remove_post(existing.stored.seq)?;
            } else {
                self.tally.already_there += 1;
                return label.map_or(Ok(()), |label| self.compare(project, &existing, label));
            }
        }
        self.tally.added += 1;
        self.tally.labelled += usize::from(label.is_some());
        self.tally.derived_ids += usize::from(is_derived);
        self.tally.unclear_dates += usize::from(DateOrder::matters_to(&record.post.time));
        Ok(())
    }

    fn insert(&self, project: &Project, post: &Post, label: Option<Label>, extra: &Extra) -> Result<Option<Existing>> {
        project.add_post(&NewPost { import: self.import, background: self.background, post, label, extra })
    }

    fn compare(&mut self, project: &Project, existing: &Existing, label: Label) -> Result<()> {
        let (seq, imported) = (existing.stored.seq, existing.stored.imported_label);
        if existing.import != self.import {
            self.tally.differing += usize::from(project.human_label(seq)?.or(imported) != Some(label));
        } else if imported.is_none() && !self.conflicting.contains(&seq) {
            project.set_imported_label(seq, Some(label))?;
            self.tally.labelled += 1;
        } else if imported != Some(label) && self.conflicting.insert(seq) {
            project.set_imported_label(seq, None)?;
            self.tally.labelled -= 1;
            self.tally.conflicting += 1;
        }
        Ok(())
    }
}
