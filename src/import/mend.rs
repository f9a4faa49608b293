//! What another row, or another reading of its own, changes in a post.

use foldhash::HashSet;

use crate::formats::{Mark, Record, Role, id};
use crate::store::StoredPost;

/// The row fills in the fields that the post lacks. When it is read again with new flags, it also replaces those that
/// the flags have `named`, and adds its other columns.
pub fn mended(old: &StoredPost, row: Record<'static>, named: Option<&[Role]>) -> StoredPost {
    let mut stored = old.clone();
    let is_named = |role| named.is_some_and(|named| named.contains(&role));
    let is_exact = |id: &str| !id.is_empty() && !id::is_derived(id) && !id::ends_as_if_rounded(id);
    // The id in a row that closecall wrote is no news, and from `classify` it may be a line number.
    let has_better_id = row.mark == Mark::None && is_exact(&row.post.id) && !is_exact(&old.post.id);
    if has_better_id || is_named(Role::Id) && !row.post.id.is_empty() {
        stored.post.id = row.post.id;
        stored.rounded_id.clear();
    }
    let fields = [
        (Role::Text, &mut stored.post.text, row.post.text),
        (Role::Entity, &mut stored.post.entity, row.post.entity),
        (Role::Author, &mut stored.post.author, row.post.author),
        (Role::Time, &mut stored.post.time, row.post.time),
        (Role::Lang, &mut stored.post.lang, row.post.lang),
        (Role::Title, &mut stored.post.title, row.post.title),
    ];
    for (role, field, value) in fields {
        if field.is_empty() || is_named(role) {
            *field = value;
        }
    }
    if named.is_some() {
        let kept = HashSet::from_iter(old.extra.members().map(|(name, _)| name));
        for (name, value) in row.extra.members().filter(|(name, _)| !kept.contains(name)) {
            stored.extra.push(&name, &value);
        }
    }
    stored
}
