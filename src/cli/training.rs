//! The flags of every command that trains.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::choice::choice;
use super::terminal::{self, note};
use crate::encoder::Known;
use crate::formats::resources;
use crate::model::{ModelName, Options, Terms, Thresholds};
use crate::review::encode;
use crate::store::Project;

const PAPERS: &str = "The papers' models";

/// In a project, one that is left out keeps its last value.
#[derive(Args, Default)]
#[command(next_help_heading = "Training")]
pub struct Training {
    /// A queued post whose top two scores differ by less is a close call [default: 0.5]
    #[arg(long, value_parser = margin)]
    margin: Option<f32>,
    /// The share of right labels that you are aiming for, as 0.9 or 90% [default: 90%]
    #[arg(long, value_parser = target, value_name = "SHARE")]
    target: Option<f64>,
    /// Add a transformer's sentence vectors, for fewer reviews. NAME is a BERT model on the Hugging Face Hub, or a
    /// folder [default: one that suits the posts' language, a download of 133 MB for English and 480 MB for others]
    #[arg(long, value_name = "NAME", require_equals = true, overrides_with = "no_encoder")]
    encoder: Option<Option<String>>,
    /// Use no encoder [default]
    #[arg(long)]
    no_encoder: bool,
    /// Encode every post of a large project, at about a minute for each 15,000
    #[arg(long, overrides_with = "no_encode_all")]
    encode_all: bool,
    /// Past 16,000 posts, encode only the labelled ones, the closest calls and a sample [default]
    #[arg(hide_short_help = true, long)]
    no_encode_all: bool,
    /// Build on the built-in weights [default]
    #[arg(hide_short_help = true, long, overrides_with = "no_starter")]
    starter: bool,
    /// Leave the built-in weights out
    #[arg(hide_short_help = true, long)]
    no_starter: bool,
    /// cc and logreg are the RepLab papers' models [default: blend]
    #[arg(help_heading = PAPERS, hide_short_help = true, long, value_parser = choice::<ModelName>())]
    model: Option<ModelName>,
    /// Also learn from confident predictions on the background posts or, with none, on the queue
    #[arg(help_heading = PAPERS, hide_short_help = true, long, overrides_with = "no_self_train")]
    pub self_train: bool,
    /// Learn from people's labels alone [default]
    #[arg(help_heading = PAPERS, hide_short_help = true, long)]
    no_self_train: bool,
    /// cc: which words are terms [default: nouns-adjectives]
    #[arg(help_heading = PAPERS, hide_short_help = true, long, value_parser = choice::<Terms>())]
    terms: Option<Terms>,
    /// cc: how to shift the labels' sums [default: none]
    #[arg(help_heading = PAPERS, hide_short_help = true, long, value_parser = choice::<Thresholds>())]
    thresholds: Option<Thresholds>,
    /// logreg: Brown clusters in the paths format, or `default`
    #[arg(help_heading = PAPERS, hide_short_help = true, long, value_name = "FILE")]
    clusters: Option<PathBuf>,
    /// logreg: Bing Liu's two files or their folder, a table of words and scores, or `default` for VADER's
    #[arg(help_heading = PAPERS, hide_short_help = true, long, value_name = "FILE", num_args = 1..=2)]
    lexicon: Vec<PathBuf>,
}

fn margin(written: &str) -> Result<f32, &'static str> {
    written.parse().ok().filter(|margin: &f32| margin.is_finite() && *margin >= 0.0).ok_or("give a number of 0 or more")
}

fn target(written: &str) -> Result<f64, &'static str> {
    let number = written.trim_end_matches('%').parse::<f64>().ok();
    let share = number.map(|number| if number > 1.0 || written.ends_with('%') { number / 100.0 } else { number });
    share.filter(|share| (0.0..=1.0).contains(share)).ok_or("give a share, such as 0.9 or 90%")
}

impl Training {
    /// `suited` gives the encoder for a bare --encoder.
    pub fn over(&self, before: Options, suited: impl FnOnce() -> Result<&'static Known>) -> Result<Options> {
        let switch = |on: bool, off: bool, before: bool| on || before && !off;
        let is_default = |file: &PathBuf| file.as_os_str() == "default";
        Ok(Options {
            model: self.model.unwrap_or(before.model),
            margin: self.margin.unwrap_or(before.margin),
            target: self.target.unwrap_or(before.target),
            self_train: switch(self.self_train, self.no_self_train, before.self_train),
            starter: switch(self.starter, self.no_starter, before.starter),
            encoder: match &self.encoder {
                Some(Some(name)) => Some(encode::obtain(name, &terminal::progress())?),
                Some(None) => Some(encode::obtain(suited()?.name, &terminal::progress())?),
                None => before.encoder.filter(|_| !self.no_encoder),
            },
            encode_all: switch(self.encode_all, self.no_encode_all, before.encode_all),
            terms: self.terms.unwrap_or(before.terms),
            thresholds: self.thresholds.unwrap_or(before.thresholds),
            clusters: match &self.clusters {
                None => before.clusters,
                Some(file) if is_default(file) => None,
                Some(file) => Some(resources::clusters(file)?),
            },
            lexicon: match &self.lexicon[..] {
                [] => before.lexicon,
                [file] if is_default(file) => None,
                files => Some(resources::lexicon(files)?),
            },
            steps: before.steps,
        })
    }

    pub fn remember(&self, project: &mut Project) -> Result<()> {
        let options = self.over(project.options()?, || encode::suited_to_project(project))?;
        if self.no_encoder {
            project.decline_encoder()?;
        }
        self.note_idle_flags(&[options.model]);
        project.set_options(&options)
    }

    /// Names the flags that are for none of `models`.
    pub fn note_idle_flags(&self, models: &[ModelName]) {
        let flags = [
            ("--encoder", self.encoder.is_some(), ModelName::Blend),
            ("--starter", self.starter, ModelName::Blend),
            ("--terms", self.terms.is_some(), ModelName::Cc),
            ("--thresholds", self.thresholds.is_some(), ModelName::Cc),
            ("--clusters", self.clusters.is_some(), ModelName::Logreg),
            ("--lexicon", !self.lexicon.is_empty(), ModelName::Logreg),
        ];
        for (flag, _, model) in flags.into_iter().filter(|(_, is_given, model)| *is_given && !models.contains(model)) {
            note(format_args!("warning: {flag} has no effect without --model {}.", model.as_str()));
        }
    }
}
