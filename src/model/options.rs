//! How to train. A project remembers these.

use serde::{Deserialize, Serialize};
use strum::{EnumMessage, IntoStaticStr, VariantArray};

use crate::encoder::Name;
use crate::text::clusters::Clusters;
use crate::text::lexicon::Lexicon;

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, EnumMessage, IntoStaticStr, VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum ModelName {
    /// Terms weighted by their correlation coefficients, with calibrated scores; works with no labels
    #[default]
    Blend,
    /// Sums of correlation coefficients, as in the RepLab 2012 paper
    Cc,
    /// Logistic regression for each language, as in the RepLab 2013 paper
    Logreg,
}

impl ModelName {
    pub fn as_str(self) -> &'static str {
        self.into()
    }
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, EnumMessage, IntoStaticStr, VariantArray,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Terms {
    /// As in the paper; outside English, every word but the stop words
    #[default]
    NounsAdjectives,
    /// Every word
    All,
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, EnumMessage, IntoStaticStr, VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Thresholds {
    /// The largest sum wins
    #[default]
    None,
    /// Shift the labels so that their predicted shares equal their shares in training
    Proportions,
    /// The shifts that do best in 5-fold cross-validation
    Cv,
}

/// The rows of the 2013 paper's ablation of `logreg`; each adds to the one before.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Steps {
    Baseline,
    Features,
    Delta,
    Vocabulary,
    /// Not in the paper: adds a feature for the post's entity, and one for each pair of that entity and a word.
    #[default]
    Entity,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Options {
    pub model: ModelName,
    /// A queued post with a margin under this is a close call.
    pub margin: f32,
    /// The share of right labels that the reviewer is aiming for.
    pub target: f64,
    pub self_train: bool,
    /// For `blend`.
    pub starter: bool,
    /// A model's name on the Hugging Face Hub, or the absolute path of its folder. A `#` and a checksum may follow.
    pub encoder: Option<String>,
    /// Whether every post gets a vector, even in a large project.
    pub encode_all: bool,
    /// Which words the `cc` model uses: nouns and adjectives, or all.
    pub terms: Terms,
    pub thresholds: Thresholds,
    /// For `logreg`; None is the built-in one. The contents are kept, so that a project needs no other file.
    pub clusters: Option<Clusters>,
    pub lexicon: Option<Lexicon>,
    #[serde(skip)]
    pub steps: Steps,
}

impl Default for Options {
    fn default() -> Self {
        Options {
            model: ModelName::default(),
            margin: 0.5,
            target: 0.9,
            self_train: false,
            starter: true,
            encoder: None,
            encode_all: false,
            terms: Terms::default(),
            thresholds: Thresholds::default(),
            clusters: None,
            lexicon: None,
            steps: Steps::default(),
        }
    }
}

impl Options {
    /// Those that apply to the model and are not the defaults.
    pub fn in_words(&self) -> Vec<String> {
        let is_cc = self.model == ModelName::Cc;
        let is_logreg = self.model == ModelName::Logreg;
        let flags = [
            (self.model == ModelName::Blend && !self.starter, "no starter"),
            (self.self_train, "self-trained"),
            (is_cc && self.terms == Terms::All, "all words"),
            (is_cc && self.thresholds == Thresholds::Proportions, "thresholds by proportions"),
            (is_cc && self.thresholds == Thresholds::Cv, "thresholds by cross-validation"),
            (is_logreg && self.clusters.is_some(), "own clusters"),
            (is_logreg && self.lexicon.is_some(), "own lexicon"),
        ];
        let encoder = self.encoder_in_use().map(|name| format!("encoder {}", Name::new(name).place));
        encoder.into_iter().chain(flags.iter().filter(|flag| flag.0).map(|flag| flag.1.into())).collect()
    }

    pub fn uses_starter(&self) -> bool {
        self.starter && self.model == ModelName::Blend
    }

    pub fn encoder_in_use(&self) -> Option<&str> {
        self.encoder.as_deref().filter(|_| self.model == ModelName::Blend)
    }
}
