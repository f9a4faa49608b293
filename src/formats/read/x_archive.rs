//! An X account's archive. Only its posts, their long forms and the account's name are opened:
//! direct messages, likes and deleted posts stay unread.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use super::Reader;
use super::archive::{Archive, Members};
use super::json::{self, Framing};
use super::json_values::Cutter;
use super::open::Source;
use crate::formats::html::decode_entities;
use crate::formats::json::Object;
use crate::formats::stream::Stream;
use crate::formats::{ReadOptions, time};

/// How each of its files starts.
pub const SCRIPT: &str = "window.YTD.";
/// How many seconds a long form's time may be off its post's.
const DRIFT: i64 = 2;

#[derive(Default)]
pub struct Account {
    pub name: String,
    /// The whole texts of long posts, by the second in which they were written.
    notes: BTreeMap<i64, Vec<String>>,
}

impl Account {
    /// A note has no post's id, so it is known by its time and by how its text starts.
    pub fn long_form<'a>(&self, time: &str, text: Cow<'a, str>) -> Cow<'a, str> {
        let Some(second) =
            Some(time).filter(|_| !self.notes.is_empty()).and_then(time::moment).map(|time| time.as_second())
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
        name.starts_with("tweet.") || name.starts_with("tweets."),
        "of an X archive only the posts are read: give its tweets.js, its folder or its zip"
    );
    Ok(SCRIPT.len() + name.len() + 1)
}

/// The files `STEM.js`, `STEM-part1.js` and on, in that order.
fn parts(names: &[String], stems: &[&str]) -> Vec<String> {
    let number = |name: &String| {
        let stem = name.rsplit('/').next()?.strip_suffix(".js")?;
        let (stem, number) = stem.split_once("-part").unwrap_or((stem, "0"));
        Some((number.parse::<u32>().ok().filter(|_| stems.contains(&stem))?, name.clone()))
    };
    std::collections::BTreeSet::from_iter(names.iter().filter_map(number)).into_iter().map(|(_, name)| name).collect()
}

pub fn recognises(names: &[String]) -> bool {
    !parts(names, &["tweets", "tweet"]).is_empty()
}

pub fn open(archive: Archive, options: &ReadOptions) -> Result<Box<dyn Reader>> {
    let posts = parts(&archive.names(), &["tweets", "tweet"]);
    ensure!(!posts.is_empty(), "this is a folder, and not an X archive with data/tweets.js: name the files in it");
    read(archive, posts, options)
}

/// One file of posts, with the long forms that lie beside it.
pub fn open_script(path: &Path, options: &ReadOptions) -> Result<Box<dyn Reader>> {
    let path = std::path::absolute(path)?;
    let name = path.file_name().unwrap_or_default().to_string_lossy().into();
    read(Archive::Folder(path.parent().unwrap_or(&path).into()), vec![name], options)
}

fn read(mut archive: Archive, posts: Vec<String>, options: &ReadOptions) -> Result<Box<dyn Reader>> {
    let mut account = Account::default();
    for name in parts(&archive.names(), &["account", "note-tweet"]) {
        let script =
            archive.open(&name).and_then(|source| Stream::new(source).utf8().all()).with_context(|| name.clone())?;
        let list = script.split_once('=').map_or("", |(_, list)| list);
        for entry in Cutter::default().cut(list, true).into_iter().filter_map(|place| Object::of(&list[place])) {
            account.name += &entry.text("account/username");
            if let Some(time) = time::moment(&entry.text("noteTweet/createdAt")) {
                account.notes.entry(time.as_second()).or_default().push(entry.text("noteTweet/core/text").into());
            }
        }
    }
    let (account, options) = (Arc::new(account), options.clone());
    let open = move |_: &str, source: Source| {
        let mut stream = Stream::new(source).utf8();
        stream.read_more()?;
        json::open(stream, Framing::Document, &options, account.clone())
    };
    Members::open(archive, posts, "X archive,", Box::new(open))
}
