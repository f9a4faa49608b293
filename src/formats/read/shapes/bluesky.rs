//! Bluesky's feed items, post views and Jetstream events.

use std::borrow::Cow;

use super::common::{Context, Found, NO_POST, post, retweet};
use crate::formats::json::Object;

const POST: &str = "app.bsky.feed.post";

pub fn read<'a>(record: &Object<'a>, context: &Context) -> Option<Vec<Found<'a>>> {
    if record.has_any(&["did"]) && record.has_any(&["kind", "collection", "time_us", "seq"]) {
        return Some(vec![event(record, context)]);
    }
    let in_feed = record.object("post");
    let view = Some(in_feed.as_ref().unwrap_or(record)).filter(|view| view.text("uri").starts_with("at://"))?;
    let content = view.object("record")?;
    let (mut id, mut text, mut author, mut time) =
        (view.text("uri"), content.text("text"), view.text("author/handle"), content.text("createdAt"));
    if let Some(reason) = record.object("reason").filter(|reason| reason.text("$type").ends_with("reasonRepost")) {
        let or = |path, before: Cow<'a, str>| Some(reason.text(path)).filter(|text| !text.is_empty()).unwrap_or(before);
        text = if text.is_empty() { text } else { retweet(&author, &text) };
        (id, author, time) = (or("uri", id), or("by/handle", author), or("indexedAt", time));
    }
    Some(vec![post(record, context, [id, text, author, time, language(&content)])])
}

fn event<'a>(event: &Object<'a>, context: &Context) -> Found<'a> {
    let commit = event.object("commit");
    let commit = commit.as_ref().unwrap_or(event);
    let is_new_post = commit.text("operation") == "create" && commit.text("collection") == POST;
    let content = commit.object("record").filter(|_| is_new_post).ok_or(NO_POST)?;
    let id = format!("at://{}/{POST}/{}", event.text("did"), commit.text("rkey"));
    post(
        event,
        context,
        [id.into(), content.text("text"), event.text("did"), content.text("createdAt"), language(&content)],
    )
}

fn language<'a>(content: &Object<'a>) -> Cow<'a, str> {
    content.texts("langs").next().unwrap_or_default()
}
