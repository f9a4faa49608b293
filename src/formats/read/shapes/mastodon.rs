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
    let text = with_warning(&original.text("spoiler_text"), &original.text("content"));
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

/// A post's text, with any content warning as its first paragraph.
pub fn with_warning(warning: &str, content: &str) -> String {
    let paragraphs = [warning.into(), html::text(content)];
    Vec::from_iter(paragraphs.into_iter().filter(|paragraph| !paragraph.is_empty())).join("\n\n")
}
