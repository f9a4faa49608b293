//! Finds the posts that most likely have one label, however rare that is.

use anyhow::{Context, Result};
use foldhash::HashSet;

use super::known::each_labelled;
use super::merge::{Merged, scan};
use crate::label::{Label, Source};
use crate::model::{Classifier, ModelName, Options, Training};
use crate::parallel::cores;
use crate::post::Prediction;
use crate::store::{Project, Seq};
use crate::text::duplicate::Grouper;

/// How many of each label's likeliest posts a survey keeps, for a newer model to put in its own order at once.
pub const HEAD: usize = 300;
/// How many decided posts are offered for a label that has been added.
const RECHECKED: usize = 50;
/// How many of the latest labelled posts are searched for them.
const MOST_SEARCHED: usize = 20_000;

pub fn class_of(project: &Project, name: &str) -> Result<usize> {
    project.labels().parse(name)?.class().context("a hunt is for one of the codebook's labels, and not for irrelevant")
}

fn score(prediction: &Prediction, class: usize) -> f32 {
    let score = prediction.scores[class];
    // `cc` scores can be negative, and multiplying one by a low relevance would raise it.
    score.min(score * prediction.relevance.unwrap_or(1.0))
}

/// The posts with the best scores so far, in bounded memory.
#[derive(Clone)]
pub struct Likeliest {
    posts: Vec<(f32, Seq)>,
    length: usize,
    /// No post with a lower score can be among them.
    floor: f32,
}

impl Likeliest {
    pub fn new(length: usize) -> Self {
        Likeliest { posts: Vec::new(), length, floor: f32::MIN }
    }

    #[inline]
    pub fn add(&mut self, post: Seq, score: f32) {
        if score > self.floor {
            self.posts.push((score, post));
            if self.posts.len() / 2 > self.length {
                self.cut();
            }
        }
    }

    fn cut(&mut self) {
        self.posts.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        self.posts.truncate(self.length);
        self.floor = self.posts.last().map_or(self.floor, |last| last.0);
    }

    /// The likeliest first.
    pub fn into_posts(mut self) -> Vec<Seq> {
        self.cut();
        self.posts.into_iter().map(|(_, post)| post).collect()
    }
}

/// `f32::MIN` for a post that a hunt does not offer: one that is skipped, or labelled by a person or a duplicate.
pub fn score_if_open(merged: &Merged, class: usize) -> f32 {
    if merged.source == Source::Model && merged.skipped == 0 { score(&merged.prediction, class) } else { f32::MIN }
}

/// The `limit` likeliest queued posts, one for each group of duplicates.
pub fn in_queue(project: &mut Project, classifier: &Classifier, class: usize, limit: usize) -> Result<Vec<Seq>> {
    let mut likeliest = Likeliest::new(limit);
    let mut groups = HashSet::default();
    let digest = |page: Vec<Merged>| {
        let mut grouper = Grouper::default();
        let scored = |merged: &Merged| (merged.stored.seq, merged.group(&mut grouper), score_if_open(merged, class));
        Ok(Vec::from_iter(page.iter().map(scored)))
    };
    scan(project, classifier, cores(), digest, |page| {
        let firsts = page.into_iter().filter(|(_, group, _)| group.is_none_or(|group| groups.insert(group)));
        firsts.for_each(|(post, _, score)| likeliest.add(post, score));
        Ok(())
    })?;
    Ok(likeliest.into_posts())
}

/// Puts a few posts in the order that `classifier` gives.
pub fn reorder(project: &Project, classifier: &Classifier, class: usize, posts: &[Seq]) -> Result<Vec<Seq>> {
    let mut predict = classifier.predictor();
    let mut likeliest = Likeliest::new(posts.len());
    for &post in posts {
        if let Some(stored) = project.post(post)? {
            likeliest.add(post, score(&predict(&stored.post), class));
        }
    }
    Ok(likeliest.into_posts())
}

/// The posts with another label from a person that most likely have this one. The project's model has learned their
/// old labels, so they are judged by the codebook's descriptions alone.
pub fn among_decided(project: &Project, class: usize) -> Result<Vec<Seq>> {
    let mut posts = std::collections::VecDeque::new();
    each_labelled(project, |stored, given| {
        if given.label != Label::of_class(class) && project.is_asked_of(stored.seq) {
            posts.push_back(stored);
            posts.drain(..posts.len().saturating_sub(MOST_SEARCHED));
        }
    })?;
    let queued = posts.iter().map(|stored| stored.post.clone()).collect();
    let training = Training { labels: project.labels().clone(), queued, ..Training::default() };
    let classifier = Classifier::fit(&training, &Options { model: ModelName::Blend, ..Options::default() })?;
    let mut predict = classifier.predictor();
    let mut likeliest = Likeliest::new(RECHECKED);
    posts.iter().for_each(|stored| likeliest.add(stored.seq, score(&predict(&stored.post), class)));
    Ok(likeliest.into_posts())
}
