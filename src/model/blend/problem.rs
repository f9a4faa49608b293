//! The regression on a project's posts and the experts' opinions, which can be solved for any subset of its labels.

use std::ops::Range;

use rayon::prelude::*;

use super::descriptions::trust::{self, Evidence};
use super::distinct::{Distinct, without_duplicates};
use super::experts::Experts;
use super::features::Block;
use super::linear::Linear;
use super::matrix::Matrix;
use super::view::View;
use crate::model::correlation::Counts;
use crate::model::rows::{Rows, in_parts};
use crate::model::solver::{Target, Weights, solve_from};
use crate::model::{Origin, Training, softmax, zeros};
use crate::numbers::{add_scaled, quick_dot};
use crate::post::{Post, Scores};
use crate::subsample;
use crate::table::{Key, Sum, Table};

// These were tuned to need the fewest reviews, on posts other than those that docs/results.md reports on.
/// How many steps the bias takes towards the queue's class shares; later ones overshoot.
const SHARE_STEPS: usize = 2;
/// The usual shares count as this many queued posts, so that a short queue moves little.
const SHARE_INERTIA: f32 = 100.0;
/// The queue's shares move no class's bias further than this, so a plain "thanks!" stays positive among complaints.
const LARGEST_SHIFT: f32 = 1.0;
/// How far labels may move the bias.
const BIAS_PRIOR_STD: f32 = 0.5;
/// The descriptions are judged on an even sample of at most this many labels.
const MOST_EVIDENCE: usize = 2000;
/// A feature's prior variance grows with the root of 1 + CC² / this, where CC is its strongest correlation coefficient.
const MODEST_CC_SQUARED: f32 = 2.0;
/// With this many labels, the prior variance of the experts' weights has halved.
const LABELS_TO_HALVE_VARIANCE: f32 = 2000.0;
/// For a word in fewer labelled posts, the pane shows the starter's correlation coefficients, if it has any.
const FEWEST_FOR_OWN_CC: u32 = 5;

pub struct Problem<'a> {
    classes: usize,
    examples: Vec<Distinct<'a>>,
    /// For each of the training's examples, its place among the distinct ones.
    places: Vec<usize>,
    experts: Experts,
    /// The examples, then the queued posts.
    matrix: Matrix,
    /// For each post, what every expert says.
    opinions: Vec<Vec<f32>>,
    mean_opinion: Vec<f32>,
    /// How far labels may move the trust in each number of an opinion.
    prior_stds: Vec<f32>,
    /// The part of each feature's scale that labels do not change. Only the examples' features have one. They come
    /// first in the matrix, and no label can give the others a weight.
    base_scales: Vec<f32>,
    bias: Scores,
    /// For each example, its scores before any label is learned.
    offsets: Vec<Scores>,
}

pub struct Solution {
    pub counts: Counts,
    /// What each column was multiplied by: the features, then the opinions, then the bias.
    scales: Vec<f32>,
    weights: Weights,
}

impl<'a> Problem<'a> {
    pub fn new(training: &'a Training, experts: &Experts) -> Self {
        let (examples, places) = without_duplicates(training);
        let posts: Vec<&Post> =
            examples.iter().map(|distinct| &distinct.example.post).chain(&training.queued).collect();
        let matrix = Matrix::new(&posts);
        let experts = experts
            .clone()
            .with_emoji()
            .with_hint_centroids(training.labels.classes(), &matrix, &posts)
            .with_descriptions(&training.labels, &matrix, &posts);
        let share = (posts.len() as f32).recip();
        let numbers = experts.each.iter().map(|expert| expert.trust.len()).sum();
        let mut opinions = Vec::from_iter(posts.iter().map(|_| Vec::with_capacity(numbers)));
        let (mut mean_opinion, mut prior_stds) = (Vec::new(), Vec::new());
        for expert in &experts.each {
            let start = mean_opinion.len();
            expert.view.consult(&matrix, &posts, &mut opinions);
            mean_opinion.resize(start + expert.trust.len(), 0.0);
            opinions.iter().for_each(|opinion| add_scaled(&mut mean_opinion[start..], &opinion[start..], share));
            // Encoders differ in how widely their vectors spread.
            let squares = |opinion: &Vec<f32>| {
                opinion.iter().zip(&mean_opinion).skip(start).map(|(value, mean)| (value - mean).powi(2)).sum::<f32>()
            };
            let spread = if let View::Vector = expert.view {
                (opinions.iter().map(squares).sum::<f32>() * share).sqrt().max(1e-3)
            } else {
                1.0
            };
            prior_stds.resize(mean_opinion.len(), expert.prior_std / spread);
        }
        let base_scales = matrix.base_scales(matrix.columns_of_first(examples.len()));
        let classes = training.labels.classes();
        let bias = experts.bias.clone();
        let mut problem = Problem {
            classes,
            examples,
            places,
            experts,
            matrix,
            opinions,
            mean_opinion,
            prior_stds,
            base_scales,
            bias,
            offsets: Vec::new(),
        };
        problem.adapt_to_class_shares();
        problem.weigh_descriptions();
        problem.offsets = problem.offsets_of(0..problem.len());
        problem
    }

