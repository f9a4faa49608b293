//! Posts that resemble one, and the words that go with each label.

use anyhow::Result;
use foldhash::{HashMap, HashSet};

use super::known::each_labelled;
use crate::label::Label;
use crate::model::correlation::Counts;
use crate::store::{Project, StoredPost};
use crate::text::bag::{Bags, overlap};
use crate::text::duplicate::Grouper;

/// Past so many posts only those with labels are compared, so that the answer comes within a second or two.
const MOST_COMPARED: f32 = 200_000.0;

/// The posts that share the most telling words with `post`, the closest first: `count` of those with people's labels,
/// and then `count` of the others, one for each group of duplicates.
pub fn nearest(project: &mut Project, post: &StoredPost, count: usize) -> Result<Vec<(StoredPost, Option<Label>)>> {
    let mut bags = Bags::default();
    let mut grouper = Grouper::default();
    let labels = project.persons_labels()?;
    let own = bags.of(&post.post.text);
    let mut posts_with = HashMap::<u32, f32>::default();
    let mut all = 1.0f32;
    let mut sharing = Vec::new();
    let mut groups = HashSet::from_iter([grouper.unit(&post.post, post.seq)]);
    for page in project.pages() {
        for stored in page? {
            let label = labels.get(&stored.seq).map(|given| given.label);
            if label.is_none() && all > MOST_COMPARED {
                continue;
            }
            let bag = bags.of(&stored.post.text);
            all += 1.0;
            bag.iter().for_each(|&word| *posts_with.entry(word).or_default() += 1.0);
            let is_new = label.is_some() || groups.insert(grouper.unit(&stored.post, stored.seq));
            if stored.seq != post.seq && is_new && overlap(&own, &bag).next().is_some() {
                sharing.push((stored.seq, label, bag));
            }
        }
    }
    let weight = |word: &u32| weight(all, posts_with[word]);
    sharing.sort_by_cached_key(|(_, _, bag)| std::cmp::Reverse(cosine(&own, bag, weight).to_bits()));
    let first =
        |is_labelled: bool| sharing.iter().filter(move |(_, label, _)| label.is_some() == is_labelled).take(count);
    first(true).chain(first(false)).map(|&(seq, label, _)| Ok((project.sure_post(seq)?, label))).collect()
}

/// A word's squared inverse document frequency.
pub(super) fn weight(posts: f32, posts_with_word: f32) -> f32 {
    (1.0 + posts / posts_with_word).ln().powi(2)
}

/// The cosine similarity of two bags of words, not divided by the norm of `own`, which does not affect the ranking.
pub(super) fn cosine(own: &[u32], other: &[u32], weight: impl Fn(&u32) -> f32) -> f32 {
    overlap(own, other).map(&weight).sum::<f32>() / other.iter().map(&weight).sum::<f32>().sqrt()
}

/// For each class, the words with the largest correlation coefficients among the posts that people have read.
pub fn strongest_terms(project: &Project, count: usize) -> Result<Vec<Vec<(String, f32)>>> {
    let mut bags = Bags::default();
    let mut posts = Vec::new();
    let classes = project.labels().classes();
    each_labelled(project, |stored, given| {
        // The words of a bulk label's search would come first.
        posts.extend(given.label.class().filter(|_| given.is_read()).map(|class| (class, bags.of(&stored.post.text))))
    })?;
    let mut counts = Counts::new(classes, bags.len());
    posts.into_iter().for_each(|(class, bag)| counts.add_post(class, bag));
    let repeated = (0..bags.len()).filter(|&word| counts.with_term(word).iter().sum::<u32>() > 1);
    let mut words = Vec::from_iter(repeated.map(|word| (word, counts.coefficients(word))));
    let of_class = |class: usize| {
        words.sort_by(|a, b| b.1[class].total_cmp(&a.1[class]));
        let strongest = words.iter().take(count).filter(|(_, coefficients)| coefficients[class] > 0.0);
        strongest.map(|(word, coefficients)| (bags.word(*word as u32).into(), coefficients[class])).collect()
    };
    Ok((0..classes).map(of_class).collect())
}
