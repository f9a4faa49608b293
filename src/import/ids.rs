//! Ids for the posts that bring no usable one.

use foldhash::HashMap;

use crate::post::Post;
use crate::text::stable_hash;

/// Ids from a post's content and which occurrence it is, so that identical rows all stay and a
/// second import adds none.
#[derive(Default)]
pub struct DerivedIds(HashMap<u64, u32>);

impl DerivedIds {
    pub fn next(&mut self, post: &Post) -> String {
        let content = stable_hash([&*post.id, &post.entity, &post.author, &post.time, &post.text].join("\0"));
        match self.0.entry(content).and_modify(|met| *met += 1).or_insert(1) {
            1 => format!("cc{content:016x}"),
            occurrence => format!("cc{content:016x}-{occurrence}"),
        }
    }
}
