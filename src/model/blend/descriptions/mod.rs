//! First guesses from the labels' names and descriptions.
//!
//! Several clues each give a post a score for each label: shared words, words of like meaning and sentence vectors.
//! Their sum is one linear model. It is made without looking at any post's label, so labels can judge it fairly.

mod direction;
pub mod hint_centroids;
mod sample;
mod stance;
pub mod trust;
mod words;

use self::direction::Spread;
use self::sample::Sample;
use self::words::Wording;
use super::linear::Linear;
use super::matrix::Matrix;
use crate::label::Labels;
use crate::model::{catch_all, only, softmax, zeros};
use crate::numbers::add_scaled;
use crate::post::{Post, Scores};
use crate::table::Table;

// Each clue's weight, once its scores have a standard deviation of 1. Shared words weigh 1.
// The constants of this folder were chosen by the reviews needed on the four codebooks of docs/results.md.
const NEIGHBOURS_WEIGHT: f32 = 0.5;
const MEANINGS_WEIGHT: f32 = 0.4;
const VECTOR_WEIGHT: f32 = 1.0;
/// The mean vector of the posts that a label attracts is a second description, in the posts' own style.
const ATTRACTED_WEIGHT: f32 = 0.5;
/// The inverse temperature of the softmax that assigns posts to labels for those mean vectors.
const INVERSE_TEMPERATURE: f32 = 1.5;
/// A catch-all label's score is this times sqrt(ln(described labels + 1)), because the largest of several random scores
/// grows at that rate.
const CATCH_ALL_SCORE: f32 = 0.85;

/// A linear model, and its scores for the sample's posts.
struct Clue {
    model: Linear<Table>,
    scores: Vec<Scores>,
}

/// A score for each label, in standard deviations over `posts`, which are the rows of `matrix`. `vectors` has a sentence
/// vector for each label, or is empty.
pub fn guesser(labels: &Labels, vectors: &[Vec<f32>], matrix: &Matrix, posts: &[&Post]) -> Linear<Table> {
    let sample = Sample::new(matrix, posts);
    let catch_alls = catch_all::classes(labels);
    let described = Vec::from_iter((0..labels.classes()).filter(|class| !catch_alls.contains(class)));
    let wording = Wording::new(labels, &described);
    let catch_all_score = CATCH_ALL_SCORE * (described.len() as f32 + 1.0).ln().sqrt();

    let mut sum = Clue::new(&sample, wording.shared_words(&sample), Vec::new());
    sum.add(&Clue::new(&sample, wording.neighbours(&sample), Vec::new()), NEIGHBOURS_WEIGHT);
    sum.add(&Clue::new(&sample, wording.by_meanings(&sample), Vec::new()), MEANINGS_WEIGHT);
    if !vectors.is_empty() {
        let spread = Spread::new(&sample.vectors());
        let clue = |weights| Clue::new(&sample, Table::new(described.len()), weights);
        let described_vectors = described.iter().map(|&class| vectors[class].clone()).collect();
        sum.add(&clue(spread.telling_apart(described_vectors)), VECTOR_WEIGHT);
        sum.standardise();
        let shares = sum.attraction((!catch_alls.is_empty()).then_some(catch_all_score));
        sum.add(&clue(spread.towards_means(&sample.vectors(), &shares)), ATTRACTED_WEIGHT);
    }
    sum.standardise();

    let mut model = Linear::empty(labels.classes());
    model.add(&sum.model, &Vec::from_iter(described.iter().map(|&class| only(class, 1.0, labels.classes()))));
    for &class in &catch_alls {
        model.bias[class] = catch_all_score;
        if stance::is_asked_by(labels) {
            stance::discourage_where_entity_is_named(&mut model, class, &sample);
        }
    }
    model
}

impl Clue {
    fn new(sample: &Sample, weights: Table, vector_weights: Vec<Scores>) -> Clue {
        let score = |(sum, post): (Vec<f32>, &Post)| {
            let mut scores = Scores::from_iter(sum);
            vector_weights
                .iter()
                .zip(&post.vector)
                .for_each(|(weights, &value)| add_scaled(&mut scores, weights, value));
            scores
        };
        let scores = sample.sums(&weights).into_iter().zip(sample.posts()).map(score).collect();
        let mut clue = Clue { model: Linear { bias: zeros(weights.width()), weights, vector_weights }, scores };
        clue.standardise();
        clue
    }

    fn add(&mut self, other: &Clue, weight: f32) {
        self.model.add_scaled(&other.model, weight);
        self.scores.iter_mut().zip(&other.scores).for_each(|(scores, other)| add_scaled(scores, other, weight));
    }

    /// Gives each label's scores a mean of 0, and all of them together a standard deviation of 1.
    fn standardise(&mut self) {
        let share = (self.scores.len() as f32).recip();
        let mut mean = zeros(self.model.bias.len());
        self.scores.iter().for_each(|scores| add_scaled(&mut mean, scores, share));
        self.scores.iter_mut().chain([&mut self.model.bias]).for_each(|scores| add_scaled(scores, &mean, -1.0));
        let squares: f32 = self.scores.iter().flatten().map(|score| score * score).sum();
        let deviation = (squares * share / mean.len() as f32).sqrt();
        // A clue that tells no post from another is dropped.
        let factor = if deviation > 1e-4 { deviation.recip() } else { 0.0 };
        self.model.scale(factor);
        self.scores.iter_mut().flatten().for_each(|score| *score *= factor);
    }

    /// For each post and label, the post's weight in that label's mean vector. A label's weights sum to 1.
    fn attraction(&self, catch_all_score: Option<f32>) -> Vec<Scores> {
        let mut totals = zeros(self.model.bias.len());
        let probabilities = |scores: &Scores| {
            let mut probabilities =
                softmax(scores.iter().chain(&catch_all_score).map(|score| score * INVERSE_TEMPERATURE).collect());
            probabilities.truncate(scores.len());
            add_scaled(&mut totals, &probabilities, 1.0);
            probabilities
        };
        let mut shares = Vec::from_iter(self.scores.iter().map(probabilities));
        for shares in &mut shares {
            shares.iter_mut().zip(&totals).for_each(|(share, total)| *share /= total.max(f32::MIN_POSITIVE));
        }
        shares
    }
}
