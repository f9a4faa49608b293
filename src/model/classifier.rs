//! A trained model with all that is needed to use it.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::blend::Blend;
use super::cc::Cc;
use super::contract::HeldOut;
use super::hints::Trust;
use super::logreg::Logreg;
use super::{Example, Model, ModelName, Options, Term, Training, catch_all, self_training};
use crate::label::{Label, Labels};
use crate::numbers::add_scaled;
use crate::post::{Post, Prediction, Scores};
use crate::text::stable_hash;

const MAGIC: &[u8] = b"closecall model\n";
/// Raise this when the saved fields or the features change, and go on reading the released ones.
const VERSION: u8 = 2;
/// A file of this version lacks the last field, the trust in hints.
const VERSION_WITHOUT_HINTS: u8 = 1;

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
    /// Saved after the other fields.
    #[serde(skip)]
    trust: Trust,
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
    /// Fails if an example or a hint has a class that the labels lack, or if sentence vectors differ in length.
    pub fn fit(training: &Training, options: &Options) -> Result<Self> {
        training.check()?;
        Ok(Classifier::fit_and_test(training, options).0)
    }

    /// Also predicts the posts that closecall offered for review, as if it had not been trained on them.
    pub(crate) fn fit_and_test(training: &Training, options: &Options) -> (Self, BTreeMap<i64, Prediction>) {
        let (fitted, held_out) = Fitted::new(training, options);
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
            trust: Trust::default(),
        };
        if classifier.gives_probabilities() {
            classifier.trust = Trust::fit(training, &held_out);
        }
        if options.self_train {
            let grown = self_training::grow(training, classifier.predictor(), |guess| classifier.is_close(guess));
            classifier.fitted = Fitted::new(&grown, options).0;
        }
        let tested = classifier.predict_offered(training, held_out, held_out_relevance);
        (classifier, tested)
    }

    /// Predicts each example with `blend` and its hints, from the labels outside its fold. Duplicates must share a fold.
    pub(crate) fn cross_validate(training: &Training, options: &Options, fold_of: &[usize]) -> Vec<Prediction> {
        let scores = Blend::cross_validate(training, options, fold_of);
        let trust =
            Trust::fit(training, &training.worth_testing().into_iter().map(|at| (at, scores[at].clone())).collect());
        let predict = |(Example { post, .. }, scores): (&Example, Scores)| {
            Prediction::new(if post.hints.is_empty() { scores } else { trust.apply(&scores, &post.hints) })
        };
        training.examples.iter().zip(scores).map(predict).collect()
    }

    fn predict_offered(
        &self,
        training: &Training,
        held_out: HeldOut,
        of_relevance: Option<HeldOut>,
    ) -> BTreeMap<i64, Prediction> {
        let offered = held_out
            .into_iter()
            .filter_map(|(at, scores)| Some((training.offered(at)?, (scores, &training.examples[at].post))));
        let offered = BTreeMap::from_iter(offered);
        let predict = self.decision_rule();
        let Some((answers, of_relevance)) = training.relevance.as_deref().zip(of_relevance) else {
            return offered.into_iter().map(|(name, (scores, post))| (name, predict(post, scores, None))).collect();
        };
        let mut score = self.model().scorer();
        let with_relevance = |(at, relevance): (usize, Scores)| {
            let (name, Example { post, class }) = (answers.offered(at)?, &answers.examples[at]);
            // The main model never trains on irrelevant posts (class 0), so it can score them directly. A relevant post
            // needs its held-out scores.
            let scores = if *class == 0 { score(post) } else { offered.get(&name)?.0.clone() };
            Some((name, predict(post, scores, Some(relevance[1]))))
        };
        of_relevance.into_iter().filter_map(with_relevance).collect()
    }

    /// The sources whose hints it has met.
    pub fn sources_of_hints(&self) -> impl Iterator<Item = &str> {
        self.trust.sources()
    }

    pub fn knows_relevance(&self) -> bool {
        self.relevance.is_some()
    }

    pub fn gives_probabilities(&self) -> bool {
        self.model().gives_probabilities()
    }

    /// The built-in weights alone.
    pub fn starter() -> Self {
        Classifier::fit_and_test(&Training::default(), &Options::default()).0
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
        move |post: &Post| predict(post, score(post), relevance.as_mut().map(|relevance| relevance(post)[1]))
    }

    /// Combines a post's hints, the scores of its text and its chance of being relevant into one prediction.
    fn decision_rule(&self) -> impl Fn(&Post, Scores, Option<f32>) -> Prediction + '_ {
        let with_relevance =
            if self.gives_probabilities() { Prediction::with_relevance } else { Prediction::with_relevance_unbounded };
        let fallback = self.fallback();
        let trust = self.gives_probabilities().then_some(&self.trust);
        move |post, mut scores, relevance| {
            if let Some(trust) = trust.filter(|_| !post.hints.is_empty()) {
                scores = trust.apply(&scores, &post.hints);
            }
            match relevance {
                Some(probability) => with_relevance(Prediction::with_tie_to(fallback, scores), probability),
                None => Prediction::with_tie_to(fallback, scores),
            }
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
        let (version, fields) = match self.sources_of_hints().next() {
            Some(_) => (VERSION, postcard::to_vec(&(self, &self.trust))?),
            None => (VERSION_WITHOUT_HINTS, postcard::to_vec(self)?),
        };
        Ok([MAGIC, &[version], &fields, &stable_hash(&fields).to_le_bytes()].concat())
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let Some([version, rest @ ..]) = bytes.strip_prefix(MAGIC) else { bail!("not a closecall model") };
        ensure!(*version > 0, "not a closecall model");
        ensure!(*version <= VERSION, "this model is from a newer closecall: upgrade to use it");
        let whole = rest.split_last_chunk().filter(|(fields, sum)| stable_hash(fields).to_le_bytes() == **sum);
        let (fields, _) = whole.context("this model is damaged or cut short: copy it or save it again")?;
        let (classifier, rest): (Classifier, _) = postcard::take_from_bytes(fields)?;
        let trust = if *version == VERSION_WITHOUT_HINTS { Trust::default() } else { postcard::from_bytes(rest)? };
        Ok(Classifier { trust, ..classifier })
    }
}
