//! A file of labelled posts in memory, for the commands that need no project.

use anyhow::{Result, ensure};

use crate::formats::Record;
use crate::formats::labels::{LabelMap, LabelReader};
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
    let example = |(line, Record { post, label, .. })| {
        Some(Example { post, class: reader.read(&label, line).and_then(Label::class)? })
    };
    let examples = Vec::from_iter(records.into_iter().filter_map(example));
    reader.finish(file)?;
    ensure!(!examples.is_empty(), "{file}: no post has a label; name their column with --label-column");
    Ok(examples)
}
