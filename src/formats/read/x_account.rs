//! What the JSON reader needs to know of an X archive: how its files start, and the account's name and long posts.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};

use super::json_values::Cutter;
use crate::formats::html::decode_entities;
use crate::formats::json::Object;
use crate::formats::time;

/// How each of an archive's files starts.
pub const SCRIPT: &str = "window.YTD.";
/// How many seconds a long form's time may be off its post's.
const DRIFT: i64 = 2;

#[derive(Default)]
pub struct Account {
    pub name: String,
    /// The ids of the posts that only its Circle could see.
    pub circle: BTreeSet<String>,
    /// The whole texts of long posts, by the second in which they were written.
    notes: BTreeMap<i64, Vec<String>>,
}

impl Account {
    /// Takes the name from `account.js`, the long forms from `note-tweet.js`, or the ids from `twitter-circle-tweet.js`.
    pub fn add(&mut self, script: &str) {
        let list = script.split_once('=').map_or("", |(_, list)| list);
        for entry in Cutter::default().cut(list, true).into_iter().filter_map(|place| Object::of(&list[place])) {
            self.name += &entry.text("account/username");
            self.circle.extend(entry.get("tweet/id_str").map(|id| id.as_str().into()));
            if let Some(time) = time::moment(&entry.text("noteTweet/createdAt")) {
                self.notes.entry(time.as_second()).or_default().push(entry.text("noteTweet/core/text").into());
            }
        }
    }

    /// A note has no post's id, so it is known by its time and by how its text starts.
    pub fn long_form<'a>(&self, time: &str, text: Cow<'a, str>) -> Cow<'a, str> {
        let Some(second) = (!self.notes.is_empty()).then_some(time).and_then(time::moment).map(|time| time.as_second())
        else {
            return text;
        };
        let words = |text: &str| {
            String::from_iter(
                decode_entities(text.into())
                    .split_whitespace()
                    .filter(|word| !word.starts_with(['@']) && !word.starts_with("http")),
            )
        };
        let start = words(text.rsplit_once('…').map_or(&text, |(start, _)| start));
        let notes = self.notes.range(second - DRIFT..=second + DRIFT).flat_map(|(_, notes)| notes);
        let is_cut = text.contains('…') || text.len() > 200;
        notes
            .filter(|note| is_cut && !start.is_empty() && words(note).starts_with(&start))
            .map(|note| note.clone().into())
            .next()
            .unwrap_or(text)
    }
}

/// The length of the `window.YTD.tweets.part0 =` that `text` may start with.
pub fn script_length(text: &str) -> Result<usize> {
    let Some((name, _)) = text.strip_prefix(SCRIPT).and_then(|rest| rest.split_once('=')) else { return Ok(0) };
    ensure!(
        ["tweet.", "tweets.", "community_tweet."].iter().any(|posts| name.starts_with(posts)),
        "of an X archive only the posts are read: give its tweets.js, its folder or its zip"
    );
    Ok(SCRIPT.len() + name.len() + 1)
}
