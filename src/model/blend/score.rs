//! Adds up a post's weights.

use std::ops::Range;

use super::features::{self, Block, Sink, Speller, Word, entity_key, spelling};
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
        let mut summer = Summer::<MOST_CLASSES> {
            model,
            speller: Speller::default(),
            memo: Memo::new(slots),
            tokens: Vec::new(),
            new_tokens: Vec::new(),
            spelled: Vec::new(),
            context: Vec::new(),
        };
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
    memo: Memo<Summed<MOST_CLASSES>>,
    /// The summed weights of each token of the current post. This field and those below are scratch space.
    tokens: Vec<[f32; MOST_CLASSES]>,
    new_tokens: Vec<NewToken>,
    spelled: Vec<(Key, f32)>,
    context: Vec<Key>,
}

/// A token that the memo lacks.
struct NewToken {
    place: usize,
    cue: Cue,
    word: Word,
    /// Its features, among those spelled.
    features: Range<usize>,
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
        let scale = features::read(post, self);
        for NewToken { place, cue, word, features } in self.new_tokens.drain(..) {
            let sum = &mut self.tokens[place];
            self.spelled[features].iter().for_each(|&(key, value)| weights.add_into(sum, key, value));
            self.memo.get(cue, || Summed(word, *sum));
        }
        self.spelled.clear();
        let mut sum = [0.0; MOST_CLASSES];
        self.tokens.drain(..).for_each(|token| add_scaled(&mut sum, &token, 1.0));
        self.context.drain(..).for_each(|key| weights.add_into(&mut sum, key, 1.0));
        let mut scores = bias.clone();
        add_scaled(&mut scores, &sum, scale);
        if let Some(entity) = entity_key(post) {
            weights.add_into(&mut scores, entity, 1.0);
        }
        vector_weights.iter().zip(&post.vector).for_each(|(weights, &value)| add_scaled(&mut scores, weights, value));
        scores
    }
}

/// Keys are asked for as they come and added up later, so that their waits for memory overlap. Doing so for a post's
/// new tokens all together saves about 6% of `classify`.
impl<const MOST_CLASSES: usize> Sink for Summer<'_, MOST_CLASSES> {
    type Note = Cue;

    #[inline]
    fn prefetch(&mut self, token: &Token) -> Cue {
        let cue = Cue::of(spelling(token));
        self.memo.prefetch(cue);
        cue
    }

    #[inline]
    fn token(&mut self, token: Token, cue: Cue) -> Word {
        if let Some(Summed(word, sum)) = self.memo.known(cue) {
            self.tokens.push(*sum);
            return *word;
        }
        let start = self.spelled.len();
        let word = self.speller.spell(token, |key, value| {
            push_if(self.model.weights.prefetch(key), &mut self.spelled, (key, value));
        });
        self.new_tokens.push(NewToken { place: self.tokens.len(), cue, word, features: start..self.spelled.len() });
        self.tokens.push([0.0; MOST_CLASSES]);
        word
    }

    #[inline]
    fn context(&mut self, key: Key) {
        push_if(self.model.weights.prefetch(key), &mut self.context, key);
    }
}

/// With no branch, because the processor cannot foresee which keys a model has.
#[inline(always)]
fn push_if<T>(is_wanted: bool, list: &mut Vec<T>, item: T) {
    let length = list.len() + usize::from(is_wanted);
    list.push(item);
    list.truncate(length);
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
            term.is_negated |= Block::of(key) == Block::Negated;
        }
    }
}
