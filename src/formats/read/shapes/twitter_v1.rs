//! X's API v1.1, and the posts of an account archive.

use std::borrow::Cow;

use super::common::{Context, Found, NO_POST, PRIVATE, post, retweet};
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
    } else if tweet.text("user/protected") == "true" {
        return Some(vec![Err(PRIVATE)]);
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
