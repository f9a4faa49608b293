//! People's labels that the model, without having seen them, confidently disputes.

use anyhow::Result;
use foldhash::HashSet;

use super::known::each_labelled;
use super::train::MOST_EXAMPLES;
use crate::model::{Classifier, Example, ModelName, Options, Training};
use crate::parallel::map_all;
use crate::post::Prediction;
use crate::store::{PersonsLabel, Project, StoredPost};
use crate::text::duplicate::Grouper;

const FOLDS: u64 = 5;

pub struct Suspect {
    pub stored: StoredPost,
    pub label: PersonsLabel,
    /// From a model that saw neither the post nor its duplicates.
    pub prediction: Prediction,
}

/// The least likely label first. One that a person has confirmed is no longer a suspect.
pub fn find(project: &mut Project) -> Result<Vec<Suspect>> {
    let (mut labelled, mut grouper) = (Vec::new(), Grouper::default());
    project.read(|project| {
        each_labelled(project, |stored, label| {
            let fold = grouper.unit(&stored.post, stored.seq) % FOLDS;
            labelled.extend(label.label.class().map(|class| (fold, stored, class, label)));
        })
    })?;
    // The other models' scores say less of how unlikely a label is.
    let (labels, options) =
        (project.labels(), Options { model: ModelName::Blend, self_train: false, ..project.options()? });
    let judge = |fold| {
        let (held_out, rest): (Vec<_>, Vec<_>) = labelled.iter().partition(|example| example.0 == fold);
        let examples = rest
            .iter()
            .rev()
            .take(MOST_EXAMPLES)
            .map(|(_, stored, class, _)| Example { post: stored.post.clone(), class: *class });
        let classifier = Classifier::fit(
            &Training { labels: labels.clone(), examples: examples.collect(), ..Training::default() },
            &options,
        );
        let mut predict = classifier.predictor();
        let dispute = |(_, stored, class, label): &(_, StoredPost, usize, _)| {
            let prediction = predict(&stored.post);
            let is_disputed =
                prediction.scores[prediction.class] - prediction.scores[*class] >= Options::default().margin;
            is_disputed.then(|| Suspect { stored: stored.clone(), label: *label, prediction })
        };
        Ok(Vec::from_iter(held_out.into_iter().filter_map(dispute)))
    };
    let mut suspects = Vec::from_iter(map_all(0..FOLDS, judge)?.into_iter().flatten());
    let confirmed = project.standings_where(|standing| standing.is_confirmed())?;
    let confirmed = HashSet::from_iter(confirmed.into_iter().map(|(post, _)| post));
    suspects.retain(|suspect| !confirmed.contains(&suspect.stored.seq));
    let chance = |suspect: &Suspect| suspect.label.label.class().map_or(0.0, |class| suspect.prediction.scores[class]);
    suspects.sort_by(|a, b| chance(a).total_cmp(&chance(b)).then(a.stored.seq.cmp(&b.stored.seq)));
    Ok(suspects)
}
