//! Streams a file through a model, and stores nothing.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::output::Destination;
use crate::formats::hints::HintReader;
use crate::formats::write::{Column, Format, Row, Sheet};
use crate::formats::{Batch, Empty, Extra, HintColumn, Input, ReadOptions, Record, Ref, Sent, Skip};
use crate::model::Classifier;
use crate::parallel::{cores, map_in_order};
use crate::post::{Post, Prediction};
use crate::progress::Reporter;
use crate::review::encode::{self, Vectors};
use crate::review::train;
use crate::store::Project;

/// Labels the posts of a file with a model.
pub struct Classify<'a> {
    pub classifier: &'a Classifier,
    /// The key of the question that it answers, unless that is a project's first.
    pub question: Option<String>,
    pub reading: ReadOptions,
    /// Files that the output may not replace, besides the one that is read.
    pub protected: Vec<PathBuf>,
}

/// The project's model, retrained first if anything has changed.
pub fn classifier_of(project: &mut Project, progress: &Reporter) -> Result<Classifier> {
    encode::complete(project, progress);
    Ok(progress.during("Retraining", || train::current(project))?.classifier)
}

impl Classify<'_> {
    /// Reads `file`, or standard input for `-`. Each of its rows gives one, with no label if it has no post.
    /// A row with no id gets its line number.
    pub fn run(&self, file: &Path, destination: &Destination, progress: &Reporter) -> Result<()> {
        let classifier = self.classifier;
        let vectors = classifier.encoder.as_deref().map(Vectors::new);
        let vectors =
            vectors.filter(|vectors| vectors.encoder().map_err(|error| encode::warn(progress, error)).is_ok());
        let known_hints =
            classifier.sources_of_hints().map(|source| HintColumn { label: source.into(), confidence: None });
        let reading = ReadOptions {
            ignore_labels: true,
            count_empty_rows: true,
            labels: classifier.labels.clone(),
            remembered_hints: known_hints.collect(),
            ..self.reading.clone()
        };
        let hints = HintReader::new(&classifier.labels, &reading.label_map)?;
        let input = match Input::open(file, &reading, progress) {
            // One of many parallel filters may be given nothing.
            Err(error) if file == Path::new("-") && error.is::<Empty>() => return Ok(()),
            input => input?,
        };
        let name = input.name.clone();
        if let Some(source) = classifier.sources_of_hints().next().filter(|_| input.layout().hints.is_empty()) {
            progress.note(format_args!(
                "{name} has no column {source}, so its posts are judged without hints; --hint-column names another."
            ));
        }
        let has_every_row = !destination.format()?.is_for_a_program();
        let unused = &Prediction::new([0.0; 2].into_iter().collect());
        let protected = [&self.protected[..], &[file.into()]].concat();
        destination.write(self.sheet(destination.format()?), &protected, progress, |writer, put| {
            let worker = || {
                let mut predict = classifier.predictor();
                let vectors = vectors.as_ref();
                let mut hints = hints.clone();
                move |batch| {
                    let (mut page, no_extra) = (Vec::with_capacity(1 << 19), Extra::default());
                    let mut skips = Vec::new();
                    each_row(batch, &mut hints, vectors, |line, row| {
                        let Record { key, post, .. } = match row {
                            Ok(record) => record,
                            Err(why) => {
                                let id = if why.id.is_empty() { line.to_string() } else { why.id.clone() };
                                let post = Post { id: id.into(), ..Post::default() };
                                if has_every_row {
                                    writer.spell(
                                        &Row { is_post: false, ..Row::predicted(&post, unused, false, &no_extra) },
                                        &mut page,
                                    );
                                }
                                return skips.push((line, why.clone()));
                            }
                        };
                        let prediction = predict(post);
                        let row = Row::predicted(post, &prediction, classifier.is_close(&prediction), &no_extra);
                        let reference = Ref::new(*key, Sent::Classified, classifier.labels.name(row.label), 0)
                            .of_question(self.question.as_deref());
                        writer.spell(&Row { reference: &reference.spell(), ..row }, &mut page);
                    })?;
                    Ok((page, skips))
                }
            };
            // The encoder uses every core on each batch.
            map_in_order(if vectors.is_some() { 1 } else { cores() }, input, worker, |(page, skips)| {
                skips.iter().try_for_each(|(line, why)| why.report(&name, *line, &self.reading, progress))?;
                put(page)
            })
        })
    }

    fn sheet(&self, format: Format) -> Sheet {
        // Other programs' formats are no use without the text, and ours are faster without it.
        let has_text = !matches!(format, Format::Csv | Format::Tsv | Format::Jsonl);
        let is_written = |column: &Column| has_text || ![Column::Text, Column::Source].contains(column);
        let relevance = self.classifier.knows_relevance().then_some(Column::Relevance);
        Sheet::new(&self.classifier.labels, Column::OF_EXPORT.into_iter().filter(is_written).chain(relevance))
            .with_ref()
    }
}

/// Gives `answer` a batch's rows in order, with their vectors if there is an encoder.
fn each_row(
    batch: Batch,
    hints: &mut HintReader,
    vectors: Option<&Vectors>,
    mut answer: impl FnMut(usize, &Result<Record, Skip>),
) -> Result<()> {
    let mut waiting = Vec::new();
    batch.read(|line, mut row| {
        if let Ok(record) = &mut row {
            if record.post.id.is_empty() {
                record.post.id = line.to_string().into();
            }
            record.post.hints = hints.read(&record.hints);
        }
        if vectors.is_some() { waiting.push((line, row.map(Record::into_owned))) } else { answer(line, &row) }
    });
    if let Some(vectors) = vectors {
        let posts = waiting.iter_mut().filter_map(|(_, row)| Some(&mut row.as_mut().ok()?.post));
        vectors.compute(&mut Vec::from_iter(posts), cores())?;
        waiting.iter().for_each(|(line, row)| answer(*line, row));
    }
    Ok(())
}
