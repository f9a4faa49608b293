use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use serde_json::json;

use super::choice::choice;
use super::reading::Reading;
use super::status::Summary;
use super::terminal::{self, note, say};
use super::training::Training;
use super::{chart, encoding};
use crate::jobs::Output;
use crate::model::blend::starter;
use crate::model::{ModelName, Options};
use crate::parallel::map_all;
use crate::review::encode;
use crate::text::display::{count, thousands};
use crate::trial::simulate::{Curve, Order, Replay, TARGETS, sample};

#[derive(Args)]
pub struct Simulate {
    /// Posts with labels, which play the reviewer
    file: PathBuf,
    /// Compare these models [default: that of --model]
    #[arg(long, value_delimiter = ',', value_name = "LIST", conflicts_with = "model", value_parser = choice::<ModelName>())]
    models: Vec<ModelName>,
    /// Compare these orders of review
    #[arg(long, value_delimiter = ',', value_name = "LIST", default_value = "pane,random", value_parser = choice::<Order>())]
    orders: Vec<Order>,
    /// The queue is a fixed sample of at most this many posts
    #[arg(long, value_name = "N", default_value = "4000")]
    sample: NonZeroUsize,
    /// Retrain after this many reviews. In random order, after a tenth more once that is larger
    #[arg(long, value_name = "N", default_value = "25")]
    batch: NonZeroUsize,
    /// Write the curves to this file, as CSV
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// For a person or for a program
    #[arg(long, default_value = "text")]
    format: Summary,
    #[command(flatten)]
    training: Training,
    #[command(flatten)]
    reading: Reading,
}

struct Run {
    model: &'static str,
    order: &'static str,
    curve: Curve,
}

impl Simulate {
    pub fn run(self) -> Result<()> {
        let labels = self.reading.labels()?;
        let mut gold = sample(self.reading.examples(&self.file)?, self.sample.get());
        let options = self
            .training
            .over(Options::default(), || Ok(encode::suited_to(gold.iter().map(|example| &example.post))))?;
        encoding::attach(&options, gold.iter_mut().map(|example| &mut example.post))?;
        let descriptions = encoding::descriptions(&options, &labels)?;
        let curves_file =
            self.output.as_ref().map(|path| Output::open(Some(path), std::slice::from_ref(&self.file))).transpose()?;
        let models = if self.models.is_empty() { vec![options.model] } else { self.models.clone() };
        self.training.note_idle_flags(&models);
        if options.starter && models.contains(&ModelName::Blend) && starter::has_seen(&gold).is_some() {
            note("The starter was trained on some of these posts, which flatters blend; --no-starter leaves it out.");
        }

        let mut targets = Vec::from_iter(TARGETS.into_iter().chain([options.target]));
        targets.sort_by(f64::total_cmp);
        targets.dedup();
        let plans =
            Vec::from_iter(models.iter().flat_map(|&model| self.orders.iter().map(move |&order| (model, order))));
        let progress = terminal::progress().stage("Simulating", Some((plans.len() * gold.len()) as u64));
        let replay = |(model, order): (ModelName, Order)| {
            let mut replay = Replay::new(&gold, &labels, &Options { model, ..options.clone() }, order)?;
            replay.add_vectors(&descriptions)?;
            let mut done = 0;
            let curve = replay.run(self.batch.get(), targets[targets.len() - 1], usize::MAX, |reviews, _, _| {
                progress.advance(reviews - std::mem::replace(&mut done, reviews))
            })?;
            progress.advance(gold.len().saturating_sub(done));
            Ok(Run { model: model.into(), order: order.into(), curve })
        };
        let runs = map_all(plans.into_iter(), replay)?;
        drop(progress);

        curves_file.map(|file| file.fill(curves(&runs).as_bytes())).transpose()?;
        let spell = if self.format == Summary::Json { as_json } else { as_text };
        say(spell(&runs, &targets, gold.len()))
    }
}

fn curves(runs: &[Run]) -> String {
    let mut csv = String::from("model,order,reviews,accuracy\n");
    for Run { model, order, curve } in runs {
        csv.extend(curve.0.iter().map(|(reviews, accuracy)| format!("{model},{order},{reviews},{accuracy}\n")));
    }
    csv
}

/// 0.9 as `90`, and 0.925 as `92.5`.
fn percent(target: f64) -> f64 {
    (1000.0 * target).round() / 10.0
}

fn as_json(runs: &[Run], targets: &[f64], queue: usize) -> String {
    let run = |Run { model, order, curve }: &Run| {
        let mut run = json!({"model": model, "order": order, "start": curve.0[0].1});
        targets.iter().for_each(|&target| run[format!("to{}", percent(target))] = curve.reviews_to(target).into());
        run
    };
    json!({"queue": queue, "runs": Vec::from_iter(runs.iter().map(run))}).to_string()
}

fn as_text(runs: &[Run], targets: &[f64], queue: usize) -> String {
    let points = |run: &Run| run.curve.0.iter().map(|&(reviews, accuracy)| (reviews as f64, accuracy)).collect();
    let mut text = chart::curves(&Vec::from_iter(runs.iter().map(points)), "reviews");
    let cells =
        |cell: &dyn Fn(f64) -> String| String::from_iter(targets.iter().map(|&target| format!("{:>9}", cell(target))));
    let (title, headings) =
        (format!("Reviews of {}", count(queue, "post")), cells(&|target| format!("to {}%", percent(target))));
    text += &format!("\n{title:<28} with none{headings}");
    for (Run { model, order, curve }, mark) in runs.iter().zip(chart::MARKS.iter().cycle()) {
        let reviews = cells(&|target| curve.reviews_to(target).map_or("never".into(), thousands));
        text += &format!("\n{mark} {:<26}{:>9.1}%{reviews}", format!("{model}, {order} order"), 100.0 * curve.0[0].1);
    }
    text
}
