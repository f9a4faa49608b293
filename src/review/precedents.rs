//! The posts that people labelled lately, to show beside the one under review.

use anyhow::Result;
use foldhash::HashMap;

use super::similar;
use crate::label::{Label, Source};
use crate::store::{Project, Seq, StoredPost};
use crate::text::bag::{Bags, overlap};

/// So many of the latest decisions are read at the start, and as many imported labels. That takes a few milliseconds.
const MOST_READ: usize = 1500;

/// It follows the log, so showing a post never reads more than the decisions since the last one.
#[derive(Default)]
pub struct Precedents {
    bags: Bags,
    /// Each post's words, the latest decision last.
    posts: Vec<(Seq, Vec<u32>)>,
    posts_with_word: HashMap<u32, f32>,
    /// The row of the log up to which it has been read.
    read_to: Option<i64>,
}

pub struct Precedent {
    pub text: String,
    pub label: Label,
}

impl Precedents {
    pub fn catch_up(&mut self, project: &Project) -> Result<()> {
        let now = project.state()?.decision;
        let imported = if self.read_to.is_none() { project.posts_with_imported_labels(MOST_READ)? } else { Vec::new() };
        let since = self.read_to.unwrap_or(0).max(now - MOST_READ as i64);
        for post in imported.into_iter().chain(project.posts_decided_since(since, MOST_READ)?) {
            let bag = match self.posts.iter().rposition(|known| known.0 == post) {
                Some(at) => self.posts.remove(at).1,
                None => {
                    let bag = project.post(post)?.map(|stored| self.bags.of(&stored.post.text)).unwrap_or_default();
                    bag.iter().for_each(|&word| *self.posts_with_word.entry(word).or_default() += 1.0);
                    bag
                }
            };
            self.posts.push((post, bag));
        }
        self.read_to = Some(now);
        Ok(())
    }

    /// The latest decisions, the last one first.
    pub fn latest(&self, project: &Project, count: usize) -> Result<Vec<Precedent>> {
        let posts = self.posts.iter().rev().map(|(post, _)| *post);
        labelled(project, posts, count, |source| source == Source::Human)
    }

    /// Those that share the most telling words with `stored`, the closest first.
    pub fn most_like(&mut self, project: &Project, stored: &StoredPost, count: usize) -> Result<Vec<Precedent>> {
        let own = self.bags.of(&stored.post.text);
        let weight = |word: &u32| similar::weight(self.posts.len() as f32, self.posts_with_word[word]);
        let sharing =
            self.posts.iter().filter(|(post, bag)| *post != stored.seq && overlap(&own, bag).next().is_some());
        let mut scored = Vec::from_iter(sharing.map(|(post, bag)| (similar::cosine(&own, bag, weight), *post)));
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        labelled(project, scored.into_iter().map(|(_, post)| post), count, |_| true)
    }
}

/// The first `count` of `posts` that still have a label from someone who read them. Only a few more are looked at, since
/// a bulk label or its undo leaves a long run of others.
fn labelled(
    project: &Project,
    posts: impl Iterator<Item = Seq>,
    count: usize,
    is_wanted: impl Fn(Source) -> bool,
) -> Result<Vec<Precedent>> {
    let mut found = Vec::new();
    for post in posts.take(4 * count) {
        if found.len() < count
            && let Some(given) =
                project.standing_on(post)?.label().filter(|given| given.is_read() && is_wanted(given.source))
            && let Some(stored) = project.post(post)?
        {
            found.push(Precedent { text: stored.post.text.into(), label: given.label });
        }
    }
    Ok(found)
}