    /// Corrects the bias for label shift. Predicted shares understate how far the queue's class shares are from the
    /// starter's, so this runs the first EM steps of Saerens et al. (2002).
    fn adapt_to_class_shares(&mut self) {
        let Some(usual) = &self.experts.usual_shares else { return };
        let posts = self.opinions.len() as f32;
        let offsets = self.offsets_of(0..self.opinions.len());
        for _ in 0..SHARE_STEPS {
            let mut shares: Scores = usual.iter().map(|share| share * SHARE_INERTIA).collect();
            let mut shift = self.bias.clone();
            add_scaled(&mut shift, &self.experts.bias, -1.0);
            for mut scores in offsets.iter().cloned() {
                add_scaled(&mut scores, &shift, 1.0);
                add_scaled(&mut shares, &softmax(scores), 1.0);
            }
            for class in (0..self.classes).filter(|&class| usual[class] > 0.0) {
                let shift = (shares[class] / (posts + SHARE_INERTIA) / usual[class]).ln();
                self.bias[class] = self.experts.bias[class] + shift.clamp(-LARGEST_SHIFT, LARGEST_SHIFT);
            }
        }
    }

    fn weigh_descriptions(&mut self) {
        let Some(expert) = self.experts.descriptions else { return };
        let first_opinion: usize = self.experts.each[..expert].iter().map(|earlier| earlier.trust.len()).sum();
        let trust = &self.experts.each[expert].trust;
        let evidence = |post: usize| {
            let mut described = zeros(self.classes);
            let opinions = &self.opinions[post][first_opinion..];
            trust.iter().zip(opinions).for_each(|(trust, &opinion)| add_scaled(&mut described, trust, opinion));
            Evidence {
                class: self.class(post),
                importance: self.examples[post].importance,
                scores: self.offset(post),
                described,
            }
        };
        let posts = subsample::evenly(self.representative().into_iter(), MOST_EVIDENCE).into_iter();
        let (change, bias) = trust::correction(&Vec::from_iter(posts.map(evidence)), self.classes);
        add_scaled(&mut self.bias, &bias, 1.0);
        self.experts.each[expert].trust.iter_mut().flatten().for_each(|trust| *trust *= 1.0 + change);
    }

    fn offset(&self, post: usize) -> Scores {
        let (mut offset, trust) = (self.bias.clone(), self.experts.each.iter().flat_map(|expert| &expert.trust));
        trust.zip(&self.opinions[post]).for_each(|(trust, &opinion)| add_scaled(&mut offset, trust, opinion));
        offset
    }

    /// The same for many posts.
    fn offsets_of(&self, posts: Range<usize>) -> Vec<Scores> {
        let trust = || self.experts.each.iter().flat_map(|expert| &expert.trust);
        let by_class = Vec::from_iter((0..self.classes).map(|class| Vec::from_iter(trust().map(|trust| trust[class]))));
        let offset = |opinions: &Vec<f32>| {
            by_class.iter().zip(&self.bias).map(|(trust, bias)| bias + quick_dot(trust, opinions)).collect()
        };
        self.opinions[posts].iter().map(offset).collect()
    }

    /// A post's features, then the opinions, then 1 for the bias.
    #[inline]
    fn cells(&self, post: usize, scales: &[f32]) -> impl Iterator<Item = (u32, f32)> {
        let features = self.base_scales.len() as u32;
        let opinions = self.opinions[post].iter().zip(&self.mean_opinion).map(|(opinion, mean)| opinion - mean);
        let sparse = self.matrix.rows.row(post).iter().copied().filter(move |cell| cell.0 < features);
        let cells = sparse.chain((features..).zip(opinions)).chain([(scales.len() as u32 - 1, 1.0)]);
        cells.map(|(column, value)| (column, value * scales[column as usize]))
    }

    /// The place among the distinct examples of each of the training's.
    pub fn places(&self) -> &[usize] {
        &self.places
    }

    pub fn len(&self) -> usize {
        self.examples.len()
    }

    pub fn origin(&self, post: usize) -> Origin {
        self.examples[post].origin
    }

    pub fn place_in_training(&self, post: usize) -> usize {
        self.examples[post].place
    }

    pub fn importance(&self, post: usize) -> f32 {
        self.examples[post].importance
    }

    pub fn examples_where(&self, is_wanted: impl Fn(Origin) -> bool) -> Vec<usize> {
        (0..self.len()).filter(|&post| is_wanted(self.origin(post))).collect()
    }

    /// Without the examples of hunts and bulk decisions. Those were sought for one label, and say nothing of the rest.
    pub fn representative(&self) -> Vec<usize> {
        self.examples_where(|origin| matches!(origin, Origin::Given | Origin::Offered(_) | Origin::Taught(_)))
    }

    pub fn queued(&self) -> Range<usize> {
        self.len()..self.opinions.len()
    }

    pub fn classes(&self) -> usize {
        self.classes
    }

    pub fn class(&self, post: usize) -> usize {
        self.examples[post].example.class
    }

