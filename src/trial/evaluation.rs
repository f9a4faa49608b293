//! How well a system's labels agree with the right ones.

use std::collections::BTreeMap;

use anyhow::{Result, bail, ensure};
use foldhash::HashMap;
use serde::Serialize;

use crate::label::Labels;
use crate::measure::Metrics;
use crate::model::{Classifier, Example, Options, Training};
use crate::text::display::thousands;
use crate::text::language::Detector;

#[derive(Serialize)]
pub struct Evaluation {
    #[serde(flatten)]
    pub overall: Metrics,
    /// For a run with review: the share of posts that a person labelled.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub routed: Option<f64>,
    /// And the share of the model's errors that were among them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub errors_caught: Option<f64>,
    /// Each split's own. The figures are their means, and the counts of posts their sums.
    pub accuracies: Vec<f64>,
    pub by_language: BTreeMap<String, Metrics>,
    pub by_entity: BTreeMap<String, Metrics>,
}

impl Evaluation {
    /// Fits on `training` alone. `with_review` answers the close calls from gold.
    pub fn of_model(training: &Training, test: &[Example], options: &Options, with_review: bool) -> Self {
        let (classifier, _) = Classifier::fit_and_test(training, options);
        let mut predict = classifier.predictor();
        let mut routed = 0;
        let mut errors = 0;
        let mut caught = 0;
        let guess = |example: &Example| {
            let prediction = predict(&example.post);
            let is_routed = with_review && classifier.is_close(&prediction);
            let is_wrong = prediction.class != example.class;
            routed += usize::from(is_routed);
            errors += usize::from(is_wrong);
            caught += usize::from(is_routed && is_wrong);
            if is_routed { example.class } else { prediction.class }
        };
        let evaluation = Evaluation::of_guesses(test, &Vec::from_iter(test.iter().map(guess)), &training.labels);
        let share = |part: usize, whole: usize| with_review.then(|| part as f64 / whole.max(1) as f64);
        Evaluation { routed: share(routed, test.len()), errors_caught: share(caught, errors), ..evaluation }
    }

    /// Judges a run that was made elsewhere. It may have more posts than gold, but not fewer.
    pub fn of_run(gold: &[Example], run: &[Example], labels: &Labels) -> Result<Self> {
        let mut answers = HashMap::default();
        for Example { post, class } in run {
            let earlier = answers.insert((&*post.entity, &*post.id), *class);
            ensure!(earlier.is_none_or(|earlier| earlier == *class), "it gives the post {:?} two labels", post.id);
        }
        let answer = |example: &Example| answers.get(&(&*example.post.entity, &*example.post.id)).copied();
        let missing = Vec::from_iter(gold.iter().filter(|example| answer(example).is_none()));
        if let Some(Example { post, .. }) = missing.first() {
            bail!(
                "it has no label for {} of the gold posts; the first is {:?} of entity {:?}. Label them too, or take them out of the gold file",
                thousands(missing.len()),
                post.id,
                post.entity
            );
        }
        Ok(Evaluation::of_guesses(gold, &Vec::from_iter(gold.iter().filter_map(answer)), labels))
    }

    fn of_guesses(gold: &[Example], guesses: &[usize], labels: &Labels) -> Self {
        let metrics = |posts: &[usize]| {
            let posts = posts.iter().map(|&at| (&*gold[at].post.entity, gold[at].class, guesses[at]));
            let metrics = Metrics::new(posts.clone(), labels.classes(), labels.is_polarity());
            let Some(polarity) = labels.polarity().filter(|_| labels.classes() == 3 && !labels.is_polarity()) else {
                return metrics;
            };
            // These figures need the classes in the order negative, neutral, positive.
            let rank = |class| polarity.iter().position(|&other| other == class).unwrap_or(class);
            let ranked = posts.map(|(entity, gold, guess)| (entity, rank(gold), rank(guess)));
            let Metrics { polar_f1, reliability, sensitivity, f_rs, pearson, .. } = Metrics::new(ranked, 3, true);
            Metrics { polar_f1, reliability, sensitivity, f_rs, pearson, ..metrics }
        };
        let by = |name_of: &mut dyn FnMut(&Example) -> String| {
            let mut groups = BTreeMap::<String, Vec<usize>>::new();
            gold.iter().enumerate().for_each(|(at, example)| groups.entry(name_of(example)).or_default().push(at));
            groups.remove("");
            groups.into_iter().map(|(name, posts)| (name, metrics(&posts))).collect()
        };
        let mut detector = Detector::default();
        let overall = metrics(&Vec::from_iter(0..gold.len()));
        Evaluation {
            accuracies: vec![overall.accuracy],
            overall,
            routed: None,
            errors_caught: None,
            by_language: by(&mut |Example { post, .. }| {
                if post.text.is_empty() { String::new() } else { detector.language(post).to_string() }
            }),
            by_entity: by(&mut |example| example.post.entity.to_string()),
        }
    }

    pub fn mean(runs: &[Evaluation]) -> Self {
        let groups = |of: fn(&Evaluation) -> &BTreeMap<String, Metrics>| {
            let mean = |name: &String| Metrics::mean(&Vec::from_iter(runs.iter().filter_map(|run| of(run).get(name))));
            runs.iter().flat_map(|run| of(run).keys()).map(|name| (name.clone(), mean(name))).collect()
        };
        let share = |of: fn(&Evaluation) -> Option<f64>| {
            runs.iter().map(of).sum::<Option<f64>>().map(|sum| sum / runs.len() as f64)
        };
        Evaluation {
            overall: Metrics::mean(&Vec::from_iter(runs.iter().map(|run| &run.overall))),
            accuracies: runs.iter().map(|run| run.overall.accuracy).collect(),
            routed: share(|run| run.routed),
            errors_caught: share(|run| run.errors_caught),
            by_language: groups(|run| &run.by_language),
            by_entity: groups(|run| &run.by_entity),
        }
    }
}
