//! What is known before a project has labels: the starter's parts, word meanings, the lexicon, the encoder
//! and the labels' descriptions.
//!
//! Each expert gives a post a few numbers. They are inputs to the project's model, which learns
//! how far to trust each.

use std::sync::LazyLock;

use rayon::prelude::*;

use super::features::Speller;
use super::linear::Linear;
use super::matrix::Matrix;
use super::{descriptions, emoji, meanings, parts};
use crate::encoder::Name;
use crate::label::Labels;
use crate::model::solver::weighted_sum;
use crate::model::{Training, only, zeros};
use crate::numbers::{add_scaled, quick_dot};
use crate::post::{Post, Scores};
use crate::table::{Sum, Table};
use crate::text::language::share_in;
use crate::text::lexicon::Lexicon;
use crate::text::tokens;

/// How an expert gets its numbers. Each way is linear, so that trust in it folds into the weights.
#[derive(Clone)]
pub enum View {
    /// Sums the rows of the post's features.
    Table(&'static Table),
    /// The sentence vector as it is.
    Vector,
    /// Weighs the sentence vector, once for each number.
    Heads(Vec<Vec<f32>>),
    /// The scores of a model that was made for this project.
    Model(Box<Linear<Table>>),
}

#[derive(Clone)]
pub struct Expert {
    pub view: View,
    /// For each of its numbers, what that adds to each class until labels say otherwise.
    pub trust: Vec<Scores>,
    /// How far labels may move that.
    pub doubt: f32,
}

#[derive(Clone)]
pub struct Experts {
    pub each: Vec<Expert>,
    pub bias: Scores,
    /// The classes' shares that the bias stands for; 0 for a class that the starter does not know.
    pub usual_shares: Option<Scores>,
    /// The starter's, and the class that each of their columns is for.
    pub correlations: Option<(&'static Table, [usize; 3])>,
    /// The starter's parts that are in use, by their place.
    parts: Vec<usize>,
    /// The descriptions' sentence vectors, where the posts have theirs.
    label_vectors: Vec<Vec<f32>>,
    /// The classes that are negative, neutral and positive, if the starter is in use.
    polarity: Option<[usize; 3]>,
}

/// How much say the starter's sentiment and reputation parts have before there are labels.
const SAY_OF_PARTS: [f32; 2] = [0.7, 0.1];
const LANGUAGES_OF_STARTER: [&str; 2] = ["en", "es"];
/// Those parts have no say unless at least this share of the posts is in the starter's languages.
const LEAST_UNDERSTOOD: f32 = 0.4;
/// Beside the encoder's heads, the parts keep this fraction of their say.
const SAY_KEPT: f32 = 0.3;
const SAY_OF_HEADS: [f32; 2] = [0.6, 0.1];
/// The starter's training posts were picked for their sentiment, so real queues are more neutral.
const TOWARDS_NEUTRAL: f32 = 0.15;
const SHARES_IN_STARTER: [f32; 3] = [0.17, 0.43, 0.40];
/// What a standard deviation of the descriptions' scores adds to a class before there are labels.
const SAY_OF_DESCRIPTIONS: f32 = 1.5;
/// What a standard deviation adds for the student, the model that learns from the hints.
const SAY_OF_STUDENT: f32 = 0.55;
/// A further label beside polarity's three starts this far behind them, so that it takes only posts that fit it well.
const BESIDE_POLARITY: f32 = 2.0;

impl Experts {
    pub fn for_training(training: &Training, with_starter: bool) -> Self {
        let (bias, polarity) = (zeros(training.labels.classes()), training.labels.polarity());
        let mut experts = Experts {
            each: Vec::new(),
            bias,
            usual_shares: None,
            correlations: None,
            parts: Vec::new(),
            label_vectors: Vec::new(),
            polarity: polarity.filter(|_| with_starter),
        };
        // Only labels can give these two a say.
        if !training.examples.is_empty() {
            experts.add_untrusted(View::Table(&LEXICON), LEXICON.width(), 0.3);
            experts.add_untrusted(View::Table(meanings::table()), meanings::table().width(), 0.5);
        }
        // On another language, what the starter makes of the words is noise. Labels may still find a use for it.
        let posts = Vec::from_iter(training.examples.iter().map(|example| &example.post).chain(&training.queued));
        let polarity = polarity.filter(|_| share_in(&LANGUAGES_OF_STARTER, posts.into_iter()) >= LEAST_UNDERSTOOD);
        let parts = if with_starter { parts::built_in() } else { &[] };
        for (at, part) in parts.iter().enumerate().filter(|(_, part)| !part.would_mislead(training)) {
            experts.add_polarity(View::Table(&part.weights), &part.bias, polarity, SAY_OF_PARTS[at]);
            experts.parts.push(at);
        }
        if let Some(polarity) = polarity.filter(|_| experts.parts.contains(&0)) {
            experts.expect_shares(SHARES_IN_STARTER);
            experts.correlations = Some((&parts[0].correlations, polarity));
            experts.bias[polarity[1]] += TOWARDS_NEUTRAL;
        }
        experts
    }

