//! A part-of-speech tagger for English tweets: an averaged perceptron, read left to right.
//!
//! The tags are those of Gimpel et al. (2011). Every feature belongs to one word, or to the tags
//! before, so what a word says of itself and of its neighbours is summed once.

use std::sync::LazyLock;

use super::clusters::{Clusters, LONGEST_RUN, prefix};
use super::memo::{Cue, Cued, Memo};
use super::{normalise, stable_hash, tokens};
use crate::numbers::add_scaled;
use crate::table::{Key, Packed, Table};

const TAGS: &[u8; 25] = b"NOS^ZLMVAR!DP&TXY#@~UE$,G";
const PASSES: usize = 12;

type Votes = [f32; TAGS.len()];
pub type Sentence<'a> = Vec<(&'a str, u8)>;

/// Which word's tag a feature votes on: that of its own word, the next word or the word before.
const ITSELF: usize = 0;
const NEXT_WORD: usize = 1;
const WORD_BEFORE: usize = 2;

pub fn is_noun_or_adjective(tag: u8) -> bool {
    b"N^SZA".contains(&tag)
}

struct Weights {
    of_features: Table,
    /// By the places of the last two tags. The place after the last tag's stands for none.
    of_history: Vec<Vec<Votes>>,
}

static WEIGHTS: LazyLock<Weights> = LazyLock::new(|| {
    let packed: Packed = postcard::from_bytes(include_bytes!("../../assets/tagger.bin")).expect("written by `train`");
    let (of_features, tags) = (packed.unpack(), || TAGS.iter().chain(b" "));
    let after = |history: [u8; 2]| {
        let mut votes = Votes::default();
        history_features(&history).into_iter().for_each(|key| vote(&of_features, &mut votes, key));
        votes
    };
    let of_history = tags().map(|&first| tags().map(|&second| after([first, second])).collect()).collect();
    Weights { of_features, of_history }
});

pub struct Tagger {
    weights: &'static Weights,
    memo: Memo<[Votes; 3]>,
    votes: Vec<Votes>,
}

impl Default for Tagger {
    fn default() -> Self {
        Tagger { weights: &WEIGHTS, memo: Memo::new(1 << 16), votes: Vec::new() }
    }
}

impl Tagger {
    pub fn tag(&mut self, tokens: &[Cued], tags: &mut Vec<u8>) {
        self.memo.prefetch_all(tokens);
        self.tag_words(tokens.iter().map(|&(token, cue)| (token.text, cue)), tags);
    }

    fn tag_words<'w>(&mut self, words: impl Iterator<Item = (&'w str, Cue)>, tags: &mut Vec<u8>) {
        self.votes.clear();
        self.votes.extend([Votes::default(); 2]);
        for (word, cue) in words {
            let said = self.memo.get(cue, || {
                let mut said = [Votes::default(); 3];
                word_features(word, |about, key| vote(&self.weights.of_features, &mut said[about], key));
                said
            });
            if let [.., before, itself] = &mut self.votes[..] {
                add_scaled(before, &said[WORD_BEFORE], 1.0);
                add_scaled(itself, &said[ITSELF], 1.0);
            }
            self.votes.push(said[NEXT_WORD]);
        }
        tags.clear();
        let (last, mut history) = (self.votes.len() - 1, [TAGS.len(); 2]);
        for votes in &mut self.votes[1..last] {
            add_scaled(votes, &self.weights.of_history[history[0]][history[1]], 1.0);
            history = [history[1], winner(votes)];
            tags.push(TAGS[history[1]]);
        }
    }

    /// The share of words that get their right tag.
    pub fn accuracy(&mut self, sentences: &[Sentence]) -> f64 {
        let (mut right, mut tags) = (0, Vec::new());
        for sentence in sentences {
            self.tag_words(sentence.iter().map(|word| (word.0, Cue::of(word.0))), &mut tags);
            right += sentence.iter().zip(&tags).filter(|(word, tag)| word.1 == **tag).count();
        }
        right as f64 / sentences.iter().map(Vec::len).sum::<usize>() as f64
    }
}

#[inline]
fn vote(weights: &Table, votes: &mut Votes, key: Key) {
    if let Some(row) = weights.get(key).and_then(<[f32]>::first_chunk::<{ TAGS.len() }>) {
        add_scaled(votes, row, 1.0);
    }
}

