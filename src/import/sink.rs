//! Stores one import's posts, and counts what became of each row.

use anyhow::Result;
use foldhash::HashSet;

use super::Tally;
use super::ids::DerivedIds;
use crate::formats::{DateOrder, Extra, Record, Skip, Value, standard_time};
use crate::label::Label;
use crate::post::Post;
use crate::store::{Existing, NewPost, Project, Seq, StoredPost};

#[derive(Default)]
pub struct Sink {
    import: i64,
    background: bool,
    /// The last post of the earlier imports.
    last_before: Seq,
    ids: DerivedIds,
    conflicting: HashSet<Seq>,
    unclear_dates: Vec<(Seq, String)>,
    pub tally: Tally,
    /// Whether some post's own id was taken, and is kept as another column.
    pub kept_given_ids: bool,
}

impl Sink {
    pub fn new(import: i64, background: bool, last_before: Seq) -> Self {
        Sink { import, background, last_before, ..Sink::default() }
    }

    pub fn skip(&mut self, why: &Skip) {
        self.tally.read += 1;
        self.tally.skipped += 1;
        *self.tally.reasons.entry(if why.is_fault { "broken".into() } else { why.to_string() }).or_default() += 1;
    }

    /// Gives a post what another reading of its row finds. It keeps its decisions and its other columns.
    pub fn mend(
        &mut self,
        project: &Project,
        post: Seq,
        record: Record<'static>,
        label: Option<Label>,
        drops_label: bool,
    ) -> Result<()> {
        let StoredPost { seq, post: old, imported_label, mut extra } = project.sure_post(post)?;
        let kept = HashSet::from_iter(extra.members().map(|(name, _)| name.into_owned()));
        record
            .extra
            .members()
            .filter(|(name, _)| !kept.contains(&**name))
            .for_each(|(name, value)| extra.push(&name, &value));
        let title = if record.post.title.is_empty() { old.title } else { record.post.title };
        let (post, imported_label) = (Post { title, ..record.post }, imported_label.filter(|_| !drops_label));
        let mut stored = StoredPost { seq, post, imported_label, extra };
        while stored.post.id.is_empty() || !project.update_post(&stored)? {
            stored.post.id = self.ids.next(&stored.post).into();
        }
        self.tally.read += 1;
        self.tally.already_there += 1;
        self.tally.mended += 1;
        self.tally.differing += usize::from(label.is_some() && project.human_label(seq)?.or(imported_label) != label);
        Ok(())
    }

    pub fn add(&mut self, project: &Project, mut record: Record, label: Option<Label>) -> Result<()> {
        self.tally.read += 1;
        let mut is_derived = record.post.id.is_empty();
        if is_derived {
            record.post.id = self.ids.next(&record.post).into();
        } else if self.last_before > 0 && !self.background {
            self.share_entity(project, &mut record.post)?;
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
                return label.map_or(Ok(()), |label| self.compare(project, existing, label));
            }
        }
        self.tally.added += 1;
        self.tally.labelled += usize::from(label.is_some());
        self.tally.derived_ids += usize::from(is_derived);
        if DateOrder::matters_to(&record.post.time) {
            self.unclear_dates.push((project.last_post()?, record.post.time.into()));
        }
        Ok(())
    }

    /// The first rows did not show whether these dates have the day or the month first, but all of them may.
    pub fn settle_dates(&mut self, project: &Project) -> Result<()> {
        let order = DateOrder::shown_by(self.unclear_dates.iter().map(|(_, written)| written.as_str()));
        for (post, written) in &self.unclear_dates {
            let time = standard_time(written.into(), order);
            if time == *written {
                self.tally.unclear_dates += 1;
            } else {
                let mut stored = project.sure_post(*post)?;
                stored.post.time = time.into_owned().into();
                project.update_post(&stored)?;
            }
        }
        Ok(())
    }

    /// An id and text that came earlier with no entity, or come now with none, are the same post.
    fn share_entity(&mut self, project: &Project, post: &mut Post) -> Result<()> {
        let mut twins = project.posts_with_id(&post.id)?;
        if twins.iter().any(|twin| twin.post.entity == post.entity) {
            return Ok(());
        }
        twins.retain(|twin| twin.seq <= self.last_before && twin.post.text == post.text);
        match twins.into_iter().min_by_key(|twin| !twin.post.entity.is_empty()) {
            Some(twin) if post.entity.is_empty() => post.entity = twin.post.entity,
            Some(mut twin) if twin.post.entity.is_empty() => {
                twin.post.entity = post.entity.to_string().into();
                self.tally.mended += usize::from(project.update_post(&twin)?);
            }
            _ => {}
        }
        Ok(())
    }

    fn insert(&self, project: &Project, post: &Post, label: Option<Label>, extra: &Extra) -> Result<Option<Existing>> {
        project.add_post(&NewPost { import: self.import, background: self.background, post, label, extra })
    }

    fn compare(&mut self, project: &Project, existing: Existing, label: Label) -> Result<()> {
        let (seq, imported) = (existing.stored.seq, existing.stored.imported_label);
        if existing.import != self.import {
            self.tally.differing += usize::from(project.human_label(seq)?.or(imported) != Some(label));
        } else if imported.is_none() && !self.conflicting.contains(&seq) {
            project.update_post(&StoredPost { imported_label: Some(label), ..existing.stored })?;
            self.tally.labelled += 1;
        } else if imported != Some(label) && self.conflicting.insert(seq) {
            project.update_post(&StoredPost { imported_label: None, ..existing.stored })?;
            self.tally.labelled -= 1;
            self.tally.conflicting += 1;
        }
        Ok(())
    }
}
