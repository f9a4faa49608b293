//! Finds the earlier post that a new row repeats: the same text, and an id and entity that agree.

use std::collections::BTreeSet;

use anyhow::Result;

use crate::formats::{Record, id};
use crate::post::Post;
use crate::store::{Project, Seq, StoredPost};
use crate::text::stable_hash;

/// So many posts with a row's text are compared with it. A file that is saved again keeps its order, so the first is
/// usually the one, and the limit keeps a storm of retweets from taking quadratic time.
const MOST_COMPARED: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum IdKind {
    Exact,
    Rounded,
    Missing,
}

pub struct Twins {
    /// The last post from before this import.
    last: Seq,
    /// The earlier posts that are still free, by a hash of their text. Read when the first new row comes.
    by_text: Option<BTreeSet<(u64, IdKind, Seq)>>,
}

impl Twins {
    pub fn up_to(last: Seq) -> Self {
        Twins { last, by_text: None }
    }

    /// A post for which `is_taken` holds is another row's, and only a row with its very id can repeat it.
    pub fn find(
        &mut self,
        project: &Project,
        row: &Record,
        is_taken: impl Fn(Seq) -> bool,
    ) -> Result<Option<StoredPost>> {
        if let Some(stored) = self.with_same_id(project, &row.post)? {
            return Ok(Some(stored));
        }
        let by_text = match &mut self.by_text {
            Some(by_text) => by_text,
            unread => unread.insert(read_texts(project, self.last)?),
        };
        let (text, kind) = (stable_hash(&*row.post.text), IdKind::of(&row.post.id, &row.rounded_id));
        let kinds: &[_] = match kind {
            IdKind::Exact => &[IdKind::Rounded],
            IdKind::Rounded => &[IdKind::Exact, IdKind::Rounded],
            IdKind::Missing => &[IdKind::Missing],
        };
        for &other in kinds {
            let (mut after, mut compared) = (0, 0);
            while compared < MOST_COMPARED
                && let Some(&entry @ (.., seq)) = by_text.range((text, other, after)..(text, other, Seq::MAX)).next()
            {
                after = seq + 1;
                if is_taken(seq) {
                    by_text.remove(&entry);
                    continue;
                }
                compared += 1;
                if let Some(stored) = project.post(seq)?.filter(|stored| agree(stored, row, kind)) {
                    return Ok(Some(stored));
                }
            }
        }
        Ok(None)
    }

    /// That of the same entity, or else an earlier one where either has no entity.
    fn with_same_id(&self, project: &Project, post: &Post) -> Result<Option<StoredPost>> {
        let mut posts = project.posts_with_id(&post.id)?;
        if posts.iter().any(|stored| stored.post.entity == post.entity) {
            posts.retain(|stored| stored.post.entity == post.entity);
        } else {
            posts.retain(|stored| stored.seq <= self.last && may_be_same(&stored.post.entity, &post.entity));
        }
        Ok(posts.into_iter().find(|stored| stored.post.text == post.text))
    }
}

impl IdKind {
    fn of(id: &str, rounded_id: &str) -> Self {
        if !rounded_id.is_empty() || id::ends_as_if_rounded(id) {
            IdKind::Rounded
        } else if id.is_empty() || id::is_derived(id) {
            IdKind::Missing
        } else {
            IdKind::Exact
        }
    }
}

fn read_texts(project: &Project, last: Seq) -> Result<BTreeSet<(u64, IdKind, Seq)>> {
    let mut entries = Vec::new();
    project.each_text(last, |seq, [id, rounded_id, text]| {
        entries.push((stable_hash(text), IdKind::of(id, rounded_id), seq))
    })?;
    Ok(entries.into_iter().collect())
}

fn agree(stored: &StoredPost, row: &Record, kind: IdKind) -> bool {
    let (old, new) = (&stored.post, &row.post);
    let is_same_posting = if kind == IdKind::Missing {
        // To the minute, since spreadsheets drop the seconds.
        let [old_time, new_time] = [&old.time, &new.time].map(|time| time.get(..16).unwrap_or(time));
        may_be_same(&old.author, &new.author) && may_be_same(old_time, new_time)
    } else {
        let old_id = if stored.rounded_id.is_empty() { &*old.id } else { &stored.rounded_id };
        id::agree(old_id, if row.rounded_id.is_empty() { &new.id } else { &row.rounded_id })
    };
    is_same_posting && old.text == new.text && may_be_same(&old.entity, &new.entity)
}

fn may_be_same(first: &str, second: &str) -> bool {
    first == second || first.is_empty() || second.is_empty()
}
