use std::num::NonZeroU64;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::{ArgGroup, Args};
use serde_json::json;

use super::figures;
use super::reading::Reading;
use super::status::Summary;
use super::terminal::{self, note, say};
use super::train::Training as TrainingFlags;
use crate::model::blend::starter;
use crate::model::{Example, ModelName, Options, Steps, Thresholds, Training};
use crate::parallel::map_all;
use crate::review::evaluate::{Evaluation, keep_labels, split};

#[derive(Args)]
#[command(group(ArgGroup::new("source").required(true).args(["train", "gold"])))]
pub struct Evaluate {
    /// Labelled posts to fit on; without --test, 30% of them are held out
    #[arg(long, value_name = "FILE")]
    train: Option<PathBuf>,
    /// Labelled posts to judge on
    #[arg(long, value_name = "FILE", requires = "train")]
    test: Option<PathBuf>,
    /// Give the mean of this many runs, each with the next seed
    #[arg(long, value_name = "N", default_value = "1")]
    splits: NonZeroU64,
    /// Seeds the split, and the choice that --train-size makes
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u32,
    /// Use only this many training labels; the other posts become background
    #[arg(long, value_name = "N")]
    train_size: Option<usize>,
    /// Unlabelled posts for --self-train
    #[arg(long, value_name = "FILE")]
    background: Option<PathBuf>,
    /// Answer the close calls from gold, as a person would
    #[arg(long)]
    with_review: bool,
    /// Print a paper's table: the steps of logreg (2013) or, with --model cc, the four runs (2012)
    #[arg(long, conflicts_with_all = ["gold", "with_review"])]
    ablation: bool,
    /// The right labels, as a RepLab file or any other with ids and labels
    #[arg(long, value_name = "FILE", requires = "run")]
    gold: Option<PathBuf>,
    /// A system's labels, to judge against --gold
    #[arg(long, value_name = "FILE", requires = "gold")]
    run: Option<PathBuf>,
    /// For a person or for a program
    #[arg(long, default_value = "text")]
    format: Summary,
    #[command(flatten)]
    training: TrainingFlags,
    #[command(flatten)]
    reading: Reading,
}

/// One system to judge.
#[derive(Clone)]
struct Variant {
    name: &'static str,
    options: Options,
    with_review: bool,
    with_titles: bool,
}

struct Data {
    train: Vec<Example>,
    test: Option<Vec<Example>>,
    background: Vec<crate::post::Post<'static>>,
}

impl Evaluate {
    pub fn run(self) -> Result<()> {
        let labels = self.reading.labels();
        if let (Some(gold), Some(run)) = (&self.gold, &self.run) {
            let (gold, answers) = (self.reading.answers(gold)?, self.reading.answers(run)?);
            return self.print(
                &Evaluation::of_run(&gold, &answers, &labels).with_context(|| run.display().to_string())?,
                None,
            );
        }
        let default_model = if self.ablation { ModelName::Logreg } else { ModelName::Blend };
        let mut options = self.training.over(Options { model: default_model, ..Options::default() })?;
        let mut data = Data {
            train: self.reading.examples(self.train.as_deref().context("--train is missing")?)?,
            test: self.test.as_deref().map(|file| self.reading.examples(file)).transpose()?,
            background: self
                .background
                .as_deref()
                .map(|file| self.reading.posts(file))
                .transpose()?
                .unwrap_or_default(),
        };
        let seen = starter::seen_share(data.test.as_ref().unwrap_or(&data.train).iter().map(|example| &example.post));
        if options.model == ModelName::Blend && options.starter && seen > starter::SEEN_SHARE {
            note(format_args!(
                "The starter is left out: it was trained on about {:.0}% of the test posts.",
                100.0 * seen.min(1.0)
            ));
            options.starter = false;
            if options.encoder.as_deref() == Some(crate::encoder::DEFAULT) {
                note(
                    "The encoder was tuned on them too, which still flatters it; --encoder=FOLDER runs a model untuned.",
                );
            }
        }

        let labelled = data.train.iter_mut().chain(data.test.iter_mut().flatten()).map(|example| &mut example.post);
        super::encoding::attach(&options, labelled.chain(&mut data.background))?;

        let whole = Variant { name: "", options, with_review: self.with_review, with_titles: true };
        if !self.ablation {
            return self.print(&self.judge(&data, std::slice::from_ref(&whole))?[0], Some(&whole.options));
        }
        let has_titles = data.train.iter().any(|example| !example.post.title.is_empty());
        let variants = paper_table(&whole, has_titles)?;
        let is_measured =
            |variant: &Variant| has_titles || !variant.with_titles || variant.options.model == ModelName::Cc;
        let evaluations =
            self.judge(&data, &Vec::from_iter(variants.iter().filter(|variant| is_measured(variant)).cloned()))?;
        let mut measured = evaluations.iter();
        let rows = Vec::from_iter(
            variants.iter().map(|variant| (variant.name, if is_measured(variant) { measured.next() } else { None })),
        );
        match self.format {
            Summary::Text => say(figures::comparison(&rows)),
            Summary::Json => say(
                json!({"ablation": Vec::from_iter(rows.iter().map(|(step, figures)| json!({"step": step, "figures": figures})))}),
            ),
        }
    }

