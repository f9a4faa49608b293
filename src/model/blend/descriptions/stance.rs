//! For stance labels: a post that names its entity usually takes a stance, so its catch-all score is lowered.

use foldhash::{HashMap, HashSet};

use super::sample::Sample;
use super::words::is_telling;
use crate::label::Labels;
use crate::model::blend::features::{Speller, entity_key};
use crate::model::blend::linear::Linear;
use crate::table::Table;
use crate::text::{Kind, tokens};

/// A name or description with one of these words is about the post's entity.
const STANCE_WORDS: [&str; 8] = ["entity", "target", "stance", "favor", "favour", "against", "oppose", "anti"];
/// A word names the entity if it holds the first so many letters of a word of the entity's name.
const STEM_LENGTH: usize = 5;
/// Subtracted from the catch-all's score for each word that names the entity, before length normalisation.
const NAMING_WEIGHT: f32 = 12.0;

pub fn is_asked_by(labels: &Labels) -> bool {
    let texts = (0..labels.classes()).flat_map(|class| [&labels.names()[class], labels.description(class)]);
    let is_stance_word = |word: &str| STANCE_WORDS.iter().any(|other| word.eq_ignore_ascii_case(other));
    texts.flat_map(tokens).any(|token| is_stance_word(token.text))
}

pub fn discourage_where_entity_is_named(model: &mut Linear<Table>, class: usize, sample: &Sample) {
    let mut speller = Speller::default();
    let mut stems = HashMap::default();
    let mut seen = HashSet::default();
    for post in sample.posts() {
        let Some(entity) = entity_key(post) else { continue };
        let stems = stems.entry(entity).or_insert_with(|| stems_of(&post.entity));
        let words = tokens(&post.entity).chain(tokens(&post.text));
        for token in words.filter(|token| matches!(token.kind, Kind::Word | Kind::Hashtag)) {
            if seen.insert((entity, token.text)) && holds_any(&token.text.to_lowercase(), stems) {
                model.weights.row(speller.spell(token, |_, _| ()).said_of(entity))[class] = -NAMING_WEIGHT;
            }
        }
    }
}

fn stems_of(name: &str) -> Vec<String> {
    let words = tokens(name).filter(|token| token.kind == Kind::Word && is_telling(token.text));
    words.map(|token| token.text.to_lowercase().chars().take(STEM_LENGTH).collect()).collect()
}

/// A short stem would be found inside other words by chance, so it must be the whole word.
fn holds_any(word: &str, stems: &[String]) -> bool {
    let word = word.trim_start_matches('#');
    stems.iter().any(|stem| if stem.chars().count() < STEM_LENGTH { word == stem } else { word.contains(stem) })
}
