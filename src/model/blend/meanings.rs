//! A few numbers for each word's meaning, so that a label on one word teaches about its kin.
//!
//! They are the main directions of the tuned encoder's vectors for single words: much of what it
//! knows, at the price of a look-up.

use std::sync::LazyLock;

use anyhow::Result;
use foldhash::HashMap;

use super::features::Speller;
use crate::encoder::Encoder;
use crate::numbers::{add_scaled, dot};
use crate::parallel::cores;
use crate::table::{Packed, Table};
use crate::text::{Kind, normalise, tokens};

/// How many numbers a word gets. Larger tables saved no reviews.
const DIRECTIONS: usize = 40;
/// A rarer word is left out, which keeps the table under 2 MB.
const FEWEST_USES: f32 = 3.0;
/// A word with this share of all uses counts half: the commonest say least (Arora et al., 2017).
const COMMON: f32 = 0.002;

pub(super) fn table() -> &'static Table {
    static TABLE: LazyLock<Table> = LazyLock::new(|| {
        postcard::from_bytes::<Packed>(include_bytes!("../../../assets/meanings.bin"))
            .expect("written by `build`")
            .unpack()
    });
    &TABLE
}

/// Returns `assets/meanings.bin`, for the words that `texts` use and those that the encoder knows whole.
pub fn build<'a>(texts: impl Iterator<Item = &'a str>, encoder: &Encoder) -> Result<Vec<u8>> {
    let (mut uses, mut word) = (HashMap::<String, f32>::default(), String::new());
    for token in texts.flat_map(tokens).filter(|token| matches!(token.kind, Kind::Word | Kind::Hashtag)) {
        normalise(token.text.trim_start_matches('#'), 2, &mut word);
        *uses.entry(word.clone()).or_default() += 1.0;
    }
    let all_uses: f32 = uses.values().map(|&uses| f64::from(uses)).sum::<f64>() as f32;
    encoder.whole_words().for_each(|word| *uses.entry(word).or_default() += FEWEST_USES);
    let mut words = Vec::from_iter(
        uses.iter().filter(|(word, uses)| **uses >= FEWEST_USES && word.is_ascii()).map(|(word, _)| word.clone()),
    );
    words.sort();

    let mut vectors = Vec::new();
    encoder.encode(&words, cores(), |batch| {
        vectors.extend(batch);
        Ok(())
    })?;
    // The directions should suit words as they are met, not the long tail of the dictionary.
    let importance = Vec::from_iter(words.iter().map(|word| uses[word].sqrt()));
    centre(&mut vectors, &importance);
    let directions = main_directions(&vectors, &importance);

    let mut table = Table::new(DIRECTIONS);
    let mut speller = Speller::default();
    for (word, vector) in words.iter().zip(&vectors) {
        let Some(token) = tokens(word).next().filter(|token| token.kind == Kind::Word) else { continue };
        let weight = COMMON / (COMMON + uses[word] / all_uses);
        let row = table.row(speller.spell(token, |_, _| ()).key);
        row.iter_mut().zip(&directions).for_each(|(value, direction)| *value = weight * dot(vector, direction));
    }
    Ok(postcard::to_vec(&Packed::new(DIRECTIONS, table.rows()))?)
}

fn centre(vectors: &mut [Vec<f32>], importance: &[f32]) {
    let (mut mean, total) = (vec![0.0; vectors[0].len()], importance.iter().sum::<f32>());
    vectors.iter().zip(importance).for_each(|(vector, importance)| add_scaled(&mut mean, vector, importance / total));
    vectors.iter_mut().for_each(|vector| add_scaled(vector, &mean, -1.0));
}

/// The leading eigenvectors of the covariance, by power iteration.
fn main_directions(vectors: &[Vec<f32>], importance: &[f32]) -> Vec<Vec<f32>> {
    let width = vectors[0].len();
    let mut covariance = vec![vec![0.0; width]; width];
    for (vector, importance) in vectors.iter().zip(importance) {
        covariance.iter_mut().zip(vector).for_each(|(row, value)| add_scaled(row, vector, value * importance));
    }
    let mut directions = Vec::<Vec<f32>>::new();
    let mut random = fastrand::Rng::with_seed(0);
    for _ in 0..DIRECTIONS {
        let mut direction = Vec::from_iter((0..width).map(|_| random.f32() - 0.5));
        for _ in 0..100 {
            direction = covariance.iter().map(|row| dot(row, &direction)).collect();
            for earlier in &directions {
                let overlap = dot(&direction, earlier);
                add_scaled(&mut direction, earlier, -overlap);
            }
            let length = dot(&direction, &direction).sqrt();
            direction.iter_mut().for_each(|value| *value /= length);
        }
        directions.push(direction);
    }
    directions
}
