use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use indicatif::ProgressBar;

use super::Global;
use super::output::{Destination, protected};
use super::reading::Reading;
use super::terminal::{self, note};
use crate::formats::write::{Column, Row, Sheet};
use crate::formats::{Batch, Input, ReadOptions, Record};
use crate::model::Classifier;
use crate::parallel::{cores, map_in_order};
use crate::review::train;

#[derive(Args)]
pub struct Classify {
    /// The posts; one with no id gets its line number
    #[arg(default_value = "-")]
    file: PathBuf,
    #[command(flatten)]
    destination: Destination,
    #[command(flatten)]
    reading: Reading,
}

impl Classify {
    pub fn run(self, global: &Global) -> Result<()> {
        let (classifier, mut protected) = self.classifier(global)?;
        protected.push(self.file.clone());
        if self.file == Path::new("-") && std::io::stdin().is_terminal() {
            note("Type one post a line; Ctrl-D ends.");
        }
        let shows_progress = self.file.is_file() && !self.destination.is_terminal();
        let progress = if shows_progress { terminal::reading(&self.file) } else { ProgressBar::hidden() };
        let input = Input::open(&self.file, &ReadOptions { ignore_labels: true, ..self.reading.options() }, &progress)?;
        let name = input.name.clone();

        use Column::*;
        let mut sheet = Sheet::new(&classifier.labels, [Id, Entity, Label, CloseCall, Margin, Scores]);
        let mut output = self.destination.open(&mut sheet, &protected)?;
        let writer = self.destination.format()?.writer(&sheet);
        let worker = || {
            let (mut predict, classifier, writer) = (classifier.predictor(), &classifier, &writer);
            move |batch: Batch| {
                let (mut bytes, mut skips) = (Vec::new(), Vec::new());
                batch.read(|line, row| match row {
                    Ok(Record { mut post, extra, .. }) => {
                        if post.id.is_empty() {
                            post.id = line.to_string().into();
                        }
                        let prediction = predict(&post);
                        writer.row(
                            &Row::predicted(&post, &prediction, classifier.is_close(&prediction), &extra),
                            &mut bytes,
                        );
                    }
                    Err(why) => skips.push((line, why)),
                });
                Ok((bytes, skips))
            }
        };
        map_in_order(cores(), input, worker, |(bytes, skips)| {
            skips.iter().try_for_each(|(line, why)| progress.suspend(|| self.reading.skip(&name, *line, why)))?;
            output.write(&bytes)
        })?;
        output.finish()
    }

    fn classifier(&self, global: &Global) -> Result<(Classifier, Vec<PathBuf>)> {
        if global.db.is_none() && !global.path().exists() {
            note("There is no project here, so the starter classifies alone.");
            return Ok((Classifier::starter(), Vec::new()));
        }
        let mut project = global.open()?;
        Ok((terminal::while_spinning("Retraining", || train::current(&mut project))?.classifier, protected(&project)?))
    }
}
