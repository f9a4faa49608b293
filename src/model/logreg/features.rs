//! Steps 1 to 5 and 8 of the paper: what `logreg` sees in a post.

use rust_stemmers::{Algorithm, Stemmer};
use serde::{Deserialize, Serialize};

use crate::model::Steps;
use crate::post::Post;
use crate::table::Key;
use crate::text::clusters::{Clusters, LONGEST_RUN};
use crate::text::lexicon::Lexicon;
use crate::text::memo::{Cued, Memo, cued};
use crate::text::{Kind, Token, is_negation, normalise, stable_hash, stop_words};

#[derive(Serialize, Deserialize)]
pub struct Resources {
    pub clusters: Clusters,
    pub lexicon: Lexicon,
}

/// A key's three low bits tell its kind.
#[derive(Clone, Copy, PartialEq)]
pub enum Feature {
    Word,
    NegatedWord,
    Cluster,
    Count,
    Entity,
    EntityWord,
}

impl Feature {
    pub fn of(key: Key) -> Feature {
        [Feature::Word, Feature::NegatedWord, Feature::Cluster, Feature::Count, Feature::Entity, Feature::EntityWord]
            [key as usize & 7]
    }

    fn key(self, name: u64) -> Key {
        (name as Key) << 3 | self as Key
    }
}

/// Merges the cells that have the same key. Count features are summed, and so are words from `Steps::Delta` on. Cluster
/// and entity features count once.
pub fn sum_repeats(cells: &mut Vec<(Key, f32)>, steps: Steps) {
    cells.sort_unstable_by_key(|cell| cell.0);
    cells.dedup_by(|repeat, first| {
        let adds_up = match Feature::of(first.0) {
            Feature::Count => true,
            Feature::Cluster | Feature::Entity | Feature::EntityWord => false,
            Feature::Word | Feature::NegatedWord => steps >= Steps::Delta,
        };
        if repeat.0 == first.0 && adds_up {
            first.1 += repeat.1;
        }
        repeat.0 == first.0
    });
}

/// Adds a feature for the post's entity, and one for each pair of that entity and a word.
pub fn add_entity(post: &Post, cells: &mut Vec<(Key, f32)>) {
    if !post.entity.is_empty() {
        let entity = stable_hash(&*post.entity);
        for at in 0..cells.len() {
            if matches!(Feature::of(cells[at].0), Feature::Word | Feature::NegatedWord) {
                cells.push((Feature::EntityWord.key(entity ^ u64::from(cells[at].0 >> 3)), 1.0));
            }
        }
        cells.push((Feature::Entity.key(entity), 1.0));
    }
}

#[derive(Clone, Copy)]
enum Count {
    PositiveWords,
    NegativeWords,
    LexiconScore,
    HeavyPunctuation,
    UpperCaseWords,
    PositiveEmoticons,
    NegativeEmoticons,
    EmphasisedWords,
}

/// A negation flips the lexicon's score of this many words after it.
const FLIP_REACH: usize = 2;

#[derive(Clone, Default)]
struct Analysis {
    /// The stem's hash; none for a stop word or punctuation.
    stem: Option<u32>,
    cluster: Option<Key>,
    score: f32,
    negates: bool,
    counts: arrayvec::ArrayVec<Count, 2>,
}

pub struct Reader<'a> {
    stemmer: Option<Stemmer>,
    is_stop_word: fn(&str) -> bool,
    /// Clusters and the lexicon are for English only.
    resources: Option<&'a Resources>,
    memo: Memo<Analysis>,
}

impl<'a> Reader<'a> {
    pub fn new(language: &str, resources: &'a Resources) -> Self {
        Reader {
            stemmer: algorithm(language).map(Stemmer::create),
            is_stop_word: match language {
                "en" => stop_words::is_english,
                "es" => stop_words::is_spanish,
                _ => |_| false,
            },
            resources: (language == "en").then_some(resources),
            memo: Memo::new(1 << 18),
        }
    }

