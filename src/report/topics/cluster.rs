//! Groups the words that go with a label into topics: two words belong together if their posts are alike.

use super::sample::Item;
use crate::numbers::{add_scaled, dot, mean};

// These were chosen by reading the topics of the public sets in docs/results.md.
/// Posts are compared by this many of the label's commonest words.
const CONTEXT_WORDS: usize = 300;
/// No word counts as commoner than usual by more than this, or the seed would outweigh the words around it.
const MOST_EXCESS: f32 = 0.25;
/// A word joins a topic from this cosine up, by the words around it and by sentence vectors.
const ALIKE_IN_WORDS: f32 = 0.46;
const ALIKE_IN_VECTORS: f32 = 0.6;

/// How the posts with some word differ from the others of their label.
struct Profile {
    words: Vec<f32>,
    /// Empty without sentence vectors.
    vector: Vec<f32>,
}

impl Profile {
    /// The cosine similarity over its threshold: from 1 up, the two words belong in one topic.
    fn likeness(&self, other: &Profile) -> f32 {
        let by_words = dot(&self.words, &other.words) / ALIKE_IN_WORDS;
        if self.vector.is_empty() || other.vector.is_empty() {
            return by_words;
        }
        (by_words + dot(&self.vector, &other.vector) / ALIKE_IN_VECTORS) / 2.0
    }
}

/// `seeds` come strongest first, and so do the groups and the words in each. `posts` are those of one label.
pub fn group(seeds: &[u32], posts: &[&Item], frequencies: &[u32]) -> Vec<Vec<u32>> {
    let mut context = Vec::from_iter(0..frequencies.len() as u32);
    context.sort_by_key(|&word| std::cmp::Reverse(frequencies[word as usize]));
    context.truncate(CONTEXT_WORDS);
    let usual_vector = mean_vector(posts);
    let profile = |seed: u32| {
        let with_seed = Vec::from_iter(posts.iter().copied().filter(|post| post.has(seed)));
        let inside = super::sample::frequencies(&with_seed, frequencies.len());
        // Roots of rates, as in Hellinger's distance, give the rarer words a say.
        let excess = |&word: &u32| {
            let usual = frequencies[word as usize] as f32 / posts.len() as f32;
            let here = inside[word as usize] as f32 / with_seed.len() as f32;
            here.clamp(usual, usual + MOST_EXCESS).sqrt() - usual.sqrt()
        };
        let mut vector = mean_vector(&with_seed);
        add_scaled(&mut vector, &usual_vector, -1.0);
        Profile { words: unit(context.iter().map(excess).collect()), vector: unit(vector) }
    };

    // A seed that is like no earlier leader leads a group. Only then does each seed pick the leader that it is most like.
    let profiles = Vec::from_iter(seeds.iter().copied().map(profile));
    let mut leaders = Vec::<&Profile>::new();
    for profile in &profiles {
        if leaders.iter().all(|leader| profile.likeness(leader) < 1.0) {
            leaders.push(profile);
        }
    }
    let mut groups = vec![Vec::new(); leaders.len()];
    for (&seed, profile) in seeds.iter().zip(&profiles) {
        let nearest =
            (0..leaders.len()).max_by(|&a, &b| profile.likeness(leaders[a]).total_cmp(&profile.likeness(leaders[b])));
        groups[nearest.unwrap_or(0)].push(seed);
    }
    groups
}

/// Posts without a vector are left out.
fn mean_vector(posts: &[&Item]) -> Vec<f32> {
    mean(&Vec::from_iter(posts.iter().map(|post| post.vector.as_slice()).filter(|vector| !vector.is_empty())))
}

fn unit(values: Vec<f32>) -> Vec<f32> {
    let length = dot(&values, &values).sqrt().max(1e-9);
    values.into_iter().map(|value| value / length).collect()
}