/// The first of the best, found without a branch.
fn winner(votes: &Votes) -> usize {
    let most = votes.iter().fold(f32::MIN, |most, &vote| if vote > most { vote } else { most });
    (0..TAGS.len()).map(|tag| u32::from(votes[tag] == most) << tag).sum::<u32>().trailing_zeros() as usize
}

fn history_features(tags: &[u8]) -> [Key; 2] {
    let back = |steps| Key::from(tags.len().checked_sub(steps).map_or(b' ', |at| tags[at]));
    [back(1), back(2) << 8 | back(1)]
}

fn word_features(written: &str, mut feature: impl FnMut(usize, Key)) {
    let mut emit = |about: usize, kind: u8, value: &[u8]| {
        feature(about, xxhash_rust::xxh3::xxh3_64_with_seed(value, stable_hash([about as u8, kind])) as Key);
    };
    let kind = tokens(written).next().map_or(0, |token| token.kind as u8 + 1);
    let mut word = String::new();
    normalise(written, LONGEST_RUN, &mut word);
    let mut shape = Vec::from_iter(written.bytes().map(|byte| match byte {
        b'a'..=b'z' | 0x80.. => b'x',
        b'A'..=b'Z' => b'X',
        b'0'..=b'9' => b'0',
        other => other,
    }));
    shape.dedup();
    // Handles and links are told by their kind, and leave nothing of themselves in the weights.
    if [super::Kind::Mention, super::Kind::Link].iter().any(|&private| private as u8 + 1 == kind) {
        word.clear();
        shape.clear();
    }
    let (letters, path) = (word.as_bytes(), Clusters::built_in().path(word.trim_start_matches('#')));
    for about in [ITSELF, NEXT_WORD, WORD_BEFORE] {
        emit(about, b'k', &[kind]);
        emit(about, b'w', letters);
        emit(about, b's', &shape);
        for &bits in if about == ITSELF { &[2, 4, 6, 8, 10, 12, 63][..] } else { &[4, 8, 63] } {
            emit(about, bits as u8, &path.map_or(0, |path| prefix(path, bits)).to_le_bytes());
        }
    }
    for length in 1..letters.len().min(5) {
        emit(ITSELF, b'<', &letters[..length.min(3)]);
        emit(ITSELF, b'>', &letters[letters.len() - length..]);
    }
}

/// Sentences from lines of a word, a tab and a tag, with an empty line after each sentence.
pub fn read_conll(text: &str) -> Vec<Sentence<'_>> {
    let word = |line| str::split_once(line, '\t').and_then(|(word, tag)| Some((word, tag.bytes().next()?)));
    text.split("\n\n").map(|sentence| Vec::from_iter(sentence.lines().filter_map(word))).collect()
}

/// Returns `assets/tagger.bin`.
pub fn train(mut sentences: Vec<Sentence>) -> anyhow::Result<Vec<u8>> {
    let (mut weights, mut averaged) = (Table::new(TAGS.len()), Table::new(TAGS.len()));
    let steps = (PASSES * sentences.iter().map(Vec::len).sum::<usize>()) as f32;
    let (mut random, mut step) = (fastrand::Rng::with_seed(0), 0.0);
    for _ in 0..PASSES {
        random.shuffle(&mut sentences);
        for sentence in &sentences {
            let mut features = vec![Vec::new(); sentence.len() + 2];
            for (at, (word, _)) in sentence.iter().enumerate() {
                word_features(word, |about, key| features[at + [1, 2, 0][about]].push(key));
            }
            let mut tags = Vec::new();
            for (keys, (_, tag)) in features[1..].iter_mut().zip(sentence) {
                keys.extend(history_features(&tags));
                let (mut votes, right) = (Votes::default(), TAGS.iter().position(|known| known == tag).unwrap_or(0));
                keys.iter().for_each(|&key| vote(&weights, &mut votes, key));
                tags.push(TAGS[winner(&votes)]);
                // The right tag must win by a margin, which generalises better than winning at all.
                votes[right] -= keys.len() as f32;
                let guess = winner(&votes);
                for &key in keys.iter().filter(|_| guess != right) {
                    for (table, change) in [(&mut weights, 1.0), (&mut averaged, 1.0 - step / steps)] {
                        table.row(key)[right] += change;
                        table.row(key)[guess] -= change;
                    }
                }
                step += 1.0;
            }
        }
    }
    let matters = |row: &(Key, &[f32])| row.1.iter().any(|weight| weight.abs() > 1.0);
    Ok(postcard::to_vec(&Packed::new(TAGS.len(), averaged.rows().filter(matters)))?)
}
