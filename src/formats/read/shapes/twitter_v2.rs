//! X's API v2, as pages or flattened by twarc2.

use std::borrow::Cow;

use foldhash::HashMap;

use super::common::{Context, Found, NO_POST, PRIVATE, post, retweet};
use crate::formats::json::Object;

/// Here and below, X's schema has each name with "post" as well as with "tweet".
const MARKS: [&str; 9] = [
    "edit_history_tweet_ids",
    "edit_history_post_ids",
    "referenced_tweets",
    "referenced_posts",
    "note_tweet",
    "note_post",
    "public_metrics",
    "__twarc",
    "event_type",
];

/// The users and posts that a page has for context, by their ids.
#[derive(Default)]
struct Includes<'a> {
    users: HashMap<Cow<'a, str>, Object<'a>>,
    tweets: HashMap<Cow<'a, str>, Object<'a>>,
}

pub fn read<'a>(record: &Object<'a>, context: &Context) -> Option<Vec<Found<'a>>> {
    if record.has_any(&["text"]) {
        let is_flat = record.has_any(&MARKS) || !record.text("author/username").is_empty();
        return is_flat.then(|| vec![Includes::default().post(record, context)]);
    }
    let tweets = record.object("data").map_or_else(|| record.objects("data"), |one| vec![one]);
    let is_page = record.has_any(&["includes", "__twarc", "matching_rules", "errors"])
        || !record.text("meta/result_count").is_empty();
    if !is_page
        && !tweets
            .first()
            .is_some_and(|tweet| tweet.has_any(&MARKS) || record.object("data").is_some() && tweet.has_any(&["text"]))
    {
        return None;
    }
    let by_id = |paths: &[&str]| {
        paths.iter().flat_map(|path| record.objects(path)).map(|object| (object.text("id"), object)).collect()
    };
    let includes =
        Includes { users: by_id(&["includes/users"]), tweets: by_id(&["includes/tweets", "includes/posts"]) };
    Some(if tweets.is_empty() {
        vec![Err(NO_POST)]
    } else {
        tweets.iter().map(|tweet| includes.post(tweet, context)).collect()
    })
}

impl<'a> Includes<'a> {
    fn post(&self, tweet: &Object<'a>, context: &Context) -> Found<'a> {
        if tweet.has_any(&["event_type", "dm_conversation_id"]) || self.of_author(tweet, "protected") == "true" {
            return Err(PRIVATE);
        }
        let mut references = ["referenced_tweets", "referenced_posts"].into_iter().flat_map(|name| tweet.objects(name));
        let reference = references.find(|reference| ["retweeted", "reposted"].contains(&&*reference.text("type")));
        let original = reference.as_ref().map(|reference| self.tweets.get(&reference.text("id")).unwrap_or(reference));
        let own = full_text(tweet);
        let text = match original.filter(|original| original.has_any(&["text"])) {
            Some(original) => {
                // The cut text names the author too, where the page does not.
                let named = own.strip_prefix("RT @").and_then(|rest| rest.split_once(':')).map(|(name, _)| name);
                let author = self.of_author(original, "username");
                retweet(named.filter(|_| author.is_empty()).unwrap_or(&author), &full_text(original))
            }
            None => own,
        };
        post(
            tweet,
            context,
            [tweet.text("id"), text, self.of_author(tweet, "username"), tweet.text("created_at"), tweet.text("lang")],
        )
    }

    fn of_author(&self, tweet: &Object<'a>, field: &str) -> Cow<'a, str> {
        let inline = tweet.object("author");
        inline
            .as_ref()
            .or(self.users.get(&tweet.text("author_id")))
            .map(|author| author.text(field))
            .unwrap_or_default()
    }
}

fn full_text<'a>(tweet: &Object<'a>) -> Cow<'a, str> {
    tweet.first_text(&["note_tweet/text", "note_post/text", "text"])
}
