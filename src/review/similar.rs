//! Labelled posts that resemble one, and the words that go with each label.

use anyhow::Result;
use foldhash::HashMap;

use super::known::each_labelled;
use crate::label::Label;
use crate::model::correlation::Counts;
use crate::store::{PersonsLabel, Project, StoredPost};
use crate::text::bag::{Bags, overlap};

/// The posts with people's labels that share the most telling words with `post`, the closest first.
pub fn nearest(project: &Project, post: &StoredPost, count: usize) -> Result<Vec<(StoredPost, Label)>> {
    let mut bags = Bags::default();
    let own = bags.of(&post.post.text);
    let (mut posts_with, mut all, mut sharing) = (HashMap::<u32, f32>::default(), 1.0f32, Vec::new());
    each_labelled(project, |stored, PersonsLabel { label, .. }| {
        let bag = bags.of(&stored.post.text);
        all += 1.0;
        bag.iter().for_each(|&word| *posts_with.entry(word).or_default() += 1.0);
        if stored.seq != post.seq && overlap(&own, &bag).next().is_some() {
            sharing.push((stored.seq, label, bag));
        }
    })?;
    let weight = |word: &u32| (1.0 + all / posts_with[word]).ln().powi(2);
    let cosine = |bag: &[u32]| overlap(&own, bag).map(weight).sum::<f32>() / bag.iter().map(weight).sum::<f32>().sqrt();
    sharing.sort_by_cached_key(|(_, _, bag)| std::cmp::Reverse(cosine(bag).to_bits()));
    sharing
        .iter()
        .take(count)
        .filter_map(|&(seq, label, _)| project.post(seq).map(|stored| Some((stored?, label))).transpose())
        .collect()
}

/// For each class, the words with the largest correlation coefficients among people's labels.
pub fn strongest_terms(project: &Project, count: usize) -> Result<Vec<Vec<(String, f32)>>> {
    let (mut bags, mut posts, classes) = (Bags::default(), Vec::new(), project.labels().classes());
    each_labelled(project, |stored, PersonsLabel { label, .. }| {
        posts.extend(label.class().map(|class| (class, bags.of(&stored.post.text))))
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
