//! A trained model with all that is needed to use it.

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::blend::Blend;
use super::cc::Cc;
use super::logreg::Logreg;
use super::{Model, ModelName, Options, Term, Training, catch_all, self_training};
use crate::label::Labels;
use crate::numbers::add_scaled;
use crate::post::{Post, Prediction};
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

impl Classifier {
    pub fn fit(training: &Training, options: &Options) -> Self {
        let fit = |training: &Training| match options.model {
            ModelName::Blend => Fitted::Blend(Box::new(Model::fit(training, options))),
            ModelName::Cc => Fitted::Cc(Box::new(Model::fit(training, options))),
            ModelName::Logreg => Fitted::Logreg(Model::fit(training, options)),
        };
        let (labels, examples) = (training.labels.clone(), training.examples.len());
        let mut classifier = Classifier {
            labels,
            name: options.model,
            threshold: options.margin,
            examples,
            encoder: options.encoder_in_use().map(String::from),
            fitted: fit(training),
            relevance: training.relevance.as_deref().map(|training| Model::fit(training, options)),
        };
        if options.self_train {
            let grown = self_training::grow(training, classifier.predictor(), |guess| classifier.is_close(guess));
            classifier.fitted = fit(&grown);
        }
        classifier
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
        let with_relevance =
            if self.gives_probabilities() { Prediction::with_relevance } else { Prediction::with_relevance_unbounded };
        let fallback = self.fallback();
        move |post: &Post| match &mut relevance {
            Some(relevance) => with_relevance(Prediction::with_tie_to(fallback, score(post)), relevance(post)[1]),
            None => Prediction::with_tie_to(fallback, score(post)),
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

    /// The model's own chance that it is right, if its scores are probabilities.
    pub fn confidence(&self, prediction: &Prediction) -> Option<f32> {
        let relevance = prediction.relevance.unwrap_or(1.0);
        self.gives_probabilities()
            .then(|| prediction.label().class().map_or(1.0 - relevance, |class| relevance * prediction.scores[class]))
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