    /// Gives `feature` each occurrence of a feature, with its value and the token that it came from.
    /// `text` is the post's text, cut into tokens.
    pub fn read<'p>(&mut self, post: &'p Post, text: &[Cued<'p>], mut feature: impl FnMut(Key, f32, Token<'p>)) {
        let Reader { stemmer, is_stop_word, resources, memo } = self;
        for tokens in [text, &cued(&post.title)] {
            let mut since_negation = None;
            memo.prefetch_all(tokens);
            for &(token, cue) in tokens {
                let written = match token.kind {
                    Kind::Mention => "<USER>",
                    Kind::Link => "<URL>",
                    _ => token.text,
                };
                let word = memo.get(cue, || analyse(written, token.kind, stemmer.as_ref(), *is_stop_word, *resources));
                since_negation = since_negation.filter(|_| !token.ends_clause()).map(|words: usize| words + 1);
                if let Some(stem) = word.stem {
                    let kind = if since_negation.is_some() { Feature::NegatedWord } else { Feature::Word };
                    feature(kind.key(stem.into()), 1.0, token);
                }
                if let Some(cluster) = word.cluster {
                    feature(cluster, 1.0, token);
                }
                let mut count = |count: Count, value| feature(Feature::Count.key(count as u64), value, token);
                if word.score != 0.0 {
                    let score =
                        if since_negation.is_some_and(|words| words <= FLIP_REACH) { -word.score } else { word.score };
                    count(if score > 0.0 { Count::PositiveWords } else { Count::NegativeWords }, 1.0);
                    count(Count::LexiconScore, score);
                }
                word.counts.iter().for_each(|&kind| count(kind, 1.0));
                if word.negates {
                    since_negation = Some(0);
                }
            }
        }
    }
}

fn analyse(
    written: &str,
    kind: Kind,
    stemmer: Option<&Stemmer>,
    is_stop_word: fn(&str) -> bool,
    resources: Option<&Resources>,
) -> Analysis {
    let mut word = String::new();
    normalise(written, LONGEST_RUN, &mut word);
    let is_word = matches!(kind, Kind::Word | Kind::Hashtag);
    let bare = if kind == Kind::Hashtag { &word[1..] } else { &word };
    let stem = || stemmer.filter(|_| is_word).map_or(bare.into(), |stemmer| stemmer.stem(bare));
    let is_emphasised = || bare.char_indices().any(|(at, letter)| bare[at..].chars().take(3).eq([letter; 3]));
    let counts = [
        (Count::HeavyPunctuation, kind == Kind::Punctuation && written.starts_with(['!', '?'])),
        (Count::UpperCaseWords, kind == Kind::Word && written.len() > 1 && written.chars().all(char::is_uppercase)),
        (Count::EmphasisedWords, is_word && is_emphasised()),
        (Count::PositiveEmoticons, kind == Kind::Emoticon && is_happy(written)),
        (Count::NegativeEmoticons, kind == Kind::Emoticon && !is_happy(written) && !written.ends_with(['o', 'O'])),
    ];
    Analysis {
        stem: (!is_stop_word(&word)).then(|| stable_hash(&*stem()) as u32),
        cluster: resources
            .and_then(|known| known.clusters.path(&word))
            .map(|path| Feature::Cluster.key(stable_hash(path.to_le_bytes()))),
        score: resources.filter(|_| is_word).and_then(|known| known.lexicon.score(bare)).unwrap_or(0.0),
        negates: is_negation(&word),
        counts: counts.into_iter().filter(|count| count.1).map(|count| count.0).collect(),
    }
}

fn is_happy(emoticon: &str) -> bool {
    emoticon.starts_with(['(', '^']) || emoticon != "</3" && emoticon.ends_with([')', ']', 'D', 'P', 'p', '*', '3'])
}

#[rustfmt::skip]
fn algorithm(language: &str) -> Option<Algorithm> {
    use Algorithm::*;
    Some(match language {
        "en" => English, "es" => Spanish, "ar" => Arabic, "de" => German, "fr" => French, "it" => Italian,
        "nl" => Dutch, "pt" => Portuguese, "ru" => Russian, "sv" => Swedish, "tr" => Turkish,
        _ => return None,
    })
}