    pub fn scores(&self, posts: impl Iterator<Item = usize>, solution: &Solution) -> Vec<Scores> {
        let mut row = Vec::new();
        let score = |post: usize| {
            row.clear();
            self.cells(post, &solution.scales).for_each(|cell| row.push(cell));
            solution.weights.score(&row, &self.offsets.get(post).cloned().unwrap_or_else(|| self.offset(post)))
        };
        posts.map(score).collect()
    }

    pub fn solve(&self, posts: &[usize], prior_scale: f32) -> Solution {
        let mut counts = Counts::new(self.classes, self.base_scales.len());
        for &post in posts {
            counts.add_post(self.class(post), self.matrix.rows.row(post).iter().map(|cell| cell.0));
        }
        let scales = self.scales(&counts, posts.len(), prior_scale);
        Solution { weights: self.weights(posts, &scales, None), counts, scales }
    }

    /// Changes a solution for `posts` into the one with `factor` times the prior scale. That is quicker than a new one.
    pub fn solve_again(&self, posts: &[usize], solution: &mut Solution, factor: f32) {
        solution.scales[..self.base_scales.len()].iter_mut().for_each(|scale| *scale *= factor);
        solution.weights = self.weights(posts, &solution.scales, Some(&solution.weights));
    }

    fn weights(&self, posts: &[usize], scales: &[f32], start: Option<&Weights>) -> Weights {
        let length = |&post: &usize| self.matrix.rows.row(post).len() + self.mean_opinion.len() + 1;
        let rows_of = |posts: &[usize]| {
            let mut rows = Rows::with_room_for(posts.iter().map(length).sum());
            posts.iter().for_each(|&post| rows.push(self.cells(post, scales)));
            rows
        };
        let rows = in_parts(posts).map(rows_of).reduce_with(Rows::followed_by).unwrap_or_default();
        let target = |&post: &usize| Target {
            class: self.class(post),
            offset: self.offsets[post].clone(),
            importance: self.examples[post].importance,
        };
        solve_from(start, &rows, &Vec::from_iter(posts.iter().map(target)), scales.len(), self.classes)
    }

    /// A feature is trusted more the stronger its correlation coefficient.
    fn scales(&self, counts: &Counts, examples: usize, prior_scale: f32) -> Vec<f32> {
        let feature = |(column, base): (usize, &f32)| match counts.with_term(column).iter().any(|&posts| posts > 0) {
            true => prior_scale * base * (1.0 + counts.strongest_squared(column) / MODEST_CC_SQUARED).sqrt().sqrt(),
            false => 0.0,
        };
        // With many labels these few columns need no wide prior, and a narrow one lets the solver end sooner.
        let shrinkage = (1.0 + examples as f32 / LABELS_TO_HALVE_VARIANCE).sqrt().recip();
        let dense = self.prior_stds.iter().copied().chain([BIAS_PRIOR_STD]).map(|prior_std| prior_std * shrinkage);
        self.base_scales.iter().enumerate().map(feature).chain(dense).collect()
    }

    fn learned_keys(&self) -> &[Key] {
        &self.matrix.keys[..self.base_scales.len()]
    }

    pub fn correlations(&self, counts: &Counts) -> Table {
        let mut correlations = Table::new(self.classes);
        if let Some((starters, classes)) = self.experts.correlations {
            for (key, values) in starters.rows() {
                let row = correlations.row(key);
                classes.iter().zip(values).for_each(|(&class, &value)| row[class] = value);
            }
        }
        for (column, &key) in self.learned_keys().iter().enumerate().filter(|(_, key)| Block::of(**key) == Block::Word)
        {
            let posts: u32 = counts.with_term(column).iter().sum();
            if posts >= FEWEST_FOR_OWN_CC || posts > 0 && correlations.get(key).is_none() {
                correlations.row(key).copy_from_slice(&counts.coefficients(column));
            }
        }
        correlations
    }

    pub fn fold_into_one_table(&self, Solution { scales, weights, .. }: &Solution) -> Linear<Table> {
        let learned = |column: usize| -> Scores { weights.column(column).iter().map(|w| w * scales[column]).collect() };
        let mut model = Linear { weights: Sum::new(self.classes), vector_weights: Vec::new(), bias: self.bias.clone() };
        for (column, &key) in self.learned_keys().iter().enumerate().filter(|&(column, _)| scales[column] > 0.0) {
            model.weights.add_row(key, weights.column(column).iter().map(|weight| weight * scales[column]));
        }
        add_scaled(&mut model.bias, &learned(scales.len() - 1), 1.0);
        let mut changes = (self.base_scales.len()..).map(learned).zip(&self.mean_opinion);
        for expert in &self.experts.each {
            let mut trust = expert.trust.clone();
            for (trust, (change, mean)) in trust.iter_mut().zip(&mut changes) {
                add_scaled(trust, &change, 1.0);
                add_scaled(&mut model.bias, &change, -mean);
            }
            expert.view.fold_into(&mut model, &trust);
        }
        Linear { weights: model.weights.into_table(), vector_weights: model.vector_weights, bias: model.bias }
    }
}
