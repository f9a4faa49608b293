//! RepLab 2012: a class's score is the sum of its correlation coefficients over a post's distinct terms.

mod terms;
mod thresholds;

use serde::{Deserialize, Serialize};

use self::terms::TermReader;
use super::correlation::Counts;
use super::{FOLDS, Model, Options, Scorer, Term, Terms, Thresholds, Training, zeros};
use crate::numbers::add_scaled;
use crate::post::{Post, Scores};
use crate::subsample::stratified_folds;
use crate::table::{Table, Vocabulary};

/// A shorter queue says too little of its class shares, so the thresholds are then fitted on the training posts.
const FEWEST_QUEUED: usize = 50;

#[derive(Serialize, Deserialize)]
pub struct Cc {
    terms: Terms,
    coefficients: Table,
    /// The paper's thresholds: what is added to each class's sum.
    offsets: Scores,
}

impl Model for Cc {
    fn fit(training: &Training, options: &Options) -> Self {
        let mut reader = TermReader::new(options.terms);
        let mut vocabulary = Vocabulary::default();
        let mut posts = Vec::new();
        for example in &training.examples {
            let mut terms = Vec::new();
            reader.distinct_terms(&example.post, |key, _| terms.push(vocabulary.place(key)));
            posts.push((example.class, terms));
        }
        let classes = training.labels.classes();
        let gold = Vec::from_iter(posts.iter().map(|post| post.0));
        let coefficients_without = |held_out: &[usize]| {
            let mut counts = Counts::new(classes, vocabulary.keys().len());
            for (_, (class, terms)) in posts.iter().enumerate().filter(|(at, _)| held_out.binary_search(at).is_err()) {
                counts.add_post(*class, terms.iter().copied());
            }
            Vec::from_iter((0..vocabulary.keys().len()).map(|term| counts.coefficients(term)))
        };
        // A coefficient grows with the root of the number of posts.
        let to_full_size = (FOLDS as f32 / (FOLDS - 1) as f32).sqrt();
        let held_out_sums = || {
            let mut sums = vec![zeros(classes); posts.len()];
            for fold in stratified_folds(&Vec::from_iter(0..posts.len()), |at| gold[at], FOLDS) {
                let coefficients = coefficients_without(&fold);
                for (at, term) in fold.into_iter().flat_map(|at| posts[at].1.iter().map(move |&term| (at, term))) {
                    add_scaled(&mut sums[at], &coefficients[term as usize], to_full_size);
                }
            }
            sums
        };

        let mut model = Cc { terms: options.terms, coefficients: Table::new(classes), offsets: zeros(classes) };
        for (&key, coefficients) in vocabulary.keys().iter().zip(coefficients_without(&[])) {
            model.coefficients.row(key).copy_from_slice(&coefficients);
        }
        model.offsets = match options.thresholds {
            Thresholds::None => zeros(classes),
            Thresholds::Cv => thresholds::for_accuracy(&held_out_sums(), &gold, classes),
            Thresholds::Proportions if training.queued.len() < FEWEST_QUEUED => {
                thresholds::for_shares(&held_out_sums(), &gold, classes)
            }
            Thresholds::Proportions => {
                thresholds::for_shares(&Vec::from_iter(training.queued.iter().map(model.scorer())), &gold, classes)
            }
        };
        model
    }

    fn scorer(&self) -> Scorer<'_> {
        let mut reader = TermReader::new(self.terms);
        Box::new(move |post| {
            let mut sums = self.offsets.clone();
            reader.distinct_terms(post, |key, _| self.coefficients.add_into(&mut sums, key, 1.0));
            sums
        })
    }

    fn explain(&self, post: &Post) -> Vec<Term> {
        let mut terms = Vec::new();
        TermReader::new(self.terms).distinct_terms(post, |key, token| {
            if let Some(row) = self.coefficients.scores(key) {
                terms.push(Term::new(post, token, row.clone(), Some(row)));
            }
        });
        terms
    }

    fn gives_probabilities(&self) -> bool {
        false
    }
}
