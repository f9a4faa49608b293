//! The texts on which the built-in tables learn to imitate the tuned encoder. They need no labels.

use foldhash::HashMap;

use crate::encoder::Encoder;
use crate::post::Post;
use crate::text::gist::gist;
use crate::text::{Kind, normalise, tokens};

/// A rarer word is left out, unless the encoder knows it whole.
const FEWEST_USES: usize = 3;

/// Each needs its sentence vector before a table can learn from it.
pub struct Lessons {
    /// Single words, so that the tables know more of them than the posts use often.
    pub words: Vec<Post<'static>>,
    pub posts: Vec<Post<'static>>,
}

impl Lessons {
    /// Each of `posts` becomes a lesson. `others` only add to the single words.
    pub fn new(posts: &[&Post], others: &[&Post], encoder: &Encoder) -> Self {
        let mut uses: HashMap<String, usize> = encoder.whole_words().map(|word| (word, FEWEST_USES)).collect();
        let mut word = String::new();
        for token in posts.iter().chain(others).flat_map(|post| tokens(&post.text)) {
            if matches!(token.kind, Kind::Word | Kind::Hashtag) && token.text.is_ascii() {
                normalise(token.text.trim_start_matches('#'), 2, &mut word);
                *uses.entry(word.clone()).or_default() += 1;
            }
        }
        uses.retain(|_, uses| *uses >= FEWEST_USES);
        Lessons { words: distinct(uses.into_keys()), posts: distinct(posts.iter().map(|post| gist(post))) }
    }

    pub fn all(&self) -> impl Iterator<Item = &Post<'static>> {
        self.words.iter().chain(&self.posts)
    }
}

fn distinct(texts: impl Iterator<Item = String>) -> Vec<Post<'static>> {
    let texts = std::collections::BTreeSet::from_iter(texts.filter(|text| !text.is_empty()));
    texts.into_iter().map(Post::from_text).collect()
}
