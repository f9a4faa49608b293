use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Args;

use super::global::Global;
use super::reading::Reading;
use super::terminal::{self, note};
use super::writing::Writing;
use crate::formats::write::Format;
use crate::jobs::{self, protected};
use crate::model::Classifier;

#[derive(Args)]
pub struct Classify {
    /// The posts; every row gives one, in order, and one with no id gets its line number
    #[arg(default_value = "-")]
    file: PathBuf,
    /// Use a model from `train -o`, and no project
    #[arg(long, value_name = "FILE")]
    model_file: Option<PathBuf>,
    #[command(flatten)]
    writing: Writing,
    #[command(flatten)]
    reading: Reading,
}

impl Classify {
    pub fn run(self, global: &Global) -> Result<()> {
        let (classifier, protected, question) = self.classifier(global)?;
        self.reading.check_labels(&classifier.labels)?;
        if self.file == Path::new("-") && std::io::stdin().is_terminal() {
            note("Type one post a line; Ctrl-D ends.");
        }
        let destination = self.writing.destination();
        let job = jobs::Classify { classifier: &classifier, question, reading: self.reading.options(), protected };
        job.run(&self.file, &destination, &terminal::progress_beside(&destination))
    }

    fn classifier(&self, global: &Global) -> Result<(Classifier, Vec<PathBuf>, Option<String>)> {
        if let Some(file) = &self.model_file {
            let classifier = std::fs::read(file).map_err(Into::into).and_then(|bytes| Classifier::from_bytes(&bytes));
            return Ok((classifier.with_context(|| file.display().to_string())?, vec![file.clone()], None));
        } else if global.db.is_none() && !global.path().exists() {
            note("There is no project here, so the starter classifies alone.");
            return Ok((Classifier::starter(), Vec::new(), None));
        }
        let mut project = global.open()?;
        if self.writing.destination().format()? == Format::Replab {
            project.note_replab_run()?;
        }
        Ok((
            jobs::classifier_of(&mut project, &terminal::progress())?,
            protected(&project)?,
            project.question().further().map(String::from),
        ))
    }
}
