//! What comes into a project: a file's posts, in the same way for every format, and their links' titles.

mod columns;
mod ids;
mod reread;
mod sink;
pub mod titles;

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, ensure};
pub use reread::recall;

use self::columns::ColumnsMet;
use self::reread::Earlier;
use self::sink::Sink;
use crate::formats::labels::{LabelMap, LabelReader, Purpose};
use crate::formats::{Batch, Input, Record, Skip};
use crate::parallel::{cores, map_in_order};
use crate::store::{Import, Project};
use crate::text::display::thousands;

#[derive(Default)]
pub struct ImportOptions {
    /// Under which the project remembers the file.
    pub path: String,
    pub label_map: LabelMap,
    pub background: bool,
    pub ignore_labels: bool,
    pub earlier: Earlier,
}

/// `read` is always `added + already_there + skipped`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tally {
    pub read: usize,
    pub added: usize,
    pub already_there: usize,
    pub skipped: usize,
    /// How many were skipped for each reason.
    pub reasons: BTreeMap<String, usize>,
    /// Of those already there, the posts that were read again with other flags, or given their entity.
    pub mended: usize,
    /// Rows whose label is the model's or a duplicate's, and so was not taken.
    pub guesses: usize,
    /// Of the added posts.
    pub labelled: usize,
    pub derived_ids: usize,
    /// Posts that the file repeats with different labels. They join the queue.
    pub conflicting: usize,
    /// Posts that were there before with another label, or none.
    pub differing: usize,
    pub unclear_dates: usize,
}

impl Tally {
    /// As in ` (2 private, 1 broken)`.
    pub fn why_skipped(&self) -> String {
        let reasons =
            Vec::from_iter(self.reasons.iter().map(|(reason, rows)| format!("{} {reason}", thousands(*rows))));
        if reasons.is_empty() { String::new() } else { format!(" ({})", reasons.join(", ")) }
    }
}

/// Adds all of a file or, on an error, none of it. `on_skip` hears of each row that gives no post.
pub fn import(
    project: &mut Project,
    input: Input,
    mut options: ImportOptions,
    mut on_skip: impl FnMut(usize, &Skip) -> Result<()> + Send,
) -> Result<Tally> {
    project.write(|project| {
        let (name, layout) = (input.name.clone(), input.layout());
        let mut labels = LabelReader::new(project.labels(), &options.label_map)?;
        let import = project.begin_import(&options.path)?;
        let (mut sink, mut columns) =
            (Sink::new(import, options.background, project.last_post()?), ColumnsMet::default());
        let borrowed = &mut *project;
        let store = |(rows, met): (Parsed, ColumnsMet)| {
            let project = &mut *borrowed;
            columns.join(met);
            rows.into_iter().try_for_each(|(line, row)| match row {
                Ok(record) => {
                    let label = labels.read(record.persons_label(), line);
                    sink.tally.guesses += usize::from(record.persons_label() != record.label);
                    match options.earlier.take(line, &record.post) {
                        Some(post) => sink.mend(project, post, record, label, options.ignore_labels),
                        None => sink.add(project, record, label),
                    }
                }
                Err(why) => {
                    sink.skip(&why);
                    on_skip(line, &why)
                }
            })
        };
        map_in_order(cores(), input, || |batch| Ok(parse(batch)), store)?;
        labels.finish(&name, Purpose::Import)?;
        ensure!(
            sink.tally.read > sink.tally.skipped,
            "{name}: no posts in it, read as {}{}",
            layout.format,
            sink.tally.why_skipped()
        );

        sink.settle_dates(project)?;
        columns.extras.extend(sink.kept_given_ids.then(|| "id".into()));
        let mut extras = Vec::from_iter(columns.extras);
        extras.sort_by_cached_key(|name| {
            (layout.names.iter().position(|known| known == name).unwrap_or(usize::MAX), name.clone())
        });
        let fields = columns.fields.into_iter().map(String::from).collect();
        if sink.tally.added + sink.tally.mended > 0 {
            project.finish_import(import, &Import { path: options.path, posts: sink.tally.added, fields, extras })?;
        }
        Ok(sink.tally)
    })
}

/// The name under which a project remembers a file.
pub fn lasting_path(file: &Path) -> String {
    file.canonicalize().or_else(|_| std::path::absolute(file)).unwrap_or_default().to_string_lossy().into()
}

type Parsed = Vec<(usize, Result<Record<'static>, Skip>)>;

fn parse(batch: Batch) -> (Parsed, ColumnsMet) {
    let (mut rows, mut met) = (Vec::new(), ColumnsMet::default());
    batch.read(|line, row| {
        row.iter().for_each(|record| met.add(record));
        rows.push((line, row.map(Record::into_owned)));
    });
    (rows, met)
}
