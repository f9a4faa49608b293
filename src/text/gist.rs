//! What a sentence vector is made from, and what it is kept under.

use super::duplicate::without_retweet_prefix;
use super::{anonymous, stable_hash};
use crate::post::Post;

/// The text and the linked page's title, without handles or links.
pub fn gist(post: &Post) -> String {
    (anonymous(without_retweet_prefix(&post.text), "") + " " + &post.title).trim().to_owned()
}

/// What gives posts their sentence vectors.
#[derive(Clone, Debug, PartialEq)]
pub struct VectorSource {
    pub name: String,
    /// Raise this when the same gist gets another vector.
    pub version: &'static str,
}

impl VectorSource {
    pub fn new(name: &str) -> Self {
        VectorSource { name: name.into(), version: "1" }
    }

    /// The same for all posts that it gives the same vector.
    pub fn key(&self, post: &Post) -> i64 {
        stable_hash(format!("{} {}\n{}", self.version, self.name, gist(post))) as i64
    }
}
