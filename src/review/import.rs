//! Adds a file's posts to a project. Ids, labels, repeats and counts are handled here for every format.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use foldhash::{HashMap, HashSet};

use crate::formats::labels::{LabelMap, LabelReader};
use crate::formats::{Batch, DateOrder, Extra, Input, Record, Role, Skip, Value};
use crate::label::Label;
use crate::parallel::{cores, map_in_order};
use crate::post::Post;
use crate::store::{Existing, Import, NewPost, Project, Seq};
use crate::text::display::thousands;
use crate::text::stable_hash;

#[derive(Clone, Debug, Default)]
pub struct ImportOptions {
    pub label_map: LabelMap,
    pub background: bool,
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
    path: &str,
    options: &ImportOptions,
    mut on_skip: impl FnMut(usize, &Skip) -> Result<()> + Send,
) -> Result<Tally> {
    project.write(|project| {
        let (name, layout) = (input.name.clone(), input.layout());
        let mut labels = LabelReader::new(project.labels(), &options.label_map)?;
        let mut sink = Sink { import: project.begin_import(path)?, background: options.background, ..Sink::default() };
        let mut columns = ColumnsMet::default();
        let borrowed = &mut *project;
        map_in_order(
            cores(),
            input,
            || |batch| Ok(parse(batch)),
            |(rows, met)| {
                let project = &mut *borrowed;
                columns.join(met);
                for (line, row) in rows {
                    sink.tally.read += 1;
                    match row {
                        Ok(record) => {
                            let label = labels.read(&record.label, line);
                            sink.add(project, record, label)?;
                        }
                        Err(skip) => {
                            sink.tally.skipped += 1;
                            *sink
                                .tally
                                .reasons
                                .entry(if skip.is_fault { "broken".into() } else { skip.to_string() })
                                .or_default() += 1;
                            on_skip(line, &skip)?;
                        }
                    }
                }
                Ok(())
            },
        )?;
        labels.finish(&name)?;
        ensure!(
            sink.tally.read > sink.tally.skipped,
            "{name}: no posts in it, read as {}{}",
            layout.format,
            sink.tally.why_skipped()
        );

        columns.extras.extend(sink.kept_given_ids.then(|| "id".into()));
        let mut extras = Vec::from_iter(columns.extras);
        extras.sort_by_cached_key(|name| {
            (layout.names.iter().position(|known| known == name).unwrap_or(usize::MAX), name.clone())
        });
        let fields = columns.fields.into_iter().map(String::from).collect();
        let about = Import { path: path.into(), posts: sink.tally.added, fields, extras };
        project.finish_import(sink.import, &about)?;
        Ok(sink.tally)
    })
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

/// The columns that an export will need.
#[derive(Default)]
struct ColumnsMet {
    fields: std::collections::BTreeSet<&'static str>,
    extras: HashSet<String>,
}

impl ColumnsMet {
    fn add(&mut self, Record { post, extra, .. }: &Record) {
        let fields = [
            (Role::Author, &post.author),
            (Role::Time, &post.time),
            (Role::Lang, &post.lang),
            (Role::Title, &post.title),
        ];
        self.fields.extend(fields.iter().filter(|field| !field.1.is_empty()).map(|field| field.0.name()));
        for (name, _) in extra.members() {
            if !self.extras.contains(&*name) {
                self.extras.insert(name.into());
            }
        }
    }

    fn join(&mut self, other: ColumnsMet) {
        self.fields.extend(other.fields);
        self.extras.extend(other.extras);
    }
}

#[derive(Default)]
struct Sink {
    import: i64,
    background: bool,
    tally: Tally,
    ids: DerivedIds,
    kept_given_ids: bool,
    conflicting: HashSet<Seq>,
}

impl Sink {
    fn add(&mut self, project: &Project, mut record: Record, label: Option<Label>) -> Result<()> {
        let mut is_derived = record.post.id.is_empty();
        if is_derived {
            record.post.id = self.ids.next(&record.post).into();
        }
        while let Some(existing) = self.insert(project, &record.post, label, &record.extra)? {
            if existing.stored.post.text != record.post.text {
                if !is_derived && record.extra.members().all(|(name, _)| name != "id") {
                    record.extra.push("id", &Value::Text(record.post.id.clone()));
                    self.kept_given_ids = true;
                }
                (record.post.id, is_derived) = (self.ids.next(&record.post).into(), true);
            } else if existing.background && !self.background {
                project.remove_post(existing.stored.seq)?;
            } else {
                self.tally.already_there += 1;
                return label.map_or(Ok(()), |label| self.compare(project, &existing, label));
            }
        }
        self.tally.added += 1;
        self.tally.labelled += usize::from(label.is_some());
        self.tally.derived_ids += usize::from(is_derived);
        self.tally.unclear_dates += usize::from(DateOrder::matters_to(&record.post.time));
        Ok(())
    }

    fn insert(&self, project: &Project, post: &Post, label: Option<Label>, extra: &Extra) -> Result<Option<Existing>> {
        project.add_post(&NewPost { import: self.import, background: self.background, post, label, extra })
    }

    fn compare(&mut self, project: &Project, existing: &Existing, label: Label) -> Result<()> {
        let (seq, imported) = (existing.stored.seq, existing.stored.imported_label);
        if existing.import != self.import {
            self.tally.differing += usize::from(project.human_label(seq)?.or(imported) != Some(label));
        } else if imported.is_none() && !self.conflicting.contains(&seq) {
            project.set_imported_label(seq, Some(label))?;
            self.tally.labelled += 1;
        } else if imported != Some(label) && self.conflicting.insert(seq) {
            project.set_imported_label(seq, None)?;
            self.tally.labelled -= 1;
            self.tally.conflicting += 1;
        }
        Ok(())
    }
}

/// Ids from a post's content and which occurrence it is, so that identical rows all stay and a
/// second import adds none.
#[derive(Default)]
pub struct DerivedIds(HashMap<u64, u32>);

impl DerivedIds {
    pub fn next(&mut self, post: &Post) -> String {
        let content = stable_hash([&*post.id, &post.entity, &post.author, &post.time, &post.text].join("\0"));
        match self.0.entry(content).and_modify(|met| *met += 1).or_insert(1) {
            1 => format!("cc{content:016x}"),
            occurrence => format!("cc{content:016x}-{occurrence}"),
        }
    }
}
