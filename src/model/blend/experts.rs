//! What is known before a project has labels: the starter's parts, word meanings, the lexicon, the encoder
//! and the labels' descriptions.
//!
//! Each expert gives a post a few numbers. They are inputs to the project's model, which learns
//! how far to trust each.

use std::sync::LazyLock;

use super::features::Speller;
use super::matrix::Matrix;
use super::view::View;
use super::{descriptions, emoji, meanings, parts};
use crate::encoder::Name;
use crate::label::Labels;
use crate::model::{Training, only, zeros};
use crate::post::{Post, Scores};
use crate::table::Table;
use crate::text::language::Languages;
use crate::text::lexicon::Lexicon;
use crate::text::tokens;

#[derive(Clone)]
pub struct Expert {
    pub view: View,
    /// For each of its numbers, what that adds to each class until labels say otherwise.
    pub trust: Vec<Scores>,
    /// How far labels may move that: the standard deviation of its prior.
    pub prior_std: f32,
}

#[derive(Clone)]
pub struct Experts {
    pub each: Vec<Expert>,
    /// Which of them reads the labels' descriptions.
    pub descriptions: Option<usize>,
    pub bias: Scores,
    /// The classes' shares that the bias stands for; 0 for a class that the starter does not know.
    pub usual_shares: Option<Scores>,
    /// The starter's correlation coefficients, and the project's class for each of their three columns.
    pub correlations: Option<(&'static Table, [usize; 3])>,
    /// The starter's parts that are in use, by their place.
    parts: Vec<usize>,
    /// The descriptions' sentence vectors, where the posts have theirs.
    label_vectors: Vec<Vec<f32>>,
    /// The classes that are negative, neutral and positive, if the starter is in use.
    polarity: Option<[usize; 3]>,
}

// These were tuned to need the fewest reviews, on posts other than those that docs/results.md reports on.
/// What the scores of the starter's sentiment and reputation parts are multiplied by, before there are labels.
const WEIGHTS_OF_PARTS: [f32; 2] = [0.7, 0.05];
const LANGUAGES_OF_STARTER: [&str; 2] = ["en", "es"];
/// Those parts start with no weight unless at least this share of the posts is in the starter's languages.
const LEAST_UNDERSTOOD: f32 = 0.4;
/// With an encoder, the weights of the word-based parts are multiplied by this.
const PARTS_BESIDE_ENCODER: f32 = 0.3;
/// The starting weights of the encoder's sentiment and reputation heads.
const WEIGHTS_OF_HEADS: [f32; 2] = [0.6, 0.1];
/// Added to the scores of negative, neutral and positive, in proportion to the share of English posts. The starter's English
/// training posts were picked for their sentiment and have few complaints, so real queues are more negative and more neutral.
const BIAS_OFFSETS: [f32; 3] = [0.85, 0.3, 0.0];
/// The shares of the three that the starter expects with those offsets.
const SHARES_IN_STARTER: [f32; 3] = [0.22, 0.42, 0.36];
/// What one standard deviation of the descriptions' scores adds to a class, before there are labels.
const WEIGHT_OF_DESCRIPTIONS: f32 = 1.5;
/// The same for the scores from the mean vector of the posts that hints give to each label.
const WEIGHT_OF_HINT_CENTROIDS: f32 = 0.55;
/// A further label beside polarity's three starts this far behind them, so that it takes only posts that fit it well.
const BESIDE_POLARITY: f32 = 2.0;

// How far labels may move each kind of expert's weights: the standard deviations of their priors.
const PRIOR_STD_OF_LEXICON: f32 = 0.3;
const PRIOR_STD_OF_MEANINGS: f32 = 0.5;
const PRIOR_STD_OF_VECTOR: f32 = 2.0;
const PRIOR_STD_OF_SCORES: f32 = 0.25;
const PRIOR_STD_OF_DESCRIPTIONS: f32 = 0.1;

impl Experts {
    pub fn for_training(training: &Training, with_starter: bool) -> Self {
        let bias = zeros(training.labels.classes());
        let polarity = training.labels.polarity();
        let mut experts = Experts {
            each: Vec::new(),
            descriptions: None,
            bias,
            usual_shares: None,
            correlations: None,
            parts: Vec::new(),
            label_vectors: Vec::new(),
            polarity: polarity.filter(|_| with_starter),
        };
        // Only labels can give the lexicon and the meanings any weight.
        if !training.examples.is_empty() {
            experts.add_untrusted(View::Table(&LEXICON), LEXICON.width(), PRIOR_STD_OF_LEXICON);
        }
        // The meanings go with the starter, because they too look better on the posts that they were fitted on.
        if with_starter && !training.examples.is_empty() {
            experts.add_untrusted(View::Table(meanings::table()), meanings::table().width(), PRIOR_STD_OF_MEANINGS);
        }
        // On another language, what the starter makes of the words is noise. Labels may still find a use for it.
        let posts = Vec::from_iter(training.examples.iter().map(|example| &example.post).chain(&training.queued));
        let languages = Languages::of(posts.into_iter());
        let polarity = polarity.filter(|_| languages.share_in(&LANGUAGES_OF_STARTER) >= LEAST_UNDERSTOOD);
        let parts = if with_starter { parts::built_in() } else { &[] };
        for (at, part) in parts.iter().enumerate().filter(|(_, part)| !part.would_mislead(training)) {
            experts.add_polarity(View::Table(&part.weights), &part.bias, polarity, WEIGHTS_OF_PARTS[at]);
            experts.parts.push(at);
        }
        if let Some(polarity) = polarity.filter(|_| experts.parts.contains(&0)) {
            experts.expect_shares(SHARES_IN_STARTER);
            experts.correlations = Some((&parts[0].correlations, polarity));
            let english = languages.share_in(&["en"]);
            polarity.iter().zip(BIAS_OFFSETS).for_each(|(&class, offset)| experts.bias[class] += english * offset);
        }
        experts
    }

