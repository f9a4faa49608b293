//! How honest the intervals and the expected accuracy are, by seeded simulation.
//!
//!     cargo bench --bench estimates -- DATA

use std::path::Path;

use anyhow::{Context, Result};
use closecall::formats::LabelMap;
use closecall::formats::{Input, ReadOptions};
use closecall::label::Labels;
use closecall::measure::shares::{Answer, Population, wilson};
use closecall::model::{Example, Options};
use closecall::numbers::add_up;
use closecall::parallel::map_all;
use closecall::progress::Reporter;
use closecall::review::merge::scan;
use closecall::review::train;
use closecall::trial::labelled;
use closecall::trial::simulate::{Order, Replay, sample};

const SETS: [&str; 4] = ["airline/all.tsv", "brand_emotion/all.tsv", "financial/train.tsv", "replab2013/test.tsv"];
const AUDITS: usize = 500;
const REVIEWS_BEFORE_AUDIT: usize = 200;

fn main() -> Result<()> {
    let data = std::env::args().nth(1).context("give the data folder")?;
    let reports = map_all(SETS.into_iter(), |set| {
        let rows = Input::open(&Path::new(&data).join(set), &ReadOptions::default(), &Reporter::default())?.all()?;
        let records = rows.into_iter().filter_map(|(line, row)| Some((line, row.ok()?))).collect();
        let gold = sample(labelled::examples(records, set, &Labels::default(), &LabelMap::default())?, 4000);
        Ok(format!("{set}\n{}{}", audits(&gold)?, expected_accuracy(&gold)?))
    })?;
    println!("{}", reports.join("\n"));
    Ok(())
}

fn replay(gold: &[Example]) -> Result<Replay<'_>> {
    Replay::new(gold, &Labels::default(), &Options::default(), Order::Pane)
}

fn expected_accuracy(gold: &[Example]) -> Result<String> {
    let (mut gaps, mut forecast) = (Vec::new(), None);
    let curve = replay(gold)?.run(50, 0.95, usize::MAX, |reviews, accuracy, counts| {
        if reviews >= REVIEWS_BEFORE_AUDIT {
            gaps.extend(counts.expected_accuracy().map(|expected| 100.0 * (expected - accuracy)));
            forecast = forecast.or(counts.reviews_to_target.map(|more| reviews + more));
        }
    })?;
    let mean = |of: fn(f64) -> f64| gaps.iter().copied().map(of).sum::<f64>() / gaps.len() as f64;
    let (off, bias, needed) = (mean(f64::abs), mean(|gap| gap), curve.reviews_to(0.9).unwrap_or(0));
    Ok(format!(
        "  expected accuracy: off by {off:.1} points, {bias:+.1} on average; reviews to 90%: {needed}, foretold {}\n",
        forecast.unwrap_or(0)
    ))
}

fn audits(gold: &[Example]) -> Result<String> {
    let mut replay = replay(gold)?;
    replay.run(25, 1.0, REVIEWS_BEFORE_AUDIT, |_, _, _| ())?;
    let classifier = train::fit(replay.project())?.classifier;
    let (mut population, mut queue, mut counted) = (Population::new(3), Vec::new(), [0.0; 3]);
    scan(replay.project(), &classifier, 1, Ok, |page| {
        for merged in page {
            let predicted = merged.chances(&classifier);
            counted[classifier.labels.place(merged.label)] += 1.0 / gold.len() as f64;
            if merged.source.is_a_persons() {
                add_up(&mut population.known, &predicted);
            } else {
                add_up(&mut population.predicted, &predicted);
                queue.push(Answer { predicted, truth: Some(gold[merged.stored.seq as usize - 1].class) });
            }
        }
        Ok(())
    })?;

    let truth =
        [0, 1, 2].map(|class| gold.iter().filter(|example| example.class == class).count() as f64 / gold.len() as f64);
    let counting_error = (0..3).map(|class| (counted[class] - truth[class]).abs()).sum::<f64>() / 3.0;
    let (mut report, mut random) =
        (format!("  error of counting labels: {:.1} points\n", 100.0 * counting_error), fastrand::Rng::with_seed(0));
    for size in [100, 400] {
        let (mut covered, mut width, mut plain_width, mut error) = ([0.0; 3], 0.0, 0.0, 0.0);
        for _ in 0..AUDITS {
            random.shuffle(&mut queue);
            population.audit = Some(queue[..size].to_vec());
            for class in 0..3 {
                let share = population.share(class);
                let (low, high) = share.low.zip(share.high).context("no interval")?;
                let found = queue[..size].iter().filter(|answer| answer.truth == Some(class)).count() as f64;
                let plain = wilson(found / size as f64, size as f64, size as f64 / queue.len() as f64);
                covered[class] += 100.0 * f64::from((low..=high).contains(&truth[class])) / AUDITS as f64;
                width += high - low;
                plain_width += (plain.1 - plain.0) * queue.len() as f64 / gold.len() as f64;
                error += (share.estimate - truth[class]).abs();
            }
        }
        let [width, plain_width, error] = [width, plain_width, error].map(|sum| 100.0 * sum / (3 * AUDITS) as f64);
        report += &format!(
            "  audits of {size}: cover {covered:.1?}; width {width:.1}, counted plainly {plain_width:.1}; error {error:.1}\n"
        );
    }
    Ok(report)
}
