//! An X account's archive. Only its posts, their long forms, its Circle's ids and its name are opened:
//! direct messages, likes and deleted posts stay unread.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use super::archive::{Archive, Members, Source};
use super::json::{self, Framing};
use super::reader::Reader;
use super::x_account::Account;
use crate::formats::ReadOptions;
use crate::formats::stream::Stream;

/// The files `STEM.js`, `STEM-part1.js` and on, in that order.
fn parts(names: &[String], stems: &[&str]) -> Vec<String> {
    let number = |name: &String| {
        let stem = name.rsplit('/').next()?.strip_suffix(".js")?;
        let (stem, number) = stem.split_once("-part").unwrap_or((stem, "0"));
        Some((number.parse::<u32>().ok().filter(|_| stems.contains(&stem))?, name.clone()))
    };
    BTreeSet::from_iter(names.iter().filter_map(number)).into_iter().map(|(_, name)| name).collect()
}

pub fn recognises(names: &[String]) -> bool {
    !parts(names, &["tweets", "tweet"]).is_empty()
}

pub fn open(archive: Archive, options: &ReadOptions) -> Result<Box<dyn Reader>> {
    let posts = parts(&archive.names(), &["tweets", "tweet"]);
    ensure!(!posts.is_empty(), "this is a folder, and not an X archive with data/tweets.js: name the files in it");
    let in_communities = parts(&archive.names(), &["community-tweet"]);
    read(archive, [posts, in_communities].concat(), options)
}

/// One file of posts, with the long forms that lie beside it.
pub fn open_script(path: &Path, options: &ReadOptions) -> Result<Box<dyn Reader>> {
    let path = std::path::absolute(path)?;
    let name = path.file_name().unwrap_or_default().to_string_lossy().into();
    read(Archive::Folder(path.parent().unwrap_or(&path).into()), vec![name], options)
}

fn read(mut archive: Archive, posts: Vec<String>, options: &ReadOptions) -> Result<Box<dyn Reader>> {
    let mut account = Account::default();
    for name in parts(&archive.names(), &["account", "note-tweet", "twitter-circle-tweet"]) {
        let script =
            archive.open(&name).and_then(|source| Stream::new(source).utf8().all()).with_context(|| name.clone())?;
        account.add(&script);
    }
    let (account, options) = (Arc::new(account), options.clone());
    let open = move |_: &str, source: Source| {
        let mut stream = Stream::new(source).utf8();
        stream.read_more()?;
        json::open(stream, Framing::Document, &options, account.clone())
    };
    Members::open(archive, posts, "X archive,", Box::new(open))
}
