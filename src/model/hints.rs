//! How far to trust each source of hints, label by label, beside what the text says.
//!
//! The text's model never sees a post's own hint, so it serves posts that have none. For the others, a small regression
//! adds the two up. It is fitted on labelled posts, with text scores from models that did not train on them.

use serde::{Deserialize, Serialize};

use super::contract::HeldOut;
use super::{Training, only, softmax, zeros};
use crate::numbers::{add_scaled, dot};
use crate::post::{Hint, Scores};

// These were chosen on training splits, with simulated hints.
/// With fewer labelled posts that have a hint, nothing is fitted, and the `UNTESTED_` weights apply.
const FEWEST_TESTED: usize = 10;
/// The fitted weights apply in full from this many tested posts. With fewer, they are interpolated with the untested
/// weights, because the first reviews are of the hints likeliest to be wrong. Without that, hints that were 72% right
/// gave labels that were 50% right.
pub const FULLY_TESTED: usize = 120;
/// The text model's weight and floor before hints are tested. Its most confident prediction then falls just short of
/// overturning a hint, so such a post is reviewed first.
const UNTESTED_TEXT: Text = Text { weight: 0.6, floor: 0.03 };
/// What an untested hint adds to its class, in log odds.
const UNTESTED_HINT: f32 = 2.15;
/// Added to the text's probabilities once hints have been tested, so that the text alone rules no class out.
const FLOOR: f32 = 0.01;
/// Each weight's prior. Close calls show only the ratio of the first two, so the text's is held near 1: that keeps the
/// probabilities right for the posts where text and hint agree.
const OF_TEXT: Prior = Prior { mean: 1.15, deviation: 0.05 };
const OF_HINT: Prior = Prior { mean: 2.0, deviation: 1.0 };
const OF_CONFIDENCE: Prior = Prior { mean: 0.5, deviation: 2.0 };
/// The prior standard deviation of each weight in a source's confusion matrix (hinted class by true class).
const CONFUSION_DEVIATION: f32 = 0.4;
/// Rounds of coordinate descent over all weights.
const SWEEPS: usize = 40;

#[derive(Clone, Copy)]
struct Prior {
    mean: f32,
    deviation: f32,
}

