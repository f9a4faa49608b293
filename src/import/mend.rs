//! What another row, or another reading of its own, changes in a post.

use std::borrow::Cow;

use foldhash::HashSet;

use crate::formats::{Mark, Record, Role, id};
use crate::store::StoredPost;

#[derive(Default)]
pub struct Mended {
    pub has_changed: bool,
    pub has_other_text: bool,
    /// The id that it had, if it has another now.
    pub old_id: Option<Cow<'static, str>>,
}

/// The row fills in the fields that the post lacks. When it is read again with new flags, it also replaces those that
/// the flags have `named`, and adds its other columns.
pub fn mend(stored: &mut StoredPost, row: Record<'static>, named: Option<&[Role]>) -> Mended {
    let mut mended = Mended::default();
    let is_named = |role| named.is_some_and(|named| named.contains(&role));
    let is_exact = |id: &str| !id::is_derived(id) && !id::ends_as_if_rounded(id);
    if !row.post.id.is_empty() && row.post.id != stored.post.id {
        // The id in a row that closecall wrote is no news, and from `classify` it may be a line number.
        let is_better = row.mark == Mark::None && is_exact(&row.post.id) && !is_exact(&stored.post.id);
        if is_better || is_named(Role::Id) {
            mended.old_id = Some(std::mem::replace(&mut stored.post.id, row.post.id));
            mended.has_changed = true;
            stored.rounded_id.clear();
        }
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
        if field.is_empty() && !value.is_empty() || is_named(role) && *field != value {
            *field = value;
            mended.has_changed = true;
            mended.has_other_text |= role == Role::Text;
        }
    }
    if named.is_some() {
        let kept = HashSet::from_iter(stored.extra.members().map(|(name, _)| name.into_owned()));
        for (name, value) in row.extra.members().filter(|(name, _)| !kept.contains(&**name)) {
            stored.extra.push(&name, &value);
            mended.has_changed = true;
        }
    }
    mended
}
