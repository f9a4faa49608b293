//! Adds up a post's weights.

use super::features::{self, Sink, Speller, Word, entity_key, spelling};
use super::linear::Linear;
use crate::label::MOST_LABELS;
use crate::model::{Scorer, Term, zeros};
use crate::numbers::add_scaled;
use crate::post::{Post, Scores};
use crate::table::{Key, Table};
use crate::text::Token;
use crate::text::memo::{Cue, Memo};

/// A function that gives a post's scores before softmax, for one thread.
pub fn summer(model: &Linear) -> Scorer<'_> {
    fn of<const MOST_CLASSES: usize>(model: &Linear) -> Scorer<'_> {
        // Wider slots are fewer, so that the memo stays near 30 MB at most.
        let slots = if MOST_CLASSES <= 12 { 1 << 19 } else { 1 << 17 };
        let (speller, tokens, sum) = (Speller::default(), Memo::new(slots), [0.0; MOST_CLASSES]);
        let mut summer = Summer { model, speller, tokens, spelled: Vec::new(), context: Vec::new(), sum };
        Box::new(move |post| summer.sum(post))
    }
    match model.bias.len() {
        ..=3 => of::<3>(model),
        4..=12 => of::<12>(model),
        _ => of::<MOST_LABELS>(model),
    }
}

/// Remembers the summed weights of recent tokens, so that most cost one look-up.
struct Summer<'a, const MOST_CLASSES: usize> {
    model: &'a Linear,
    speller: Speller,
    tokens: Memo<Summed<MOST_CLASSES>>,
    spelled: Vec<(Key, f32)>,
    context: Vec<Key>,
    sum: [f32; MOST_CLASSES],
}

#[derive(Clone)]
struct Summed<const MOST_CLASSES: usize>(Word, [f32; MOST_CLASSES]);

impl<const MOST_CLASSES: usize> Default for Summed<MOST_CLASSES> {
    fn default() -> Self {
        Summed(Word::default(), [0.0; MOST_CLASSES])
    }
}

impl<const MOST_CLASSES: usize> Summer<'_, MOST_CLASSES> {
    fn sum(&mut self, post: &Post) -> Scores {
        let Linear { weights, vector_weights, bias } = self.model;
        self.sum.fill(0.0);
        let scale = features::read(post, self);
        let mut sum = self.sum;
        self.context.drain(..).for_each(|key| weights.add_into(&mut sum, key, 1.0));
        let mut scores = bias.clone();
        add_scaled(&mut scores, &sum, scale);
        entity_key(post).inspect(|&entity| weights.add_into(&mut scores, entity, 1.0));
        vector_weights.iter().zip(&post.vector).for_each(|(weights, &value)| add_scaled(&mut scores, weights, value));
        scores
    }
}

/// Keys are asked for as they come and added up later, so that their waits for memory overlap.
impl<const MOST_CLASSES: usize> Sink for Summer<'_, MOST_CLASSES> {
    type Note = Cue;

    #[inline]
    fn expect(&mut self, token: &Token) -> Cue {
        let cue = Cue::of(spelling(token));
        self.tokens.expect(cue);
        cue
    }

    #[inline]
    fn token(&mut self, token: Token, cue: Cue) -> Word {
        let weights = &self.model.weights;
        let Summed(word, sum) = self.tokens.get(cue, || {
            let word = self.speller.spell(token, |key, value| {
                weights.expect(key);
                self.spelled.push((key, value));
            });
            let mut sum = [0.0; MOST_CLASSES];
            self.spelled.drain(..).for_each(|(key, value)| weights.add_into(&mut sum, key, value));
            Summed(word, sum)
        });
        add_scaled(&mut self.sum, sum, 1.0);
        *word
    }

    #[inline]
    fn context(&mut self, key: Key) {
        self.model.weights.expect(key);
        self.context.push(key);
    }
}

pub fn explain(model: &Linear, correlations: &Table, post: &Post) -> Vec<Term> {
    let mut explainer = Explainer { model, correlations, post, speller: Speller::default(), terms: Vec::new() };
    let scale = features::read(post, &mut explainer);
    for term in &mut explainer.terms {
        let mean = term.pull.iter().sum::<f32>() / term.pull.len() as f32;
        term.pull.iter_mut().for_each(|pull| *pull = (*pull - mean) * scale);
    }
    explainer.terms
}

/// Gives each token its own weights and those of its context.
struct Explainer<'a> {
    model: &'a Linear,
    correlations: &'a Table,
    post: &'a Post<'a>,
    speller: Speller,
    terms: Vec<Term>,
}

impl Sink for Explainer<'_> {
    type Note = ();

    fn token(&mut self, token: Token, (): ()) -> Word {
        let (weights, correlations) = (&self.model.weights, self.correlations);
        let mut pull = zeros(self.model.bias.len());
        let word = self.speller.spell(token, |key, value| weights.add_into(&mut pull, key, value));
        self.terms.push(Term::new(self.post, token, pull, correlations.scores(word.key)));
        word
    }

    fn context(&mut self, key: Key) {
        if let Some(term) = self.terms.last_mut() {
            self.model.weights.add_into(&mut term.pull, key, 1.0);
        }
    }
}
