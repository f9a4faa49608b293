//! Imports one open file.

use anyhow::{Result, ensure};

use super::columns::ColumnsMet;
use super::sink::Sink;
use super::tally::RowCounts;
use crate::formats::hints::HintReader;
use crate::formats::labels::{LabelReader, Purpose};
use crate::formats::{Batch, Input, Record, Role, Skip};
use crate::parallel::{cores, map_in_order};
use crate::store::{Flags, Project};

#[derive(Default)]
pub struct ImportOptions {
    /// Under which the project remembers the file.
    pub path: String,
    /// Those that the file was opened with.
    pub flags: Flags,
    pub background: bool,
}

/// Adds all of a file or, on an error, none of it. `on_skip` hears of each row that gives no post.
pub fn import(
    project: &mut Project,
    input: Input,
    ImportOptions { path, flags, background }: ImportOptions,
    mut on_skip: impl FnMut(usize, &Skip) -> Result<()> + Send,
) -> Result<RowCounts> {
    project.write(|project| {
        let (name, layout) = (input.name.clone(), input.layout());
        let mut labels = LabelReader::new(project.labels(), &flags.label_map)?;
        let mut hints = HintReader::new(project.labels(), &flags.label_map)?;
        let has_new_flags = project.last_import(&path, background)?.unwrap_or_default().flags != flags;
        let import = project.begin_import(&path, &flags, &layout, background)?;
        let mut sink = Sink::new(project, import, &path, background, has_new_flags.then(|| named_roles(&flags)))?;
        let mut columns = ColumnsMet::default();
let recogniser = labels.clone();
        let borrowed = &mut *project;
        let store = |(rows, met): (Parsed, ColumnsMet)| {
            let project = &mut *borrowed;
            columns.join(met);
            rows.into_iter().try_for_each(|(line, row)| match row {
                Ok(record) => {
                    let label = labels.read_persons(&record, line);
                    sink.tally.guesses += usize::from(label.is_err());
                    let hinted = hints.read(&record.hints);
                    let post = sink.take(project, record, label.unwrap_or(None))?;
                    sink.take_hints(project, post, &hinted)
                }
                Err(why) => {
                    sink.tally.skip(&why);
                    on_skip(line, &why)
                }
            })
        };
        map_in_order(cores(), input, || |batch| Ok(parse(batch, &recogniser)), store)?;
        labels.finish(&name, Purpose::Import)?;
        for (source, read) in hints.tally.iter().filter(|(source, _)| flags.hints.iter().any(|hint| *hint.label == ***source)) {
            ensure!(
                read.understood > 0 || read.unknown == 0,
                "{name}: no value of {source} is one of the labels {}; the first is {:?}.\nStart a project with --labels or --codebook, or say what the values mean with --label-map.",
                project.labels().names().join(", "),
                read.first_unknown
            );
        }
        let has_posts = sink.tally.read > sink.tally.skipped;
        ensure!(has_posts, "{name}: no posts in it, read as {}{}", layout.format, sink.tally.why_skipped());

        columns.extras.extend(sink.kept_given_ids.then(|| ("id".into(), false)));
        if !flags.ignore_labels {
            let with_labels = columns.extras.iter().filter(|&(name, &has_only_labels)| has_only_labels && layout.passes_over(name));
            sink.tally.other_columns_of_labels = with_labels.map(|(name, _)| name.clone()).collect();
        }
        let has_new_hints = sink.has_new_hints;
        let tally = RowCounts { hints: hints.tally, ..sink.finish(project)? };
        if has_new_hints {
            project.note_change()?;
        }
        if tally.added + tally.mended + tally.labelled > 0 {
            let mut extras = Vec::from_iter(columns.extras.into_keys());
            let place = |name: &String| layout.names.iter().position(|known| known == name).unwrap_or(usize::MAX);
            extras.sort_by_cached_key(|name| (place(name), name.clone()));
            project.set_columns_of_import(import, &Vec::from_iter(columns.fields), &extras)?;
            project.note_change_of_posts()?;
        }
        Ok(tally)
    })
}

/// The roles whose reading the user has given a flag for.
fn named_roles(flags: &Flags) -> Vec<Role> {
    flags.columns.keys().copied().chain(flags.date_order.map(|_| Role::Time)).collect()
}

type Parsed = Vec<(usize, Result<Record<'static>, Skip>)>;

fn parse(batch: Batch, labels: &LabelReader) -> (Parsed, ColumnsMet) {
    let (mut rows, mut met) = (Vec::new(), ColumnsMet::default());
    batch.read(|line, row| {
        row.iter().for_each(|record| met.add(record, labels));
        rows.push((line, row.map(Record::into_owned)));
    });
    (rows, met)
}
