//! Steps 6 and 7 of the paper, and the regression, for one language.

use serde::{Deserialize, Serialize};

use super::features::{Feature, Reader, Resources, add_entity, sum_repeats};
use crate::model::correlation::Counts;
use crate::model::rows::Rows;
use crate::model::solver::{Target, Weights, solve};
use crate::model::{Example, FOLDS, Steps, softmax, zeros};
use crate::post::Scores;
use crate::subsample::stratified_folds;
use crate::table::{Key, Table, Vocabulary};
use crate::text::language::Language;
use crate::text::memo::cued;

/// Entropy cuts to choose from, as shares of the greatest entropy. The first keeps every word.
const CUTS: [f32; 4] = [1.1, 0.995, 0.98, 0.95];

/// Every word counts as being in this many more posts, spread evenly.
const SMOOTHING: f32 = 1.5;
const PRIOR_STD_OF_BIAS: f32 = 0.3;

#[derive(Serialize, Deserialize)]
pub struct OneLanguage {
    pub language: Language,
    pub weights: Table,
    pub correlations: Table,
    pub bias: Scores,
}

struct Problem<'a> {
    examples: &'a [&'a Example],
    classes: usize,
    steps: Steps,
    keys: Vec<Key>,
    rows: Rows,
}

pub fn fit(
    language: Language,
    examples: &[&Example],
    classes: usize,
    steps: Steps,
    resources: &Resources,
) -> OneLanguage {
    let mut reader = Reader::new(&language, resources);
    let mut vocabulary = Vocabulary::default();
    let mut rows = Rows::default();
    let mut cells = Vec::new();
    for example in examples {
        cells.clear();
        reader.read(&example.post, &cued(&example.post.text), |key, value, _| cells.push((key, value)));
        add_entity(&example.post, &mut cells);
        sum_repeats(&mut cells, steps);
        rows.push(cells.iter().map(|&(key, value)| (vocabulary.place(key), value)));
    }
    let problem = Problem { examples, classes, steps, keys: vocabulary.keys().to_vec(), rows };

    let all = Vec::from_iter(0..examples.len());
    let cut = if steps >= Steps::Vocabulary { problem.best_cut(&all) } else { CUTS[0] };
    let (counts, scales, solved) = problem.solve(&all, cut);
    let learned =
        |column: usize| solved.column(column).iter().map(|weight| weight * scales[column]).collect::<Scores>();
    let (mut weights, mut correlations) = (Table::new(classes), Table::new(classes));
    for (column, &key) in problem.keys.iter().enumerate().filter(|&(column, _)| scales[column] > 0.0) {
        weights.row(key).copy_from_slice(&learned(column));
        if matches!(Feature::of(key), Feature::Word | Feature::NegatedWord) {
            correlations.row(key).copy_from_slice(&counts.coefficients(column));
        }
    }
    OneLanguage { language, weights, correlations, bias: learned(problem.keys.len()) }
}

impl Problem<'_> {
    /// The cut that does best on a part of the training posts that is held out.
    fn best_cut(&self, all: &[usize]) -> f32 {
        let held_out = stratified_folds(all, |post| self.examples[post].class, FOLDS).swap_remove(0);
        let rest = Vec::from_iter(all.iter().copied().filter(|post| held_out.binary_search(post).is_err()));
        let loss = |cut: f32| {
            let (_, scales, weights) = self.solve(&rest, cut);
            let probabilities =
                |post| softmax(weights.score(&Vec::from_iter(self.cells(post, &scales)), &zeros(self.classes)));
            held_out.iter().map(|&post| -probabilities(post)[self.examples[post].class].ln()).sum::<f32>()
        };
        let mut best = (loss(CUTS[0]), CUTS[0]);
        for cut in &CUTS[1..] {
            match loss(*cut) {
                loss if loss < best.0 => best = (loss, *cut),
                _ => break,
            }
        }
        best.1
    }

    fn cells(&self, post: usize, scales: &[f32]) -> impl Iterator<Item = (u32, f32)> {
        let cells = self.rows.row(post).iter().copied().chain([(self.keys.len() as u32, 1.0)]);
        cells.map(|(column, value)| (column, value * scales[column as usize])).filter(|cell| cell.1 != 0.0)
    }

    fn solve(&self, posts: &[usize], cut: f32) -> (Counts, Vec<f32>, Weights) {
        let mut counts = Counts::new(self.classes, self.keys.len());
        posts.iter().for_each(|&post| {
            counts.add_post(self.examples[post].class, self.rows.row(post).iter().map(|cell| cell.0))
        });
        // Each scale is the standard deviation of a weight's prior. They were chosen on splits of RepLab's train file.
        let scale = |(column, &key): (usize, &Key)| match Feature::of(key) {
            Feature::Count if self.steps < Steps::Features => 0.0,
            Feature::Entity | Feature::EntityWord if self.steps < Steps::Entity => 0.0,
            Feature::Count => 0.1,
            Feature::Cluster => 0.12,
            Feature::Entity => 0.6,
            Feature::EntityWord => 0.5,
            _ if self.steps < Steps::Delta => 0.5,
            _ if entropy(&counts, column) > cut => 0.0,
            // The power keeps rare words, whose ratios are extreme, from being learned by heart.
            _ => 0.33 * delta_idf(&counts, column).powf(0.6),
        };
        let scales = Vec::from_iter(self.keys.iter().enumerate().map(scale).chain([PRIOR_STD_OF_BIAS]));
        let mut rows = Rows::default();
        posts.iter().for_each(|&post| rows.push(self.cells(post, &scales)));
        let target =
            |&post: &usize| Target { class: self.examples[post].class, offset: zeros(self.classes), importance: 1.0 };
        let weights = solve(&rows, &Vec::from_iter(posts.iter().map(target)), scales.len(), self.classes);
        (counts, scales, weights)
    }
}

/// Delta idf gives a word one value for each class: the smoothed log ratio of its document frequency
/// inside and outside that class. To the regression, those columns equal one column of their joint length.
fn delta_idf(counts: &Counts, word: usize) -> f32 {
    let all = counts.posts().iter().sum::<u32>();
    let all_with_word = counts.with_term(word).iter().sum::<u32>();
    let log_ratio = |(&with_word, &posts): (&u32, &u32)| {
        let frequency = |with_word: u32, posts: u32| {
            (with_word as f32 + SMOOTHING * (posts + 1) as f32 / (all + 2) as f32) / (posts + 1) as f32
        };
        (frequency(with_word, posts) / frequency(all_with_word - with_word, all - posts)).ln()
    };
    counts.with_term(word).iter().zip(counts.posts()).map(log_ratio).map(|ratio| ratio * ratio).sum::<f32>().sqrt()
}

/// How evenly a word is spread over the classes, allowing for their sizes: from 0 to 1.
fn entropy(counts: &Counts, word: usize) -> f32 {
    let rates = || {
        counts
            .with_term(word)
            .iter()
            .zip(counts.posts())
            .map(|(&with_word, &posts)| with_word as f32 / posts.max(1) as f32)
    };
    let total: f32 = rates().sum();
    -rates().filter(|&rate| rate > 0.0).map(|rate| rate / total * (rate / total).ln()).sum::<f32>()
        / (counts.posts().len() as f32).ln()
}
