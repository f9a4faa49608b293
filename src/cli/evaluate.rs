use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::{ArgGroup, Args, value_parser};
use serde_json::json;

use super::global::usage;
use super::reading::Reading;
use super::status::Summary;
use super::terminal::{self, note, say};
use super::training::Training;
use super::{encoding, figures, wording};
use crate::encoder;
use crate::model::blend::starter;
use crate::model::{Example, ModelName, Options};
use crate::review::encode;
use crate::trial::evaluate::{System, Trial};
use crate::trial::evaluation::Evaluation;
use crate::trial::papers;

#[derive(Args)]
#[command(group(ArgGroup::new("source").required(true).args(["train", "gold"])))]
#[command(mut_arg("target", |flag| flag.hide(true)))]
#[command(
    after_help = "To judge a project's model:\n  closecall classify test.tsv -o run.dat\n  closecall evaluate --gold test.tsv --run run.dat"
)]
pub struct Evaluate {
    /// Labelled posts to fit on; without --test, 30% of them are held out
    #[arg(long, value_name = "FILE")]
    train: Option<PathBuf>,
    /// Labelled posts to judge on
    #[arg(long, value_name = "FILE", requires = "train")]
    test: Option<PathBuf>,
    /// Give the mean of this many runs, each with the next seed
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u32).range(1..))]
    splits: u32,
    /// Seeds the split, and the choice that --train-size makes
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u32,
    /// Use only this many training labels; the other posts become background
    #[arg(long, value_name = "N")]
    train_size: Option<usize>,
    /// Unlabelled posts for --self-train
    #[arg(long, value_name = "FILE", requires = "self_train")]
    background: Option<PathBuf>,
    /// Answer the close calls from gold, as a person would
    #[arg(long)]
    with_review: bool,
    /// Print a paper's table: the steps of logreg (2013), the default here, or with --model cc the four runs (2012)
    #[arg(long, conflicts_with_all = ["gold", "with_review"])]
    ablation: bool,
    /// The right labels, as a RepLab file or any other with ids and labels
    #[arg(long, value_name = "FILE", requires = "run", conflicts_with_all = ["Training", "splits", "seed", "train_size", "with_review"])]
    gold: Option<PathBuf>,
    /// A system's labels, to judge against --gold
    #[arg(long, value_name = "FILE", requires = "gold")]
    run: Option<PathBuf>,
    /// For a person or for a program
    #[arg(long, default_value = "text")]
    format: Summary,
    #[command(flatten)]
    training: Training,
    #[command(flatten)]
    reading: Reading,
}

impl Evaluate {
    pub fn run(self) -> Result<()> {
        if let (Some(gold), Some(run)) = (&self.gold, &self.run) {
            let gold = self.reading.answers(gold, false)?;
            let answers = self.reading.answers(run, true)?;
            let evaluation = Evaluation::of_run(&gold, &answers, &self.reading.labels()?);
            return self.print(&evaluation.with_context(|| run.display().to_string())?, None);
        }
        if self.training.self_train && self.background.is_none() && self.train_size.is_none() {
            return Err(usage("--self-train needs unlabelled posts: give --background or --train-size"));
        }
        let model = if self.ablation { ModelName::Logreg } else { ModelName::Blend };
        let mut trial = self.trial()?;
        let suited = || Ok(encode::suited_to(trial.train.iter().map(|example| &example.post)));
        let mut options = self.training.over(Options { model, ..Options::default() }, suited)?;
        self.training.note_idle_flags(&[options.model]);
        trial.flaws().for_each(|flaw| note(format_args!("warning: {flaw}.")));
        leave_out_starter_if_seen(&mut options, trial.test.as_ref().unwrap_or(&trial.train));
        let labelled = trial.train.iter_mut().chain(trial.test.iter_mut().flatten()).map(|example| &mut example.post);
        encoding::attach(&options, labelled.chain(&mut trial.background))?;
        let descriptions = encoding::descriptions(&options, &trial.labels)?;
        trial.label_vectors = descriptions.into_iter().map(|post| post.vector).collect();

        let whole = System { options, with_review: self.with_review, with_titles: true };
        if self.ablation {
            return self.print_table(&trial, &whole);
        }
        let evaluations = terminal::while_spinning("Evaluating", || trial.judge([&whole].into_iter()))?;
        self.print(&evaluations[0], Some((&trial, &whole.options)))
    }

    fn trial(&self) -> Result<Trial> {
        let background = self.background.as_deref().map(|file| self.reading.posts(file));
        Ok(Trial {
            labels: self.reading.labels()?,
            train: self.reading.examples(self.train.as_deref().context("--train is missing")?)?,
            test: self.test.as_deref().map(|file| self.reading.examples(file)).transpose()?,
            background: background.transpose()?.unwrap_or_default(),
            label_vectors: Vec::new(),
            train_size: self.train_size,
            seeds: self.seed.into()..u64::from(self.seed) + u64::from(self.splits),
        })
    }

    fn print_table(&self, trial: &Trial, whole: &System) -> Result<()> {
        let table = papers::table(whole, trial.train.iter().any(|example| !example.post.title.is_empty()));
        let table =
            table.ok_or_else(|| usage("--ablation is for the papers' models: use --model logreg or --model cc"))?;
        let systems = table.iter().flat_map(|(_, system)| system);
        let evaluations = terminal::while_spinning("Evaluating", || trial.judge(systems))?;
        let mut measured = evaluations.iter();
        let rows =
            Vec::from_iter(table.iter().map(|(name, system)| (*name, system.as_ref().and_then(|_| measured.next()))));
        if self.format == Summary::Text {
            return say(setting(trial, &whole.options) + &figures::comparison(&rows));
        }
        let steps = rows.iter().map(|(step, figures)| json!({"step": step, "figures": figures}));
        say(json!({"ablation": Vec::from_iter(steps)}))
    }

    fn print(&self, evaluation: &Evaluation, fitted: Option<(&Trial, &Options)>) -> Result<()> {
        let labels = self.reading.labels()?;
        if self.format == Summary::Text {
            let setting = fitted.map(|(trial, options)| setting(trial, options)).unwrap_or_default();
            return say(setting + &figures::evaluation(evaluation, &labels));
        }
        let mut figures = serde_json::to_value(evaluation)?;
        figures["labels"] = json!(labels);
        if let Some((trial, options)) = fitted {
            figures["model"] = json!(options.model);
            figures["starter"] = json!(options.uses_starter());
            figures["settings"] = json!(options.in_words());
            figures["examples"] = json!(trial.examples());
            figures["seed"] = json!(self.seed);
        }
        say(figures)
    }
}

/// What was run, so that the figures cannot be taken for another system's.
fn setting(trial: &Trial, options: &Options) -> String {
    format!("Model: {}\n\n", wording::fitted(options.model, &options.in_words(), trial.examples()))
}

fn leave_out_starter_if_seen(options: &mut Options, test: &[Example]) {
    if options.uses_starter()
        && let Some(share) = starter::has_seen(test)
    {
        options.starter = false;
        note(format_args!("The starter is left out: it was trained on about {:.0}% of the test posts.", 100.0 * share));
        if options.encoder.as_deref().is_some_and(|name| encoder::Name::new(name).known().is_some()) {
            note("The encoder may have been tuned on them too, which still flatters it.");
        }
    }
}
