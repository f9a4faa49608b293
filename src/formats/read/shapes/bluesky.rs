//! Bluesky's feed items, threads, post views, repository records and Jetstream events.

use std::borrow::Cow;

use super::common::{Context, Found, NO_POST, post, retweet};
use crate::formats::json::Object;

const POST: &str = "app.bsky.feed.post";

pub fn read<'a>(record: &Object<'a>, context: &Context) -> Option<Vec<Found<'a>>> {
    if record.has_any(&["did"]) && record.has_any(&["kind", "collection", "time_us", "seq"]) {
        return Some(vec![event(record, context)]);
    }
    if record.has_any(&["parent", "replies"]) && record.text("post/uri").starts_with("at://") {
        let around = |name| record.object(name).into_iter().chain(record.objects(name));
        let of_all = |name| around(name).flat_map(|other| read(&other, context)).flatten();
        return Some(of_all("parent").chain(view(record, context)).chain(of_all("replies")).collect());
    }
    view(record, context).map(|post| vec![post])
}

fn view<'a>(record: &Object<'a>, context: &Context) -> Option<Found<'a>> {
    let in_feed = record.object("post");
    let view = Some(in_feed.as_ref().unwrap_or(record)).filter(|view| view.text("uri").starts_with("at://"))?;
    let content = view.object("record").or_else(|| view.object("value").filter(|value| value.text("$type") == POST))?;
    let mut id = view.text("uri");
    let mut text = content.text("text");
    let mut author = view.text("author/handle");
    let mut time = content.text("createdAt");
    if let Some(reason) = record.object("reason").filter(|reason| reason.text("$type").ends_with("reasonRepost")) {
        let or = |path, before: Cow<'a, str>| Some(reason.text(path)).filter(|text| !text.is_empty()).unwrap_or(before);
        text = if text.is_empty() { text } else { retweet(&author, &text) };
        // A repost need not have an address, and must not take its original's.
        let derived = format!("{id}#repost-by-{}", reason.first_text(&["by/did", "by/handle"]));
        id = or("uri", derived.into());
        author = or("by/handle", author);
        time = or("indexedAt", time);
    }
    Some(post(record, context, [id, text, author, time, language(&content)]))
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
