//! A file of labelled posts in memory, for the commands that need no project.

use anyhow::{Result, ensure};

use crate::formats::LabelMap;
use crate::formats::Record;
use crate::formats::hints::HintReader;
use crate::formats::labels::{LabelReader, Purpose};
use crate::label::{Label, Labels};
use crate::model::Example;

/// The posts that have a class; those with no label, or marked irrelevant, are left out.
pub fn examples(
    records: Vec<(usize, Record<'static>)>,
    file: &str,
    labels: &Labels,
    map: &LabelMap,
) -> Result<Vec<Example>> {
    let mut reader = LabelReader::new(labels, map)?;
    let mut hints = HintReader::new(labels, map)?;
    let example = |(line, mut record): (usize, Record<'static>)| {
        record.post.hints = hints.read(&record.hints);
        Some(Example { class: reader.read_persons(&record, line).ok()?.and_then(Label::class)?, post: record.post })
    };
    let examples = Vec::from_iter(records.into_iter().filter_map(example));
    reader.finish(file, Purpose::Trial)?;
    ensure!(!examples.is_empty(), "{file}: no post has a person's label; name their column with --label-column");
    Ok(examples)
}
