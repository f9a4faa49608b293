//! What `blend` sees in a post. Training, scoring and explaining all read through here.

use arrayvec::ArrayVec;

use crate::post::Post;
use crate::table::Key;
use crate::text::duplicate::without_retweet_prefix;
use crate::text::{Kind, Token, camel_case_words, is_negation, normalise, stable_hash, tokens};

/// The kinds of feature. A key carries its block in its top bits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Block {
    Word,
    /// Three to five characters inside a word.
    Piece,
    Pair,
    /// A word shortly after a negation.
    Negated,
    Entity,
    EntityWord,
}

/// What stands for every link.
pub const LINK: &str = "http://";
const BLOCK_SHIFT: u32 = 29;
/// How many words after a negation count as negated, unless the clause ends first.
const NEGATION_REACH: u8 = 4;
const PIECE_LENGTHS: [usize; 3] = [3, 4, 5];
/// In bytes. A longer word is not cut into pieces.
const LONGEST_SPELLED_WORD: usize = 30;

impl Block {
    pub fn of(key: Key) -> Block {
        use Block::*;
        [Word, Piece, Pair, Negated, Entity, EntityWord][(key >> BLOCK_SHIFT) as usize]
    }

    #[inline]
    fn key(self, hash: u64) -> Key {
        (self as Key) << BLOCK_SHIFT | (hash >> (64 - BLOCK_SHIFT)) as Key
    }

    #[inline]
    fn joined(self, first: Key, second: Key) -> Key {
        let both = (u64::from(first) << 32 | u64::from(second)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        self.key((both ^ both >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93))
    }
}

/// What the words around a token need to know of it.
#[derive(Clone, Copy, Default)]
pub struct Word {
    pub key: Key,
    negates: bool,
    ends_clause: bool,
}

impl Word {
    #[inline]
    pub fn negated(self) -> Key {
        Block::Negated.joined(self.key, 0)
    }

    #[inline]
    pub fn said_of(self, entity: Key) -> Key {
        Block::EntityWord.joined(entity, self.key)
    }
}

pub trait Sink {
    /// What `prefetch` works out for a token, and `token` is later given.
    type Note: Default;

    /// Called for a token ahead of `token`, so that the sink can prefetch what it will need.
    fn prefetch(&mut self, _token: &Token) -> Self::Note {
        Self::Note::default()
    }

    /// Takes the features that [`Speller::spell`] gives for a token. They depend on the token's
    /// [`spelling`] alone, so a sink can work them out once.
    fn token(&mut self, token: Token, note: Self::Note) -> Word;

    /// Takes a feature that depends on the last token's surroundings.
    fn context(&mut self, key: Key);
}

/// Feeds a post's features to `sink`, and returns the factor that evens out long and short posts.
#[inline]
pub fn read(post: &Post, sink: &mut impl Sink) -> f32 {
    let entity = entity_key(post);
    let (mut length, mut batch) = (0, ArrayVec::<_, 32>::new());
    for text in [without_retweet_prefix(&post.text), &post.title] {
        let mut tokens = tokens(text);
        let mut previous = 0;
        let mut negated_for = 0;
        loop {
            for token in tokens.by_ref().take(batch.capacity()) {
                batch.push((token, sink.prefetch(&token)));
            }
            if batch.is_empty() {
                break;
            }
            length += batch.len();
            for (token, note) in batch.drain(..) {
                let word = sink.token(token, note);
                sink.context(Block::Pair.joined(previous, word.key));
                if let Some(entity) = entity {
                    sink.context(word.said_of(entity));
                }
                if word.negates || word.ends_clause {
                    negated_for = if word.negates { NEGATION_REACH } else { 0 };
                } else if negated_for > 0 {
                    negated_for -= 1;
                    sink.context(word.negated());
                }
                previous = word.key;
            }
        }
    }
    (length as f32 + 4.0).sqrt().recip()
}

/// The one feature that is not scaled by the post's length.
#[inline]
pub fn entity_key(post: &Post) -> Option<Key> {
    (!post.entity.is_empty()).then(|| Block::Entity.key(stable_hash(&*post.entity)))
}

/// The part of a token that its features depend on.
#[inline]
pub fn spelling<'a>(token: &Token<'a>) -> &'a str {
    if token.kind == Kind::Link { LINK } else { token.text }
}

#[derive(Default)]
pub struct Speller {
    word: String,
    part: String,
    edges: Vec<usize>,
}

impl Speller {
    pub fn spell(&mut self, token: Token, mut feature: impl FnMut(Key, f32)) -> Word {
        let word_key = |word: &str| Block::Word.key(stable_hash(word));
        normalise(spelling(&token), 2, &mut self.word);
        let name = match token.kind {
            Kind::Mention | Kind::Cashtag | Kind::Number => {
                feature(word_key(&self.word), 1.0);
                if token.kind == Kind::Number { "0" } else { &self.word[..1] }
            }
            Kind::Hashtag => &self.word[1..],
            _ => &self.word,
        };
        let word = Word { key: word_key(name), negates: is_negation(name), ends_clause: token.ends_clause() };
        feature(word.key, 1.0);
        if token.kind == Kind::Hashtag {
            self.word.remove(0);
            feature(word_key("#"), 1.0);
            for part in camel_case_words(&token.text[1..]).filter(|part| part.len() < token.text.len() - 1) {
                normalise(part, 2, &mut self.part);
                feature(word_key(&self.part), 1.0);
            }
        }
        // A code, such as a flight's or an order's, has no telling parts.
        let is_code = self.word.bytes().filter(u8::is_ascii_digit).count() > 2;
        if matches!(token.kind, Kind::Word | Kind::Hashtag)
            && !is_code
            && (3..=LONGEST_SPELLED_WORD).contains(&self.word.len())
        {
            self.pieces(feature);
        }
        word
    }

    fn pieces(&mut self, mut feature: impl FnMut(Key, f32)) {
        self.word.insert(0, ' ');
        self.word.push(' ');
        self.edges.clear();
        self.edges.extend(self.word.char_indices().map(|(at, _)| at).chain([self.word.len()]));
        let letters = self.edges.len() - 1;
        let value = (PIECE_LENGTHS.map(|length| (letters + 1).saturating_sub(length)).iter().sum::<usize>() as f32)
            .sqrt()
            .recip();
        for length in PIECE_LENGTHS {
            for (&start, &end) in self.edges.iter().zip(self.edges.get(length..).unwrap_or_default()) {
                feature(Block::Piece.key(stable_hash(&self.word.as_bytes()[start..end])), value);
            }
        }
    }
}
