//! The terms of a post: in English its nouns and adjectives, in other languages all but the stop words.

use crate::model::Terms;
use crate::post::Post;
use crate::table::Key;
use crate::text::language::Detector;
use crate::text::memo::{Memo, cued};
use crate::text::tagger::{Tagger, is_noun_or_adjective};
use crate::text::{Kind, Token, normalise, stable_hash, stop_words};

pub struct TermReader {
    /// None where every word is a term.
    tagger: Option<Tagger>,
    detector: Detector,
    /// A word's key, and whether it is a stop word.
    words: Memo<(Key, bool)>,
    word: String,
    tags: Vec<u8>,
    seen: Vec<Key>,
}

impl TermReader {
    pub fn new(terms: Terms) -> Self {
        TermReader {
            tagger: (terms == Terms::NounsAdjectives).then(Tagger::default),
            detector: Detector::default(),
            words: Memo::new(1 << 16),
            word: String::new(),
            tags: Vec::new(),
            seen: Vec::new(),
        }
    }

    pub fn distinct_terms<'a>(&mut self, post: &'a Post, mut each: impl FnMut(Key, Token<'a>)) {
        let (text, title) = (cued(&post.text), cued(&post.title));
        self.words.prefetch_all(&text);
        let is_english = self.tagger.is_some() && &self.detector.language_with(post, &text) == "en";
        self.seen.clear();
        for tokens in [text, title].into_iter().filter(|tokens| !tokens.is_empty()) {
            if let Some(tagger) = self.tagger.as_mut().filter(|_| is_english) {
                tagger.tag(&tokens, &mut self.tags);
            }
            for (at, (token, cue)) in tokens.into_iter().enumerate() {
                if !matches!(token.kind, Kind::Word | Kind::Hashtag | Kind::Cashtag)
                    || is_english && !is_noun_or_adjective(self.tags[at])
                {
                    continue;
                }
                let (key, is_stop_word) = *self.words.get(cue, || {
                    normalise(token.text, usize::MAX, &mut self.word);
                    (
                        stable_hash(&self.word) as Key,
                        stop_words::is_spanish(&self.word) || stop_words::is_english(&self.word),
                    )
                });
                let is_dropped = is_stop_word && self.tagger.is_some() && !is_english;
                if !is_dropped && !self.seen.contains(&key) {
                    self.seen.push(key);
                    each(key, token);
                }
            }
        }
    }
}
