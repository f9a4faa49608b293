//! The activities in a Mastodon account's archive.

use super::common::{Context, Found, NO_POST, PRIVATE, post};
use super::mastodon::with_warning;
use crate::formats::json::Object;

const PUBLIC: [&str; 3] = ["https://www.w3.org/ns/activitystreams#Public", "as:Public", "Public"];

pub fn read<'a>(activity: &Object<'a>, context: &Context) -> Option<Vec<Found<'a>>> {
    if !activity.has_any(&["actor"]) || !activity.has_any(&["object"]) {
        return None;
    }
    // A boost has only the address of its post.
    let Some(note) = activity.object("object").filter(|_| activity.text("type") == "Create") else {
        return Some(vec![Err(NO_POST)]);
    };
    let mut audience = ["to", "cc"].into_iter().flat_map(|field| note.texts(field).chain([note.text(field)]));
    if !audience.any(|reader| PUBLIC.contains(&&*reader)) {
        return Some(vec![Err(PRIVATE)]);
    }
    let text = with_warning(&note.text("summary"), &note.text("content"));
    let lang = note.object("contentMap").and_then(|by_language| by_language.names.into_iter().next());
    let fields =
        [note.text("id"), text.into(), activity.text("actor"), note.text("published"), lang.unwrap_or_default()];
    Some(vec![post(activity, context, fields)])
}
