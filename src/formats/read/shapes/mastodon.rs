//! Mastodon's statuses.

use super::common::{Context, Found, PRIVATE, post, retweet};
use crate::formats::html;
use crate::formats::json::Object;

pub fn read<'a>(status: &Object<'a>, context: &Context) -> Option<Vec<Found<'a>>> {
    if !status.has_any(&["content"]) || !status.has_any(&["account", "spoiler_text"]) {
        return None;
    }
    let boosted = status.object("reblog");
    let original = boosted.as_ref().unwrap_or(status);
    if [status, original].iter().any(|status| !["public", "unlisted", ""].contains(&&*status.text("visibility"))) {
        return Some(vec![Err(PRIVATE)]);
    }
    let paragraphs = [original.text("spoiler_text").into_owned(), html::text(&original.text("content"))];
    let text = Vec::from_iter(paragraphs.into_iter().filter(|paragraph| !paragraph.is_empty())).join("\n\n");
    let text = if boosted.is_some() && !text.is_empty() {
        retweet(&original.text("account/acct"), &text)
    } else {
        text.into()
    };
    Some(vec![post(
        status,
        context,
        [status.text("id"), text, status.text("account/acct"), status.text("created_at"), original.text("language")],
    )])
}
