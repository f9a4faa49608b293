//! Text files that hold no posts, and would otherwise be read as one post a line.

use anyhow::{Result, bail, ensure};

use crate::formats::ReadOptions;
use crate::formats::columns::STUDIED_ROWS;
use crate::formats::columns::content::Content;
use crate::formats::labels::LabelReader;
use crate::formats::stream::lines;

const CONVERT: &str = "convert it to CSV or JSON Lines, with a row for each post";
/// How a file starts, in lower case, and what it then is.
const OPENINGS: [(&str, &str); 7] = [
    ("<?xml", "XML"),
    ("<!doctype html", "an HTML page"),
    ("<html", "an HTML page"),
    ("<!doctype", "XML"),
    ("%pdf-", "a PDF"),
    ("{\\rtf", "an RTF document"),
    ("@relation", "Weka's ARFF"),
];

pub fn refuse_markup(text: &str) -> Result<()> {
    let start = String::from_iter(text.trim_start().chars().take(50)).to_lowercase();
    if let Some((_, kind)) = OPENINGS.iter().find(|(opening, _)| start.starts_with(opening)) {
        bail!("this is {kind}, which closecall does not read: {CONVERT}");
    }
    ensure!(
        !start.starts_with("version https://git-lfs"),
        "this only points to a file: fetch that with `git lfs pull`"
    );
    // A post may start with a stand-in such as <user>, which is never closed.
    let is_tag =
        start.strip_prefix('<').is_some_and(|name| name.starts_with(|sign: char| sign.is_alphabetic() || sign == '!'));
    let mut first_lines = lines(text).map(str::trim).filter(|line| !line.is_empty()).take(20);
    let closes = |line: &str| line.contains("</") && line.ends_with('>') || line.ends_with("/>");
    ensure!(!(is_tag && first_lines.any(closes)), "this is XML or HTML, which closecall does not read: {CONVERT}");
    Ok(())
}

pub fn refuse_bare_values(text: &str, options: &ReadOptions) -> Result<()> {
    let content = Content::new(lines(text).take(STUDIED_ROWS), &LabelReader::for_recognising(options));
    match content.lack_of_prose() {
        Some(what) => bail!("its lines are only {what}, and no posts: join them to the posts' texts in one table"),
        None => Ok(()),
    }
}
