//! The posts that X's web app receives, as Zeeschuimer and other collectors save them.

use std::borrow::Cow;

use super::common::{Context, Found, PRIVATE, post, retweet};
use crate::formats::json::Object;

const USER: &str = "core/user_results/result";

pub fn read<'a>(record: &Object<'a>, context: &Context) -> Option<Vec<Found<'a>>> {
    let collected = record.has_any(&["source_platform"]).then(|| record.object("data")).flatten();
    let tweet = unwrapped(collected.as_ref().unwrap_or(record))?;
    let is_protected =
        ["privacy", "legacy"].iter().any(|part| tweet.text(&format!("{USER}/{part}/protected")) == "true");
    if is_protected || tweet.has_any(&["trusted_friends_info_result", "exclusivityInfo"]) {
        return Some(vec![Err(PRIVATE)]);
    }
    let text = match tweet.object("legacy/retweeted_status_result/result").as_ref().and_then(unwrapped) {
        Some(original) => retweet(&author(&original), &full_text(&original)),
        None => full_text(&tweet),
    };
    let id = tweet.first_text(&["rest_id", "legacy/id_str"]);
    Some(vec![post(
        record,
        context,
        [id, text, author(&tweet), tweet.text("legacy/created_at"), tweet.text("legacy/lang")],
    )])
}

/// A post with limited replies lies one level deeper.
fn unwrapped<'a>(result: &Object<'a>) -> Option<Object<'a>> {
    let tweet = if result.has_any(&["legacy"]) {
        result.clone()
    } else {
        result.has_any(&["__typename"]).then(|| result.object("tweet"))??
    };
    tweet.get("legacy/full_text").map(|_| tweet)
}

fn author<'a>(tweet: &Object<'a>) -> Cow<'a, str> {
    tweet.object(USER).unwrap_or_default().first_text(&["core/screen_name", "legacy/screen_name"])
}

fn full_text<'a>(tweet: &Object<'a>) -> Cow<'a, str> {
    tweet.first_text(&["note_tweet/note_tweet_results/result/text", "legacy/full_text"])
}