    /// Each variant's mean over the splits.
    fn judge(&self, data: &Data, variants: &[Variant]) -> Result<Vec<Evaluation>> {
        let seeds = u64::from(self.seed)..u64::from(self.seed).saturating_add(self.splits.get());
        let judge = |(variant, seed): (&Variant, u64)| {
            let (mut examples, mut test) = match &data.test {
                Some(test) => (data.train.clone(), test.clone()),
                None => split(data.train.clone(), seed),
            };
            if !variant.with_titles {
                examples.iter_mut().chain(&mut test).for_each(|example| example.post.title = "".into());
            }
            let mut training = Training {
                labels: self.reading.labels(),
                examples,
                irrelevant: Vec::new(),
                queued: Vec::new(),
                background: data.background.clone(),
            };
            if let Some(size) = self.train_size {
                keep_labels(&mut training, size, seed);
            }
            ensure!(
                !variant.options.self_train || !training.background.is_empty() || self.train_size.is_some(),
                "--self-train needs unlabelled posts: give --background or --train-size"
            );
            Ok(Evaluation::of_model(&training, &test, &variant.options, variant.with_review))
        };
        let jobs = variants.iter().flat_map(|variant| seeds.clone().map(move |seed| (variant, seed)));
        let runs = terminal::while_spinning("Evaluating", || map_all(jobs, judge))?;
        Ok(runs.chunks(self.splits.get() as usize).map(Evaluation::mean).collect())
    }

    fn print(&self, evaluation: &Evaluation, options: Option<&Options>) -> Result<()> {
        let labels = self.reading.labels();
        if self.format == Summary::Text {
            return say(figures::evaluation(evaluation, &labels));
        }
        let mut figures = serde_json::to_value(evaluation)?;
        figures["labels"] = json!(labels);
        if let Some(options) = options {
            figures["model"] = json!(options.model);
            figures["starter"] = json!(options.starter && options.model == ModelName::Blend);
        }
        say(figures)
    }
}

/// The rows of the paper that the model is from.
fn paper_table(whole: &Variant, has_titles: bool) -> Result<Vec<Variant>> {
    let step = |name, steps, with_titles| Variant {
        name,
        options: Options { steps, ..whole.options.clone() },
        with_titles,
        ..*whole
    };
    let run = |name, thresholds, with_review| Variant {
        name,
        options: Options { thresholds, ..whole.options.clone() },
        with_review,
        ..*whole
    };
    Ok(match whole.options.model {
        ModelName::Logreg => vec![
            step("binary words and clusters", Steps::Baseline, false),
            step("+ features", Steps::Features, false),
            step("+ Delta tf.idf", Steps::Delta, false),
            step("+ vocabulary reduction", Steps::Vocabulary, false),
            step("+ page title", Steps::Vocabulary, true),
            step("+ entity (our addition)", Steps::Entity, has_titles),
        ],
        ModelName::Cc => vec![
            run("basic", Thresholds::None, false),
            run("threshold 1: proportions", Thresholds::Proportions, false),
            run("threshold 2: cv", Thresholds::Cv, false),
            run("human input", Thresholds::None, true),
        ],
        ModelName::Blend => anyhow::bail!("--ablation is for the papers' models: use --model logreg or --model cc"),
    })
}
