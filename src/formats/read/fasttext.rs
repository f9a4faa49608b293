//! fastText's training files: any word with the prefix is a label.

use crate::formats::html::decode_entities;
use crate::formats::stream::lines;
use crate::formats::{FASTTEXT_PREFIX, Record, label_cell};
use crate::post::Post;

pub fn recognises(head: &str) -> bool {
    let first = Vec::from_iter(lines(head).filter(|line| !line.trim().is_empty()).take(20));
    let is_labelled = |line: &&&str| line.split_whitespace().any(|word| word.starts_with(FASTTEXT_PREFIX));
    2 * first.iter().filter(is_labelled).count() > first.len() || head.starts_with(FASTTEXT_PREFIX)
}

pub fn record(line: &str) -> Record<'_> {
    let (labels, words): (Vec<_>, Vec<_>) =
        line.split_inclusive([' ', '\t']).partition(|word| word.starts_with(FASTTEXT_PREFIX));
    let label =
        label_cell::read(label_cell::of(labels.iter().map(|word| word[FASTTEXT_PREFIX.len()..].trim_end().into())));
    Record {
        post: Post::from_text(decode_entities(words.concat().trim().to_owned().into())),
        has_several_labels: label.is_err(),
        label: label.unwrap_or_default(),
        ..Record::default()
    }
}
