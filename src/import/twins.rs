//! Finds the earlier post that a new row repeats: the same text, and an id and entity that agree.

use std::collections::BTreeSet;

use anyhow::Result;

use crate::formats::{Record, id, unguard};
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
    /// The earlier posts that no row is known to have taken. Read when the first new row comes.
    free: Option<ByText>,
    taken: ByText,
}

/// Posts by a hash of their text.
type ByText = BTreeSet<(u64, IdKind, Seq)>;

impl Twins {
    pub fn up_to(last: Seq) -> Self {
        Twins { last, free: None, taken: ByText::new() }
    }

    /// A post for which `is_taken` holds is another row's, and only a row with its id can repeat it.
    pub fn find(
        &mut self,
        project: &Project,
        row: &Record,
        is_taken: impl Fn(Seq) -> bool,
    ) -> Result<Option<StoredPost>> {
        if let Some(stored) = self.with_same_id(project, &row.post)? {
            return Ok(Some(stored));
        }
        let free = match &mut self.free {
            Some(free) => free,
            unread => unread.insert(read_texts(project, self.last)?),
        };
        let text = stable_hash(unguarded(&row.post.text));
        let kind = IdKind::of(&row.post.id, &row.rounded_id);
        let with_kind = |other, after| (text, other, after)..(text, other, Seq::MAX);
        let is_signed = is_same_posting(&row.post, &row.post);
        let kinds =
            [IdKind::Exact, IdKind::Rounded, IdKind::Missing].into_iter().filter(|&other| match (kind, other) {
                (IdKind::Exact, IdKind::Exact) => false,
                _ => is_signed || (kind == IdKind::Missing) == (other == IdKind::Missing),
            });
        for other in kinds {
            let (mut after, mut compared) = (0, 0);
            while compared < MOST_COMPARED
                && let Some(&entry @ (.., seq)) = free.range(with_kind(other, after)).next()
            {
                after = seq + 1;
                if is_taken(seq) {
                    self.taken.extend(free.take(&entry));
                    continue;
                }
                compared += 1;
                if let Some(stored) = project.post(seq)?.filter(|stored| agree(stored, other, row, kind)) {
                    return Ok(Some(stored));
                }
            }
        }
        // A file may have one post on two rows. With their ids rounded, only the author and time show that.
        let repeated = self.taken.range(with_kind(IdKind::Exact, 0)).rev().take(MOST_COMPARED);
        for &(.., seq) in repeated.filter(|_| kind != IdKind::Exact && is_signed) {
            let is_repeated = |stored: &StoredPost| {
                agree(stored, IdKind::Exact, row, kind) && is_same_posting(&stored.post, &row.post)
            };
            if let Some(stored) = project.post(seq)?.filter(is_repeated) {
                return Ok(Some(stored));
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
        Ok(posts.into_iter().find(|stored| unguarded(&stored.post.text) == unguarded(&post.text)))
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

fn read_texts(project: &Project, last: Seq) -> Result<ByText> {
    let mut entries = Vec::new();
    project.each_text(last, |seq, [id, rounded_id, text]| {
        entries.push((stable_hash(unguarded(text)), IdKind::of(id, rounded_id), seq))
    })?;
    Ok(entries.into_iter().collect())
}

/// Whether a post is what another choice of columns makes of the row: its text and entity are among the row's cells.
pub fn is_other_reading(stored: &StoredPost, row: &Record) -> bool {
    let is_in_row = |field: &str| {
        field.is_empty()
            || [&row.post.text, &row.post.entity, &row.post.author].iter().any(|cell| *cell == field)
            || row.extra.members().any(|(_, cell)| cell.as_str().trim() == field.trim())
    };
    is_in_row(&stored.post.text) && is_in_row(&stored.post.entity)
}

fn agree(stored: &StoredPost, its_kind: IdKind, row: &Record, row_kind: IdKind) -> bool {
    let (old, new) = (&stored.post, &row.post);
    let ids_agree = match (its_kind, row_kind) {
        (IdKind::Missing, IdKind::Missing) => {
            may_be_same(&old.author, &new.author) && may_be_same(minute(old), minute(new))
        }
        (IdKind::Missing, _) | (_, IdKind::Missing) => is_same_posting(old, new),
        _ => {
            let old_id = if stored.rounded_id.is_empty() { &*old.id } else { &stored.rounded_id };
            id::agree(old_id, if row.rounded_id.is_empty() { &new.id } else { &row.rounded_id })
        }
    };
    ids_agree && unguarded(&old.text) == unguarded(&new.text) && may_be_same(&old.entity, &new.entity)
}

/// Whether both have an author and a time, and the same ones.
fn is_same_posting(first: &Post, second: &Post) -> bool {
    !first.author.is_empty()
        && !first.time.is_empty()
        && (&first.author, minute(first)) == (&second.author, minute(second))
}

/// Spreadsheets drop the seconds.
fn minute<'a>(post: &'a Post) -> &'a str {
    post.time.get(..16).unwrap_or(&post.time)
}

/// A CSV export that has lost closecall's columns keeps the apostrophes that guard its cells.
fn unguarded(text: &str) -> &str {
    unguard(text).unwrap_or(text)
}

fn may_be_same(first: &str, second: &str) -> bool {
    first == second || first.is_empty() || second.is_empty()
}
