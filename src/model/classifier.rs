//! A trained model with all that is needed to use it.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::blend::Blend;
use super::cc::Cc;
use super::contract::HeldOut;
use super::logreg::Logreg;
use super::{Model, ModelName, Options, Term, Training, catch_all, self_training};
use crate::label::{Label, Labels};
use crate::numbers::add_scaled;
use crate::post::{Post, Prediction, Scores};
use crate::text::stable_hash;

const MAGIC: &[u8] = b"closecall model\n";
/// Raise this when the saved fields or the features change, and go on reading the released ones.
const VERSION: u8 = 1;

#[derive(Serialize, Deserialize)]
pub struct Classifier {
    pub labels: Labels,
    pub name: ModelName,
    /// A queued post with a margin under this is a close call.
    pub threshold: f32,
    /// How many labelled posts it was trained on.
    pub examples: usize,
    /// Posts that bring this encoder's vectors are judged better.
    pub encoder: Option<String>,
    fitted: Fitted,
    /// Tells relevant posts from irrelevant ones, once there are enough of both.
    relevance: Option<Blend>,
}

#[derive(Serialize, Deserialize)]
enum Fitted {
    Blend(Box<Blend>),
    Cc(Box<Cc>),
    Logreg(Logreg),
}

impl Fitted {
    fn new(training: &Training, options: &Options) -> (Fitted, HeldOut) {
        fn of<M: Model>(wrap: fn(M) -> Fitted, training: &Training, options: &Options) -> (Fitted, HeldOut) {
            let (model, held_out) = M::fit_and_test(training, options);
            (wrap(model), held_out)
        }
        match options.model {
            ModelName::Blend => of(|model| Fitted::Blend(Box::new(model)), training, options),
            ModelName::Cc => of(|model| Fitted::Cc(Box::new(model)), training, options),
            ModelName::Logreg => of(Fitted::Logreg, training, options),
        }
    }
}

impl Classifier {
    pub fn fit(training: &Training, options: &Options) -> Self {
        Classifier::fit_and_test(training, options).0
    }

    /// Also predicts the posts that closecall offered for review, as if it had not been trained on them.
    pub fn fit_and_test(training: &Training, options: &Options) -> (Self, BTreeMap<i64, Prediction>) {
        let (fitted, mut held_out) = Fitted::new(training, options);
        let relevance = training.relevance.as_deref().map(|training| Blend::fit_and_test(training, options));
        let (relevance, held_out_relevance) = relevance.unzip();
        let mut classifier = Classifier {
            labels: training.labels.clone(),
            name: options.model,
            threshold: options.margin,
            examples: training.examples.len(),
            encoder: options.encoder_in_use().map(String::from),
            fitted,
            relevance,
        };
        if options.self_train {
            let grown = self_training::grow(training, classifier.predictor(), |guess| classifier.is_close(guess));
            classifier.fitted = Fitted::new(&grown, options).0;
        }
        // Only the model of relevance has been trained on the irrelevant posts.
        if let Some(answers) = &training.relevance {
            let mut score = classifier.model().scorer();
            let irrelevant = answers.offered().filter(|&(at, _)| answers.examples[at].class == 0);
            held_out.extend(irrelevant.map(|(at, post)| (post, score(&answers.examples[at].post))));
        }
        let predict = classifier.decision_rule();
        let tested = held_out.into_iter().filter_map(|(post, scores)| match &held_out_relevance {
            Some(relevance) => Some((post, predict(scores, Some(relevance.get(&post)?[1])))),
            None => Some((post, predict(scores, None))),
        });
        let tested = tested.collect();
        (classifier, tested)
    }

    pub fn knows_relevance(&self) -> bool {
        self.relevance.is_some()
    }

    pub fn gives_probabilities(&self) -> bool {
        self.model().gives_probabilities()
    }

    /// The built-in weights alone.
    pub fn starter() -> Self {
        Classifier::fit(&Training::default(), &Options::default())
    }

