//! X's API v1.1, and the posts of an account archive.

use std::borrow::Cow;

use super::common::{Context, EDITED, Found, NO_POST, PRIVATE, post, retweet};
use crate::formats::json::Object;

const NOTICES: [&str; 9] = [
    "delete",
    "limit",
    "scrub_geo",
    "status_withheld",
    "user_withheld",
    "disconnect",
    "warning",
    "friends",
    "search_metadata",
];

pub fn read<'a>(tweet: &Object<'a>, context: &Context) -> Option<Vec<Found<'a>>> {
    if tweet.has_any(&["direct_message", "dmConversation", "message_create", "recipient_id", "sender_id"]) {
        return Some(vec![Err(PRIVATE)]);
    } else if !tweet.has_any(&["text", "full_text"]) {
        return (tweet.has_any(&NOTICES) && tweet.items("statuses").is_empty()).then(|| vec![Err(NO_POST)]);
    } else if !tweet.has_any(&["id_str", "extended_tweet", "retweeted_status"])
        && tweet.text("user/screen_name").is_empty()
    {
        return None;
    } else if is_private(tweet, context) {
        return Some(vec![Err(PRIVATE)]);
    } else if is_outdated(tweet) {
        return Some(vec![Err(EDITED)]);
    }
    let time = tweet.text("created_at");
    let text = match tweet.object("retweeted_status") {
        Some(original) if !original.text("user/screen_name").is_empty() => {
            retweet(&original.text("user/screen_name"), &full_text(&original))
        }
        _ => context.account.long_form(&time, full_text(tweet)),
    };
    let author = Some(tweet.text("user/screen_name"))
        .filter(|name| !name.is_empty())
        .unwrap_or_else(|| context.account.name.clone().into());
    Some(vec![post(tweet, context, [tweet.first_text(&["id_str", "id"]), text, author, time, tweet.text("lang")])])
}

fn full_text<'a>(tweet: &Object<'a>) -> Cow<'a, str> {
    tweet.first_text(&["extended_tweet/full_text", "full_text", "text"])
}

/// Of a protected account, or for its author's Circle.
fn is_private(tweet: &Object, context: &Context) -> bool {
    tweet.text("user/protected") == "true"
        || tweet.text("limited_actions") == "limit_trusted_friends_tweet"
        || context.account.circle.contains(&*tweet.text("id_str"))
}

/// An archive keeps every version of an edited post, each with the ids of all.
fn is_outdated(tweet: &Object) -> bool {
    let versions = ["edit_info/initial/editTweetIds", "edit_info/edit/editControlInitial/editTweetIds"];
    let versions = Vec::from_iter(versions.into_iter().flat_map(|path| tweet.texts(path)));
    versions.split_last().is_some_and(|(_, earlier)| earlier.contains(&tweet.text("id_str")))
}