/// A labelled post with hints.
struct Tested<'a> {
    hints: &'a [Hint],
    class: usize,
    /// The probabilities from its text.
    scores: &'a Scores,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Trust {
    text: Text,
    sources: Vec<Source>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Source {
    name: String,
    /// What a hint adds to its own class, and what each unit of its confidence adds besides.
    of_hint: f32,
    of_confidence: f32,
    /// For each hinted class, what it adds to every class besides.
    confusions: Vec<Scores>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Text {
    weight: f32,
    /// Added to its probabilities before their logarithm, which bounds what it can say against a hint.
    floor: f32,
}

impl Text {
    fn log_scores(self, probabilities: &Scores) -> Scores {
        probabilities.iter().map(|probability| (probability + self.floor).ln()).collect()
    }
}

impl Source {
    fn new(name: &str, of_hint: f32, classes: usize) -> Self {
        let confusions = vec![zeros(classes); classes];
        Source { name: name.into(), of_hint, of_confidence: OF_CONFIDENCE.mean, confusions }
    }

    fn add_into(&self, sum: &mut Scores, hint: &Hint) {
        sum[hint.class] += self.of_hint + self.of_confidence * hint.confidence.unwrap_or(0.0);
        add_scaled(sum, &self.confusions[hint.class], 1.0);
    }
}

impl Default for Trust {
    fn default() -> Self {
        Trust { text: UNTESTED_TEXT, sources: Vec::new() }
    }
}

impl Trust {
    /// Fits the weights by coordinate descent, with one Newton step for each weight in turn.
    pub fn fit(training: &Training, held_out: &HeldOut) -> Self {
        let classes = training.labels.classes();
        let tested = held_out.iter().map(|(&at, scores)| Tested {
            hints: &training.examples[at].post.hints,
            class: training.examples[at].class,
            scores,
        });
        let tested = Vec::from_iter(tested.filter(|post| !post.hints.is_empty()));
        let is_tested = tested.len() >= FEWEST_TESTED;
        let (text, of_hint) = if is_tested {
            (Text { weight: OF_TEXT.mean, floor: FLOOR }, OF_HINT.mean)
        } else {
            (UNTESTED_TEXT, UNTESTED_HINT)
        };
        let sources = training.sources_of_hints().into_iter().map(|name| Source::new(name, of_hint, classes));
        let mut trust = Trust { text, sources: sources.collect() };
        if !is_tested {
            return trust;
        }
        let mut posts = Vec::from_iter(tested.iter().map(|post| (post, trust.sum(post.scores, post.hints))));
        for _ in 0..SWEEPS {
            improve(&mut trust.text.weight, OF_TEXT, &mut posts, |post| Some(text.log_scores(post.scores)));
            for Source { name, of_hint, of_confidence, confusions } in &mut trust.sources {
                let hint = |post: &Tested| post.hints.iter().find(|hint| *hint.source == **name).cloned();
                improve(of_hint, OF_HINT, &mut posts, |post| Some(only(hint(post)?.class, 1.0, classes)));
                improve(of_confidence, OF_CONFIDENCE, &mut posts, |post| {
                    hint(post).and_then(|hint| Some(only(hint.class, hint.confidence?, classes)))
                });
                improve_confusions(confusions, &mut posts, |post| Some(hint(post)?.class));
            }
        }
        trust.move_towards_untested(1.0 - (tested.len() as f32 / FULLY_TESTED as f32).min(1.0));
        trust
    }

    fn move_towards_untested(&mut self, share: f32) {
        let shift = |weight: &mut f32, untested: f32| *weight += share * (untested - *weight);
        shift(&mut self.text.weight, UNTESTED_TEXT.weight);
        shift(&mut self.text.floor, UNTESTED_TEXT.floor);
        for source in &mut self.sources {
            shift(&mut source.of_hint, UNTESTED_HINT);
            shift(&mut source.of_confidence, OF_CONFIDENCE.mean);
            source.confusions.iter_mut().flatten().for_each(|confusion| shift(confusion, 0.0));
        }
    }

    pub fn sources(&self) -> impl Iterator<Item = &str> {
        self.sources.iter().map(|source| &*source.name)
    }

    /// From the probabilities for a post's text to those with its hints.
    pub fn apply(&self, scores: &Scores, hints: &[Hint]) -> Scores {
        softmax(self.sum(scores, hints))
    }

    fn sum(&self, scores: &Scores, hints: &[Hint]) -> Scores {
        let mut sum = Scores::from_iter(self.text.log_scores(scores).iter().map(|score| self.text.weight * score));
        for hint in hints.iter().filter(|hint| hint.class < scores.len()) {
            match self.sources.iter().find(|source| *source.name == *hint.source) {
                Some(source) => source.add_into(&mut sum, hint),
                None => sum[hint.class] += UNTESTED_HINT,
            }
        }
        sum
    }
}

/// One step for a weight that adds a multiple of `input` to each post's sum.
fn improve(weight: &mut f32, prior: Prior, posts: &mut [(&Tested, Scores)], input: impl Fn(&Tested) -> Option<Scores>) {
    let precision = prior.deviation.powi(-2);
    let mut gradient = (prior.mean - *weight) * precision;
    let mut curvature = precision;
    for (post, sum) in posts.iter() {
        let Some(input) = input(post) else { continue };
        let probabilities = softmax(sum.clone());
        let mean = dot(&probabilities, &input);
        gradient += input[post.class] - mean;
        curvature += probabilities
            .iter()
            .zip(&input)
            .map(|(probability, input)| probability * (input - mean).powi(2))
            .sum::<f32>();
    }
    let step = (gradient / curvature).clamp(-0.5, 0.5);
    *weight += step;
    for (post, sum) in posts {
        add_scaled(sum, &input(post).unwrap_or_default(), step);
    }
}

fn improve_confusions(
    confusions: &mut [Scores],
    posts: &mut [(&Tested, Scores)],
    hinted: impl Fn(&Tested) -> Option<usize>,
) {
    let precision = CONFUSION_DEVIATION.powi(-2);
    let mut gradients =
        Vec::from_iter(confusions.iter().map(|row| Scores::from_iter(row.iter().map(|weight| -weight * precision))));
    let mut curvatures = Vec::from_iter(confusions.iter().map(|row| Scores::from_iter(row.iter().map(|_| precision))));
    for (post, sum) in posts.iter() {
        let Some(hinted) = hinted(post) else { continue };
        let probabilities = softmax(sum.clone());
        gradients[hinted][post.class] += 1.0;
        add_scaled(&mut gradients[hinted], &probabilities, -1.0);
        // This bounds the true curvature, so that all classes can step at once.
        add_scaled(&mut curvatures[hinted], &probabilities, 1.0);
    }
    let step = |(gradients, curvatures): (&Scores, &Scores)| {
        Scores::from_iter(
            gradients.iter().zip(curvatures).map(|(gradient, curvature)| (gradient / curvature).clamp(-0.5, 0.5)),
        )
    };
    let steps = Vec::from_iter(gradients.iter().zip(&curvatures).map(step));
    confusions.iter_mut().zip(&steps).for_each(|(row, step)| add_scaled(row, step, 1.0));
    for (post, sum) in posts {
        if let Some(hinted) = hinted(post) {
            add_scaled(sum, &steps[hinted], 1.0);
        }
    }
}
