//! What all audits together say of each post.
//!
//! One audit's estimate of a post is its prediction at the draw, plus the residual over its chance if it was drawn. That
//! is the difference estimator, also known as prediction-powered inference. A post's audits are averaged by how densely
//! each sampled posts like it.

use std::sync::Arc;

use anyhow::Result;
use foldhash::HashMap;

use super::findings::Findings;
use crate::label::Labels;
use crate::measure::group::{Group, Residual};
use crate::numbers::{add_multiple, dot};
use crate::store::{Frame, Project, Seq};

/// The regression's slope starts at 1, with the weight of this much squared deviation in the predictions.
const PULL_TOWARDS_ONE: f64 = 0.5;
/// A steeper slope would mostly be chance, and would magnify the model's errors.
const STEEPEST_SLOPE: f64 = 1.25;

pub struct Audits {
    estimators: Vec<Estimator>,
    /// Posts that a further question keeps only because they have an answer. They stand for no others.
    only_answered: Arc<[Seq]>,
}

/// One audit's difference estimator. Its labels are indexes into the project's present labels.
struct Estimator {
    frame: Frame,
    /// For each of the frame's labels.
    places: Vec<usize>,
    progress: f64,
    /// For each post that a reviewer has reached: the chance that it would be, and its label unless it was skipped.
    answers: HashMap<Seq, (f64, Option<usize>)>,
    /// The regression of the answers on the predictions.
    slope: f64,
    intercept: Vec<f64>,
}

impl Audits {
    pub fn load(project: &Project) -> Result<Audits> {
        let counted = Findings::of_all_audits(project)?.into_iter().filter(Findings::counts);
        let estimators = counted.map(|findings| Estimator::new(project, findings)).collect::<Result<_>>()?;
        let mut audits = Audits { estimators, only_answered: project.scope().only_answered.clone() };
        for at in 0..audits.estimators.len() {
            let audit = &audits.estimators[at];
            let weighted = audit.answers.iter().filter_map(|(&post, &(chance, truth))| {
                Some((audit.rate(post) / audits.rate(post) / chance, audit.prediction(post), truth?))
            });
            let mut weighted = Vec::from_iter(weighted);
            // Sums in a fixed order give the same figures on every run.
            weighted.sort_by(|a, b| a.partial_cmp(b).unwrap_or(std::cmp::Ordering::Equal));
            (audits.estimators[at].slope, audits.estimators[at].intercept) = regression(&weighted, project.labels());
        }
        Ok(audits)
    }

    /// How densely they have sampled posts like this one.
    pub fn rate(&self, post: Seq) -> f64 {
        self.estimators.iter().map(|audit| audit.rate(post)).sum()
    }

    pub fn answers(&self) -> usize {
        self.estimators.iter().flat_map(|audit| audit.answers.values()).filter(|(_, truth)| truth.is_some()).count()
    }

    /// The drawn posts that a reviewer has reached, and not labelled.
    pub fn passed_over(&self) -> usize {
        self.estimators.iter().map(|audit| audit.answers.len()).sum::<usize>() - self.answers()
    }

    /// How many posts this one stands for in a random sample of all, or 0 if it is not in it. An audit draws no post that
    /// has been read, so those are drawn here at its rate: each by its `lot`, a random number from 0 to 1.
    pub fn weight(&self, post: Seq, lot: f64) -> f64 {
        let all_rates = self.rate(post);
        let in_audit = |audit: &Estimator| match audit.answers.get(&post) {
            Some(&(chance, Some(_))) => audit.rate(post) / all_rates / chance,
            None if lot < all_rates && audit.frame.was_read(post) => audit.rate(post) / all_rates / all_rates.min(1.0),
            _ => 0.0,
        };
        self.estimators.iter().map(in_audit).sum()
    }