    /// Adds sentence vectors of `width` numbers, and the starter's weights on them if it has any.
    pub fn with_encoder(mut self, name: &str, width: usize, training: &Training) -> Self {
        if let Some(known) = Name::new(name).known()
            && let Some(heads) = known.heads()
        {
            let trust = self.each.iter_mut().flat_map(|expert| &mut expert.trust);
            trust.chain([&mut self.bias]).flatten().for_each(|trust| *trust *= PARTS_BESIDE_ENCODER);
            for (at, head) in heads.chunks(3).enumerate() {
                if self.parts.contains(&at) {
                    let (weights, bias): (Vec<_>, Vec<_>) = head.iter().cloned().unzip();
                    self.add_polarity(View::Heads(weights), &bias, self.polarity, WEIGHTS_OF_HEADS[at]);
                }
            }
            self.expect_shares(known.shares);
        }
        self.add_untrusted(View::Vector, width, PRIOR_STD_OF_VECTOR);
        let vectors = &training.label_vectors;
        if vectors.len() == self.bias.len() && vectors.iter().all(|vector| vector.len() == width) {
            self.label_vectors = vectors.clone();
        }
        self
    }

    fn expect_shares(&mut self, of_polarity: [f32; 3]) {
        if let Some(polarity) = self.polarity.filter(|_| self.parts.contains(&0)) {
            let mut shares = zeros(self.bias.len());
            polarity.iter().zip(of_polarity).for_each(|(&class, share)| shares[class] = share);
            self.usual_shares = Some(shares);
        }
    }

    pub fn with_emoji(mut self) -> Self {
        if self.polarity.is_some() {
            self.add_polarity(View::Table(&emoji::TABLE), &[], self.polarity, 1.0);
        }
        self
    }

    /// Adds an expert that predicts a post's hint from its sentence vector. It needs both vectors and hints.
    pub fn with_hint_centroids(mut self, classes: usize, matrix: &Matrix, posts: &[&Post]) -> Self {
        let has_vectors = self.each.iter().any(|expert| matches!(expert.view, View::Vector));
        if has_vectors && let Some(model) = descriptions::hint_centroids::of_hints(classes, matrix, posts) {
            let trust = (0..classes).map(|class| only(class, WEIGHT_OF_HINT_CENTROIDS, classes)).collect();
            self.each.push(Expert { view: View::Model(Box::new(model)), trust, prior_std: PRIOR_STD_OF_SCORES });
        }
        self
    }

    /// Adds what the labels' names and descriptions say of `posts`, for the classes that are not polarity's.
    pub fn with_descriptions(mut self, labels: &Labels, matrix: &Matrix, posts: &[&Post]) -> Self {
        let classes = labels.classes();
        let polarity = Vec::from_iter(labels.polarity().into_iter().flatten());
        if posts.is_empty() || polarity.len() == classes || *labels == Labels::of_relevance() {
            return self;
        }
        let mut trust = vec![zeros(classes); classes];
        for class in (0..classes).filter(|class| !polarity.contains(class)) {
            trust[class][class] = WEIGHT_OF_DESCRIPTIONS;
            if !polarity.is_empty() {
                self.bias[class] -= BESIDE_POLARITY;
            }
        }
        let view = View::Model(Box::new(descriptions::guesser(labels, &self.label_vectors, matrix, posts)));
        self.descriptions = Some(self.each.len());
        self.each.push(Expert { view, trust, prior_std: PRIOR_STD_OF_DESCRIPTIONS });
        self
    }

    fn add_untrusted(&mut self, view: View, width: usize, prior_std: f32) {
        self.each.push(Expert { view, trust: vec![zeros(self.bias.len()); width], prior_std });
    }

    /// An expert that scores negative, neutral and positive, and starts with the weight `share` if the labels have those.
    fn add_polarity(&mut self, view: View, bias: &[f32], polarity: Option<[usize; 3]>, share: f32) {
        let (polarity, share) = polarity.map_or(([0; 3], 0.0), |polarity| (polarity, share));
        let trust = polarity.map(|class| only(class, share, self.bias.len()));
        self.each.push(Expert { view, trust: trust.into(), prior_std: PRIOR_STD_OF_SCORES });
        polarity.iter().zip(bias).for_each(|(&class, bias)| self.bias[class] += bias * share);
    }
}

/// How negative and how positive a word is, and the same again for where it is negated.
static LEXICON: LazyLock<Table> = LazyLock::new(|| {
    let (mut table, mut speller) = (Table::new(4), Speller::default());
    for (entry, score) in Lexicon::vader().with_emoji().entries() {
        let mut parts = tokens(entry);
        if let (Some(token), None) = (parts.next(), parts.next())
            && token.kind != crate::text::Kind::Number
        {
            let (word, side) = (speller.spell(token, |_, _| ()), usize::from(score > 0.0));
            table.row(word.key)[side] = score.abs();
            table.row(word.negated())[2 + side] = score.abs();
        }
    }
    table
});
