//! Judges systems on labelled posts that they were not fitted to.

use std::ops::Range;

use anyhow::Result;
use foldhash::HashSet;

use super::evaluation::Evaluation;
use crate::label::Labels;
use crate::model::{Example, Options, Training};
use crate::parallel::map_all;
use crate::post::Post;
use crate::text::stable_hash;

/// As in the RepLab 2013 paper.
const TRAINING_SHARE: f64 = 0.7;
const QUEUE_SAMPLE: usize = 3000;

pub struct System {
    pub options: Options,
    /// Close calls are answered from gold.
    pub with_review: bool,
    pub with_titles: bool,
}

pub struct Trial {
    pub labels: Labels,
    /// As in [`Training`].
    pub label_vectors: Vec<Vec<f32>>,
    pub train: Vec<Example>,
    /// With none, each seed holds out its own part of `train`.
    pub test: Option<Vec<Example>>,
    pub background: Vec<Post<'static>>,
    /// Train on a seeded sample of this many labels. If `background` is empty, the other posts become the background.
    pub train_size: Option<usize>,
    pub seeds: Range<u64>,
}

impl Trial {
    /// Each system's mean over the seeds.
    pub fn judge<'a>(&self, systems: impl Iterator<Item = &'a System> + Send) -> Result<Vec<Evaluation>> {
        let jobs = systems.flat_map(|system| self.seeds.clone().map(move |seed| (system, seed)));
        let runs = map_all(jobs, |(system, seed)| Ok(self.run(system, seed)))?;
        Ok(runs.chunks(self.seeds.clone().count()).map(Evaluation::mean).collect())
    }

    /// How many labels each run trains on.
    pub fn examples(&self) -> usize {
        self.before_choice().min(self.train_size.unwrap_or(usize::MAX))
    }

    fn before_choice(&self) -> usize {
        if self.test.is_some() { self.train.len() } else { (self.train.len() as f64 * TRAINING_SHARE) as usize }
    }

    /// What would make the figures look better than the system is.
    pub fn flaws(&self) -> impl Iterator<Item = &'static str> {
        let key = |Example { post, .. }: &Example| stable_hash([&*post.id, &post.entity, &post.text].join("\0"));
        let trained = HashSet::from_iter(self.train.iter().map(key));
        let test = self.test.as_deref().unwrap_or_default();
        let seen = test.iter().filter(|example| trained.contains(&key(example))).count();
        let has_one_class = self.train.iter().all(|example| example.class == self.train[0].class);
        let flaws = [
            (5 * seen > test.len(), "many test posts are training posts too; without --test, 30% are held out"),
            (
                has_one_class,
                "all training posts have one label, once irrelevant ones are left out; --labels names others",
            ),
        ];
        flaws.into_iter().filter(|flaw| flaw.0).map(|flaw| flaw.1)
    }

    fn run(&self, system: &System, seed: u64) -> Evaluation {
        let split_off = |examples: &mut Vec<Example>, kept: usize| {
            fastrand::Rng::with_seed(seed).shuffle(examples);
            examples.split_off(kept.min(examples.len()))
        };
        let mut examples = self.train.clone();
        let mut background = self.background.clone();
        let mut test = self.test.clone().unwrap_or_else(|| split_off(&mut examples, self.before_choice()));
        if !system.with_titles {
            examples.iter_mut().chain(&mut test).for_each(|example| example.post.title = "".into());
        }
        if let Some(size) = self.train_size {
            let rest = split_off(&mut examples, size).into_iter().map(|example| example.post);
            background.extend(rest.filter(|_| self.background.is_empty()));
        }
        // The descriptions are measured against posts, which a few labelled ones cannot stand for.
        let queue = if self.labels.polarity().is_none() { QUEUE_SAMPLE } else { 0 };
        let training = Training {
            labels: self.labels.clone(),
            label_vectors: self.label_vectors.clone(),
            queued: background.iter().take(queue).cloned().collect(),
            examples,
            background,
            ..Training::default()
        };
        Evaluation::of_model(&training, &test, &system.options, system.with_review)
    }
}
