//! What is known before a project has labels: the starter's parts and the lexicon.
//!
//! Each expert gives every feature a few numbers. Their sums over a post are inputs to the
//! project's model, which learns how far to trust each.

use std::sync::LazyLock;

use super::features::Speller;
use super::starter::{self, Part};
use crate::model::{Training, knob, zeros};
use crate::post::Scores;
use crate::table::Table;
use crate::text::lexicon::Lexicon;
use crate::text::tokens;

pub struct Expert<'a> {
    pub table: &'a Table,
    /// For each of the table's numbers, what it adds to each class until labels say otherwise.
    pub trust: Vec<Scores>,
    /// How far labels may move that.
    pub doubt: f32,
}

pub struct Experts<'a> {
    pub each: Vec<Expert<'a>>,
    pub bias: Scores,
    pub correlations: Option<&'a Table>,
}

impl Experts<'_> {
    pub fn for_training(training: &Training, with_starter: bool) -> Self {
        let classes = training.labels.classes();
        let lexicon = Expert { table: &LEXICON, trust: vec![zeros(classes); LEXICON.width()], doubt: knob("LEX", 0.5) };
        let mut experts = Experts { each: vec![lexicon], bias: zeros(classes), correlations: None };
        if with_starter {
            let parts = starter::parts().iter().filter(|part| !part.would_mislead(training));
            parts.enumerate().for_each(|(at, part)| experts.add(at, part, training.labels.is_polarity()));
        }
        experts
    }

    fn add(&mut self, at: usize, part: &'static Part, same_labels: bool) {
        let mut trust = vec![zeros(self.bias.len()); part.weights.width()];
        if same_labels {
            let share = if at == 0 { knob("T0", 0.7) } else { knob("T1", 0.3) };
            let share = if part.name == "reputation" { knob("T1", 0.3) } else { share };
            for (class, trust) in trust.iter_mut().enumerate() {
                trust[class] = share;
                self.bias[class] += share * part.bias[class];
            }
            self.correlations.get_or_insert(&part.correlations);
        }
        self.each.push(Expert { table: &part.weights, trust, doubt: knob("DOUBT", 0.15) });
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