    fn model(&self) -> &dyn Model {
        match &self.fitted {
            Fitted::Blend(model) => &**model,
            Fitted::Cc(model) => &**model,
            Fitted::Logreg(model) => model,
        }
    }

    /// A predicting function for one thread. Keep it: it gets faster as it meets more words.
    pub fn predictor(&self) -> impl FnMut(&Post) -> Prediction + Send + '_ {
        let mut score = self.model().scorer();
        let mut relevance = self.relevance.as_ref().map(Model::scorer);
        let predict = self.decision_rule();
        move |post: &Post| predict(score(post), relevance.as_mut().map(|relevance| relevance(post)[1]))
    }

    /// Makes a prediction of a post's scores, and its chance of being relevant.
    fn decision_rule(&self) -> impl Fn(Scores, Option<f32>) -> Prediction + use<> {
        let with_relevance =
            if self.gives_probabilities() { Prediction::with_relevance } else { Prediction::with_relevance_unbounded };
        let fallback = self.fallback();
        move |scores, relevance| match relevance {
            Some(chance) => with_relevance(Prediction::with_tie_to(fallback, scores), chance),
            None => Prediction::with_tie_to(fallback, scores),
        }
    }

    /// The class of a post for which there is no evidence: neutral, or else a catch-all.
    fn fallback(&self) -> usize {
        let neutral = self.labels.polarity().map(|[_, neutral, _]| neutral);
        neutral.or_else(|| catch_all::classes(&self.labels).pop()).unwrap_or(self.labels.classes() / 2)
    }

    pub fn is_close(&self, prediction: &Prediction) -> bool {
        prediction.margin < self.threshold
    }

    /// The chance that the post has `label`. For scores that are no probabilities, a number that ranks as that would.
    pub fn chance_of(&self, label: Label, prediction: &Prediction) -> f32 {
        if !self.gives_probabilities() {
            let rest = (2.0 + prediction.margin).recip();
            return if label == prediction.label() { 1.0 - rest } else { rest / self.labels.classes() as f32 };
        }
        let relevance = prediction.relevance.unwrap_or(1.0);
        label.class().map_or(1.0 - relevance, |class| relevance * prediction.scores[class])
    }

    /// The chance that the prediction is wrong, by the model's own word.
    pub fn doubt(&self, prediction: &Prediction) -> f32 {
        1.0 - self.chance_of(prediction.label(), prediction)
    }

    /// The distinct terms that move a post's scores, strongest first.
    pub fn explain(&self, post: &Post) -> Vec<Term> {
        let mut terms: Vec<Term> = Vec::new();
        for term in self.model().explain(post) {
            match terms.iter_mut().find(|earlier| earlier.word == term.word) {
                Some(earlier) => {
                    add_scaled(&mut earlier.pull, &term.pull, 1.0);
                    earlier.spans.extend(term.spans);
                    earlier.spans.dedup();
                }
                None => terms.push(term),
            }
        }
        terms.retain(|term| term.strongest().1 > 0.0);
        terms.sort_by(|a, b| b.strongest().1.total_cmp(&a.strongest().1));
        terms
    }

    /// A magic line, a version byte, the fields, and a checksum of them.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let fields = postcard::to_stdvec(self)?;
        Ok([MAGIC, &[VERSION], &fields, &stable_hash(&fields).to_le_bytes()].concat())
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let Some([version, rest @ ..]) = bytes.strip_prefix(MAGIC) else { bail!("not a closecall model") };
        ensure!(*version == VERSION, "this model is from a newer closecall: upgrade to use it");
        let whole = rest.split_last_chunk().filter(|(fields, sum)| stable_hash(fields).to_le_bytes() == **sum);
        let (fields, _) = whole.context("this model is damaged or cut short: copy it or save it again")?;
        Ok(postcard::from_bytes(fields)?)
    }
}
