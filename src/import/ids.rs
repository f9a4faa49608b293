//! Keys and ids that tell identical rows apart by which occurrence they are, so that all of them stay and a second
//! import adds none.

use foldhash::HashMap;

use crate::post::{Post, PostKey};
use crate::text::stable_hash;

/// How often each row's cells have been met.
#[derive(Default)]
pub struct RowKeys(HashMap<PostKey, u32>);

impl RowKeys {
    pub fn next(&mut self, cells: PostKey) -> PostKey {
        match *self.0.entry(cells).and_modify(|repeats| *repeats += 1).or_insert(0) {
            0 => cells,
            repeat => cells.of_repeat(repeat),
        }
    }
}

/// Ids for the posts that bring no usable one.
#[derive(Default)]
pub struct DerivedIds(HashMap<u64, u32>);

impl DerivedIds {
    /// `given_id` is empty, or one that another post has.
    pub fn next(&mut self, given_id: &str, post: &Post) -> String {
        let content = stable_hash([given_id, &post.entity, &post.author, &post.time, &post.text].join("\0"));
        match self.0.entry(content).and_modify(|met| *met += 1).or_insert(1) {
            1 => format!("cc{content:016x}"),
            occurrence => format!("cc{content:016x}-{occurrence}"),
        }
    }
}
