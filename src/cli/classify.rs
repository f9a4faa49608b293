use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Args;
use indicatif::ProgressBar;

use super::output::{Destination, protected};
use super::reading::Reading;
use super::terminal::{self, note};
use super::{Global, encoding};
use crate::formats::write::{Column, Format, Row, Sheet};
use crate::formats::{Batch, Empty, Extra, Input, ReadOptions, Record, Skip};
use crate::model::Classifier;
use crate::parallel::{cores, map_in_order};
use crate::post::Post;
use crate::review::encode::Vectors;
use crate::review::train;

#[derive(Args)]
pub struct Classify {
    /// The posts; one with no id gets its line number
    #[arg(default_value = "-")]
    file: PathBuf,
    /// Use a model from `train -o`, and no project
    #[arg(long, value_name = "FILE")]
    model_file: Option<PathBuf>,
    #[command(flatten)]
    destination: Destination,
    #[command(flatten)]
    reading: Reading,
}

impl Classify {
    pub fn run(self, global: &Global) -> Result<()> {
        let (classifier, mut protected) = self.classifier(global)?;
        protected.push(self.file.clone());
        self.reading.check_labels(&classifier.labels)?;
        let is_piped = self.file == Path::new("-");
        if is_piped && std::io::stdin().is_terminal() {
            note("Type one post a line; Ctrl-D ends.");
        }
        let shows_progress = self.file.is_file() && !self.destination.is_terminal();
        let progress = if shows_progress { terminal::reading(&self.file) } else { ProgressBar::hidden() };
        let input =
            match Input::open(&self.file, &ReadOptions { ignore_labels: true, ..self.reading.options() }, &progress) {
                // One of many parallel filters may be given nothing.
                Err(error) if is_piped && error.is::<Empty>() => return Ok(()),
                input => input?,
            };
        let name = input.name.clone();

        // Other programs' formats are no use without the text, and ours are faster without it.
        use Column::*;
        let has_text = !matches!(self.destination.format()?, Format::Csv | Format::Tsv | Format::Jsonl);
        let columns = Column::OF_EXPORT.into_iter().filter(|column| has_text || ![Text, Source].contains(column));
        let columns = columns.chain(classifier.knows_relevance().then_some(Relevance));
        let vectors = classifier.encoder.as_deref().map(Vectors::new);
        let vectors = vectors.filter(|vectors| vectors.encoder().map_err(encoding::warn).is_ok());
        self.destination.write(Sheet::new(&classifier.labels, columns), &protected, |writer, put| {
            let worker = || {
                let mut predict = classifier.predictor();
                let (classifier, vectors) = (&classifier, vectors.as_ref());
                move |batch| {
                    let mut page = Vec::with_capacity(1 << 19);
                    let skips = each_post(batch, vectors, |post| {
                        let prediction = predict(post);
                        writer.spell(
                            &Row::predicted(post, &prediction, classifier.is_close(&prediction), &Extra::default()),
                            &mut page,
                        );
                    })?;
                    Ok((page, skips))
                }
            };
            // The encoder uses every core on each batch.
            map_in_order(if vectors.is_some() { 1 } else { cores() }, input, worker, |(page, skips)| {
                skips.iter().try_for_each(|(line, why)| progress.suspend(|| self.reading.skip(&name, *line, why)))?;
                put(page)
            })
        })
    }

    fn classifier(&self, global: &Global) -> Result<(Classifier, Vec<PathBuf>)> {
        if let Some(file) = &self.model_file {
            let classifier = std::fs::read(file).map_err(Into::into).and_then(|bytes| Classifier::from_bytes(&bytes));
            return Ok((classifier.with_context(|| file.display().to_string())?, vec![file.clone()]));
        } else if global.db.is_none() && !global.path().exists() {
            note("There is no project here, so the starter classifies alone.");
            return Ok((Classifier::starter(), Vec::new()));
        }
        let mut project = global.open_encoded()?;
        Ok((terminal::while_spinning("Retraining", || train::current(&mut project))?.classifier, protected(&project)?))
    }
}

/// Gives `answer` a batch's posts, with their vectors if there is an encoder, and returns its skipped rows.
fn each_post(batch: Batch, vectors: Option<&Vectors>, mut answer: impl FnMut(&Post)) -> Result<Vec<(usize, Skip)>> {
    let (mut skips, mut waiting) = (Vec::new(), Vec::new());
    batch.read(|line, row| match row {
        Ok(Record { mut post, .. }) => {
            if post.id.is_empty() {
                post.id = line.to_string().into();
            }
            if vectors.is_some() { waiting.push(post.into_owned()) } else { answer(&post) }
        }
        Err(why) => skips.push((line, why)),
    });
    if let Some(vectors) = vectors {
        vectors.compute(&mut Vec::from_iter(&mut waiting), cores())?;
        waiting.iter().for_each(answer);
    }
    Ok(skips)
}
