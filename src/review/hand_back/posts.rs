//! Which post a row of a file is.

use anyhow::{Context, Result, ensure};
use foldhash::HashSet;

use crate::formats::{Record, Ref, Sent, id};
use crate::review::lookup::find;
use crate::store::{Project, Seq, StoredPost};
use crate::text::stable_hash;

pub struct Posts<'a> {
    project: &'a Project,
    /// A hash of every post's text, read when some row first has another text than its post.
    texts: Option<HashSet<u64>>,
}

impl<'a> Posts<'a> {
    pub fn new(project: &'a Project) -> Self {
        Posts { project, texts: None }
    }

    pub fn of_row(&mut self, record: &Record, reference: Option<Ref>) -> Result<Seq> {
        let row = &record.post;
        let Some(reference) = reference else {
            let way_out = "keep the `ref` column of a file from closecall, or save ids as text";
            ensure!(!row.id.is_empty(), "its id is missing, or a spreadsheet has rounded it; {way_out}");
            return Ok(find(self.project, &row.id, &row.entity)?.seq);
        };
        if let Some(stored) = self.project.post_with_key(reference.post)?.filter(|stored| !stored.background) {
            // From `classify`, an id may be a line number.
            let has_other_id = reference.sent != Sent::Classified && self.has_other_id(record, &stored)?;
            let is_misplaced = has_other_id || self.has_other_text(&row.text, &stored)?;
            ensure!(!is_misplaced, "its ref is another row's; were only some of the columns sorted?");
            return Ok(stored.seq);
        }
        // The project that wrote it has the post from another file.
        let has_its_text = |stored: &StoredPost| {
            stored.post.text == row.text || row.text.is_empty() && reference.sent == Sent::Classified
        };
        let by_id = find(self.project, &row.id, &row.entity).ok().filter(has_its_text);
        Ok(by_id.context("its post is not in this project; delete the row, or import its file")?.seq)
    }

    fn has_other_id(&self, Record { post: row, rounded_id, .. }: &Record, stored: &StoredPost) -> Result<bool> {
        if !rounded_id.is_empty() {
            return Ok(!id::agree(rounded_id, &stored.post.id));
        }
        Ok(!id::agree(&row.id, &stored.post.id) && !self.project.posts_with_id(&row.id)?.is_empty())
    }

    /// Whether `text` belongs to another post than `stored`. A text that matches no post was only edited or garbled.
    fn has_other_text(&mut self, text: &str, stored: &StoredPost) -> Result<bool> {
        if text.is_empty() || text == stored.post.text {
            return Ok(false);
        }
        if self.texts.is_none() {
            let texts = self.texts.insert(HashSet::default());
            self.project.each_text(Seq::MAX, |_, [.., text]| _ = texts.insert(stable_hash(text)))?;
        }
        Ok(self.texts.as_ref().is_some_and(|texts| texts.contains(&stable_hash(text))))
    }
}