    /// Adds sentence vectors of `width` numbers, and the starter's weights on them if it has any.
    pub fn with_encoder(mut self, name: &str, width: usize, training: &Training) -> Self {
        if let Some(known) = Name::new(name).known()
            && let Some(heads) = known.heads()
        {
            let trust = self.each.iter_mut().flat_map(|expert| &mut expert.trust);
            trust.chain([&mut self.bias]).flatten().for_each(|trust| *trust *= SAY_KEPT);
            for (at, head) in heads.chunks(3).enumerate() {
                if self.parts.contains(&at) {
                    let (weights, bias): (Vec<_>, Vec<_>) = head.iter().cloned().unzip();
                    self.add_polarity(View::Heads(weights), &bias, self.polarity, SAY_OF_HEADS[at]);
                }
            }
            self.expect_shares(known.shares);
        }
        self.add_untrusted(View::Vector, width, 2.0);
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

    /// Where there are sentence vectors, adds what hints on other posts say of posts like each.
    pub fn with_student(mut self, classes: usize, matrix: &Matrix, posts: &[&Post]) -> Self {
        let has_vectors = self.each.iter().any(|expert| matches!(expert.view, View::Vector));
        if has_vectors && let Some(student) = descriptions::student::of_hints(classes, matrix, posts) {
            let trust = (0..classes).map(|class| only(class, SAY_OF_STUDENT, classes)).collect();
            // The last place is for the descriptions.
            self.each.insert(0, Expert { view: View::Model(Box::new(student)), trust, doubt: 0.25 });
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
            trust[class][class] = SAY_OF_DESCRIPTIONS;
            if !polarity.is_empty() {
                self.bias[class] -= BESIDE_POLARITY;
            }
        }
        let view = View::Model(Box::new(descriptions::guesser(labels, &self.label_vectors, matrix, posts)));
        self.each.push(Expert { view, trust, doubt: 0.1 });
        self
    }

    fn add_untrusted(&mut self, view: View, width: usize, doubt: f32) {
        self.each.push(Expert { view, trust: vec![zeros(self.bias.len()); width], doubt });
    }

    /// An expert that scores negative, neutral and positive, and starts with `share` of the say if the labels have those.
    fn add_polarity(&mut self, view: View, bias: &[f32], polarity: Option<[usize; 3]>, share: f32) {
        let (polarity, share) = polarity.map_or(([0; 3], 0.0), |polarity| (polarity, share));
        let trust = polarity.map(|class| only(class, share, self.bias.len()));
        self.each.push(Expert { view, trust: trust.into(), doubt: 0.25 });
        polarity.iter().zip(bias).for_each(|(&class, bias)| self.bias[class] += bias * share);
    }
}

impl View {
    /// Appends the expert's numbers to each post's opinions.
    pub fn consult(&self, matrix: &Matrix, posts: &[&Post], opinions: &mut [Vec<f32>]) {
        match self {
            View::Table(table) => append_sums(table, matrix, opinions),
            View::Model(model) => {
                let Linear { weights, vector_weights, bias } = &**model;
                append_sums(weights, matrix, opinions);
                for (post, opinion) in posts.iter().zip(opinions) {
                    let start = opinion.len() - bias.len();
                    let terms = vector_weights.iter().zip(&post.vector).chain([(bias, &1.0)]);
                    terms.for_each(|(weights, &value)| add_scaled(&mut opinion[start..], weights, value));
                }
            }
            View::Vector => posts.iter().zip(opinions).for_each(|(post, opinion)| opinion.extend(&post.vector)),
            View::Heads(heads) => {
                for (post, opinion) in posts.iter().zip(opinions) {
                    opinion.extend(heads.iter().map(|head| quick_dot(head, &post.vector)));
                }
            }
        }
    }

    /// Adds the expert's weights to a model's. `trust` says what each of its numbers adds to each class.
    pub(super) fn fold_into(&self, model: &mut Linear<Sum>, trust: &[Scores]) {
        let classes = model.bias.len();
        let by_class = Vec::from_iter((0..classes).map(|class| Vec::from_iter(trust.iter().map(|trust| trust[class]))));
        let trusted = |numbers: &[f32]| by_class.iter().map(|trust| quick_dot(trust, numbers)).collect::<Scores>();
        let mut add_table = |table: &Table| {
            for (key, numbers) in table.rows() {
                model.weights.add_row(key, by_class.iter().map(|trust| quick_dot(trust, numbers)));
            }
        };
        let vector_weights: Vec<Scores> = match self {
            View::Table(_) if trust.iter().flatten().all(|&trust| trust == 0.0) => return,
            View::Table(table) => return add_table(table),
            View::Model(other) => {
                add_table(&other.weights);
                add_scaled(&mut model.bias, &trusted(&other.bias), 1.0);
                other.vector_weights.iter().map(|numbers| trusted(numbers)).collect()
            }
            View::Vector => trust.to_vec(),
            View::Heads(heads) => {
                (0..heads[0].len()).map(|at| trusted(&Vec::from_iter(heads.iter().map(|head| head[at])))).collect()
            }
        };
        model.vector_weights.resize(model.vector_weights.len().max(vector_weights.len()), zeros(classes));
        model.vector_weights.iter_mut().zip(&vector_weights).for_each(|(sum, weights)| add_scaled(sum, weights, 1.0));
    }
}

fn append_sums(table: &Table, matrix: &Matrix, opinions: &mut [Vec<f32>]) {
    let known = matrix.keys.par_iter().map(|&key| table.get(key));
    let posts = opinions.par_iter_mut().enumerate().map(|(post, opinion)| (matrix.rows.row(post), opinion));
    if table.width() <= 4 {
        // Zeros for the features that the table lacks are quicker to add than to skip.
        let padded = |row: &[f32]| std::array::from_fn(|lane| row.get(lane).copied().unwrap_or(0.0));
        let known: Vec<[f32; 4]> = known.map(|row| padded(row.unwrap_or_default())).collect();
        return posts.for_each(|(row, opinion)| opinion.extend(&weighted_sum(&known, row)[..table.width()]));
    }
    let known: Vec<_> = known.collect();
    posts.for_each(|(row, opinion)| {
        let start = opinion.len();
        opinion.resize(start + table.width(), 0.0);
        for (numbers, value) in row.iter().filter_map(|&(column, value)| Some((known[column as usize]?, value))) {
            add_scaled(&mut opinion[start..], numbers, value);
        }
    });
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