    /// A group of one post. `chances` are today's, and are certain if it `is_read`.
    pub fn observe(&self, post: Seq, chances: Vec<f64>, is_read: bool) -> Group {
        let mut group = Group { posts: 1, ..Group::default() };
        let is_asked = self.only_answered.binary_search(&post).is_err();
        // An audit does not cover a post that was read at its draw and is unread now, since it could not draw it.
        let covers =
            |audit: &&Estimator| is_asked && audit.rate(post) > 0.0 && (is_read || !audit.frame.was_read(post));
        let all_rates: f64 = self.estimators.iter().filter(covers).map(|audit| audit.rate(post)).sum();
        for audit in self.estimators.iter().filter(covers) {
            audit.add_to(&mut group, post, &chances, audit.rate(post) / all_rates);
        }
        if all_rates == 0.0 && !self.estimators.is_empty() {
            group.audited = chances.clone();
            if !is_read {
                (group.unvouched, group.outside_audit) = (chances.clone(), 1);
            }
        }
        if is_read {
            group.read = chances;
        } else {
            group.uncertainty = chances.iter().map(|chance| chance * (1.0 - chance)).collect();
            group.unread = chances;
        }
        group
    }
}

impl Estimator {
    fn new(project: &Project, findings: Findings) -> Result<Estimator> {
        let (labels, progress) = (project.labels(), findings.progress());
        let places = findings.audit.labels.iter().map(|key| labels.place(project.heir_of(key)));
        let answers = findings
            .audit
            .drawn
            .iter()
            .zip(&findings.truths)
            .map(|(drawn, truth)| (drawn.post, (drawn.chance * progress, truth.map(|label| labels.place(label)))));
        Ok(Estimator {
            frame: project.frame_of(&findings.audit)?,
            places: places.chain([labels.classes()]).collect(),
            progress,
            answers: answers.collect(),
            slope: 1.0,
            intercept: vec![0.0; labels.classes() + 1],
        })
    }

    fn rate(&self, post: Seq) -> f64 {
        self.frame.rate(post) * self.progress
    }

    fn prediction(&self, post: Seq) -> Vec<f64> {
        let mut prediction = self.intercept.clone();
        for (chance, &place) in self.frame.prediction(post).zip(&self.places) {
            prediction[place] += self.slope * chance;
        }
        prediction
    }

    /// `portion` is this audit's part in the post's estimate.
    fn add_to(&self, group: &mut Group, post: Seq, chances: &[f64], portion: f64) {
        if self.frame.was_read(post) {
            return add_multiple(&mut group.audited, chances, portion);
        }
        let prediction = self.prediction(post);
        add_multiple(&mut group.audited, &prediction, portion);
        group.sampling_variance += portion * portion * (self.rate(post).recip() - 1.0).max(1e-3);
        let Some(&(chance, truth)) = self.answers.get(&post) else { return };
        let weight = portion / chance;
        let truth = truth.map_or_else(
            || {
                add_multiple(&mut group.unvouched, chances, weight);
                chances.to_vec()
            },
            |truth| (0..chances.len()).map(|place| f64::from(place == truth)).collect(),
        );
        let values = Vec::from_iter(truth.iter().zip(&prediction).map(|(truth, predicted)| truth - predicted));
        add_multiple(&mut group.audited, &values, weight);
        group.residuals.push(Residual { weight, chance, values });
    }
}

/// The slope and intercept of weighted answers on their predictions. With them, a poor model cannot make an interval
/// wider than no model would (Angelopoulos et al., 2023). A few answers leave the slope near 1.
fn regression(answers: &[(f64, Vec<f64>, usize)], labels: &Labels) -> (f64, Vec<f64>) {
    let all: f64 = answers.iter().map(|answer| answer.0).sum();
    let mut mean_truth = vec![0.0; labels.classes() + 1];
    let mut mean_prediction = Vec::new();
    for (weight, prediction, truth) in answers {
        mean_truth[*truth] += weight / all;
        add_multiple(&mut mean_prediction, prediction, weight / all);
    }
    let prior = PULL_TOWARDS_ONE / answers.len() as f64;
    let (mut covariance, mut variance) = (prior, prior);
    for (weight, prediction, truth) in answers {
        let mut centred = prediction.clone();
        add_multiple(&mut centred, &mean_prediction, -1.0);
        covariance += weight / all * centred[*truth];
        variance += weight / all * dot(&centred, &centred);
    }
    let slope = (covariance / variance).clamp(0.0, STEEPEST_SLOPE);
    add_multiple(&mut mean_truth, &mean_prediction, -slope);
    (slope, mean_truth)
}
