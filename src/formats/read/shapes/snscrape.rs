//! snscrape's tweets, old and new.

use super::common::{Context, Found, PRIVATE, post, retweet};
use crate::formats::json::Object;

const TEXT: [&str; 2] = ["rawContent", "content"];

pub fn read<'a>(tweet: &Object<'a>, context: &Context) -> Option<Vec<Found<'a>>> {
    if !tweet.has_any(&["rawContent", "renderedContent", "retweetedTweet"]) {
        return None;
    } else if tweet.text("user/protected") == "true" {
        return Some(vec![Err(PRIVATE)]);
    }
    let text = match tweet.object("retweetedTweet").filter(|original| original.has_any(&TEXT)) {
        Some(original) => retweet(&original.text("user/username"), &original.first_text(&TEXT)),
        None => tweet.first_text(&TEXT),
    };
    // The id is a bare number, which other programs round; the address has it exactly.
    let address = tweet.text("url");
    let id = address.rsplit_once("/status/").map(|(_, id)| id).filter(|id| id.parse::<u64>().is_ok());
    let id = id.map_or_else(|| tweet.text("id"), |id| id.to_owned().into());
    Some(vec![post(
        tweet,
        context,
        [id, text, tweet.first_text(&["user/username", "username"]), tweet.text("date"), tweet.text("lang")],
    )])
}
