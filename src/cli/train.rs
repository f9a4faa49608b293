use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::global::Global;
use super::terminal::{self, note, say};
use super::training::Training;
use super::wording;
use crate::jobs::{Output, protected};
use crate::review::encode;
use crate::review::survey;
use crate::text::display::{count, thousands};

#[derive(Args)]
pub struct Train {
    /// Also save the model to this file, for `classify --model-file`
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    training: Training,
}

impl Train {
    pub fn run(self, global: &Global) -> Result<()> {
        let mut project = global.open()?;
        let output = self.output.as_deref().map(|file| Output::open(Some(file), &protected(&project)?)).transpose()?;
        self.training.remember(&mut project)?;
        encode::complete(&mut project, &terminal::progress());
        let (survey, trained) = terminal::while_spinning("Training", || survey::with_model(&mut project))?;
        if survey.examples == 0 && !project.options()?.uses_starter() {
            note("This model knows nothing until some posts have labels; `--model blend --starter` needs none.");
        }
        if !survey.hints.is_empty() && !trained.classifier.gives_probabilities() {
            note("This model makes no use of hints; blend and logreg do.");
        }
        if let Some(output) = output {
            output.fill(&trained.classifier.to_bytes()?)?;
        }
        let close_calls = count(survey.counts.close_calls, "close call");
        let posts = thousands(survey.counts.posts);
        say(format_args!("Model: {}. {close_calls} among {posts} posts.", wording::model(&survey)))
    }
}
