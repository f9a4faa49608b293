//! What is known before a project has labels: the starter's parts, word meanings, the lexicon and the encoder.
//!
//! Each expert gives a post a few numbers. They are inputs to the project's model, which learns
//! how far to trust each.

use std::sync::LazyLock;

use super::features::Speller;
use super::linear::Linear;
use super::matrix::Matrix;
use super::{meanings, parts};
use crate::encoder;
use crate::model::{Training, zeros};
use crate::numbers::{add_scaled, dot};
use crate::post::{Post, Scores};
use crate::table::Table;
use crate::text::lexicon::Lexicon;
use crate::text::tokens;

/// How an expert gets its numbers. Each way is linear, so that trust in it folds into the weights.
pub enum View {
    /// Sums the rows of the post's features.
    Table(&'static Table),
    /// The sentence vector as it is.
    Vector,
    /// Weighs the sentence vector, once for each number.
    Heads(Vec<Vec<f32>>),
}

pub struct Expert {
    pub view: View,
    /// For each of its numbers, what that adds to each class until labels say otherwise.
    pub trust: Vec<Scores>,
    /// How far labels may move that.
    pub doubt: f32,
}

pub struct Experts {
    pub each: Vec<Expert>,
    pub bias: Scores,
    /// The classes' shares that the bias stands for.
    pub usual_shares: Option<Scores>,
    pub correlations: Option<&'static Table>,
    /// The starter's parts that are in use, by their place.
    parts: Vec<usize>,
}

/// How much say the starter's sentiment and reputation parts have before there are labels.
const SAY_OF_PARTS: [f32; 2] = [0.7, 0.1];
/// With the encoder's heads, they keep this much of it.
const SAY_KEPT: f32 = 0.3;
const SAY_OF_HEADS: [f32; 2] = [0.6, 0.1];
/// The starter's training posts were picked for their sentiment, so real queues are more neutral.
const TOWARDS_NEUTRAL: f32 = 0.15;
const SHARES_IN_STARTER: [f32; 3] = [0.17, 0.43, 0.40];

impl Experts {
    pub fn for_training(training: &Training, with_starter: bool) -> Self {
        let (bias, is_polarity) = (zeros(training.labels.classes()), training.labels.is_polarity());
        let mut experts = Experts { each: Vec::new(), bias, usual_shares: None, correlations: None, parts: Vec::new() };
        // Only labels can give these two a say.
        if !training.examples.is_empty() {
            experts.add_untrusted(View::Table(&LEXICON), LEXICON.width(), 0.3);
            experts.add_untrusted(View::Table(meanings::table()), meanings::table().width(), 0.5);
        }
        let parts = if with_starter { parts::built_in() } else { &[] };
        for (at, part) in parts.iter().enumerate().filter(|(_, part)| !part.would_mislead(training)) {
            experts.add_polarity(
                View::Table(&part.weights),
                &part.bias,
                if is_polarity { SAY_OF_PARTS[at] } else { 0.0 },
            );
            experts.parts.push(at);
        }
        if is_polarity && experts.parts.contains(&0) {
            experts.correlations = Some(&parts[0].correlations);
            experts.usual_shares = Some(SHARES_IN_STARTER.into_iter().collect());
            experts.bias[1] += TOWARDS_NEUTRAL;
        }
        experts
    }

    /// Adds sentence vectors of `width` numbers, and the starter's weights on them if it has any.
    pub fn with_encoder(mut self, name: &str, width: usize, is_polarity: bool) -> Self {
        if let Some(heads) = encoder::starter_heads(name) {
            let trust = self.each.iter_mut().flat_map(|expert| &mut expert.trust);
            trust.chain([&mut self.bias]).flatten().for_each(|trust| *trust *= SAY_KEPT);
            for at in self.parts.clone() {
                let (weights, bias): (Vec<_>, Vec<_>) = heads[3 * at..][..3].iter().cloned().unzip();
                self.add_polarity(View::Heads(weights), &bias, if is_polarity { SAY_OF_HEADS[at] } else { 0.0 });
            }
        }
        self.add_untrusted(View::Vector, width, 2.0);
        self
    }

    fn add_untrusted(&mut self, view: View, width: usize, doubt: f32) {
        self.each.push(Expert { view, trust: vec![zeros(self.bias.len()); width], doubt });
    }

    /// An expert that scores negative, neutral and positive, and starts with `share` of the say.
    fn add_polarity(&mut self, view: View, bias: &[f32], share: f32) {
        let only = |class: usize| (0..self.bias.len()).map(|other| if other == class { share } else { 0.0 }).collect();
        self.each.push(Expert { view, trust: (0..bias.len()).map(only).collect(), doubt: 0.25 });
        add_scaled(&mut self.bias, bias, share);
    }
}

impl View {
    /// Appends the expert's numbers to each post's opinions.
    pub fn consult(&self, matrix: &Matrix, posts: &[&Post], opinions: &mut [Vec<f32>]) {
        match self {
            View::Table(table) => {
                let known = Vec::from_iter(matrix.keys.iter().map(|&key| table.get(key).unwrap_or_default()));
                for (row, opinion) in matrix.rows.iter().zip(opinions) {
                    let start = opinion.len();
                    opinion.resize(start + table.width(), 0.0);
                    row.iter()
                        .for_each(|&(column, value)| add_scaled(&mut opinion[start..], known[column as usize], value));
                }
            }
            View::Vector => posts.iter().zip(opinions).for_each(|(post, opinion)| opinion.extend(&post.vector)),
            View::Heads(heads) => {
                for (post, opinion) in posts.iter().zip(opinions) {
                    opinion.extend(heads.iter().map(|head| dot(head, &post.vector)));
                }
            }
        }
    }

    pub(super) fn fold_into(&self, model: &mut Linear<Table>, trust: &[Scores]) {
        let classes = model.bias.len();
        match self {
            View::Table(_) if trust.iter().flatten().all(|&trust| trust == 0.0) => {}
            View::Table(table) => {
                for (key, values) in table.rows() {
                    let row = model.weights.row(key);
                    trust.iter().zip(values).for_each(|(trust, &value)| add_scaled(row, trust, value));
                }
            }
            View::Vector => {
                model.vector_weights.resize(trust.len(), zeros(classes));
                model.vector_weights.iter_mut().zip(trust).for_each(|(weights, trust)| add_scaled(weights, trust, 1.0));
            }
            View::Heads(heads) => {
                for (head, trust) in heads.iter().zip(trust) {
                    model.vector_weights.resize(head.len(), zeros(classes));
                    model
                        .vector_weights
                        .iter_mut()
                        .zip(head)
                        .for_each(|(weights, &value)| add_scaled(weights, trust, value));
                }
            }
        }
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
