//! People's labels that the model, without having seen them, confidently disputes.

use anyhow::Result;
use foldhash::HashSet;

use super::known::each_labelled;
use super::train::MOST_EXAMPLES;
use crate::model::{Classifier, Example, ModelName, Options, Training};
use crate::post::Prediction;
use crate::store::{PersonsLabel, Project, StoredPost};
use crate::text::duplicate::Grouper;

/// Each label is judged by a model of the other folds.
const FOLDS: u64 = 4;
/// Past this many labels, cross-validation uses two folds, to save time.
const ENOUGH_FOR_HALVES: usize = 40_000;

pub struct Suspect {
    pub stored: StoredPost,
    pub label: PersonsLabel,
    /// From a model that saw neither the post nor its duplicates.
    pub prediction: Prediction,
}

/// The least likely label first. One that a person has confirmed is no longer a suspect.
pub fn find(project: &mut Project) -> Result<Vec<Suspect>> {
    let mut labelled = Vec::new();
    project.read(|project| {
        each_labelled(project, |stored, given| labelled.extend(given.label.class().map(|class| (stored, given, class))))
    })?;
    // The other models' scores say less of how unlikely a label is, so these are always those of `blend`.
    let options = Options { model: ModelName::Blend, ..project.options()? };
    let (mut suspects, mut grouper) = (Vec::new(), Grouper::default());
    // More labels than one model is trained on are checked in parts, each with posts from all along the list.
    let parts = labelled.len().div_ceil(MOST_EXAMPLES) as u64;
    let groups = Vec::from_iter(labelled.iter().map(|(stored, ..)| grouper.unit(&stored.post, stored.seq)));
    let fold_count = if labelled.len() < ENOUGH_FOR_HALVES { FOLDS } else { 2 };
    for part in 0..parts {
        let members = || labelled.iter().zip(&groups).filter(|&(_, group)| group / FOLDS % parts == part);
        let examples = members().map(|((stored, _, class), _)| Example { post: stored.post.clone(), class: *class });
        let training =
            Training { labels: project.labels().clone(), examples: examples.collect(), ..Training::default() };
        let folds = Vec::from_iter(members().map(|(_, group)| (group % fold_count) as usize));
        for (((stored, label, class), _), prediction) in
            members().zip(Classifier::cross_validate(&training, &options, &folds))
        {
            if prediction.scores[prediction.class] - prediction.scores[*class] >= Options::default().margin {
                suspects.push(Suspect { stored: stored.clone(), label: *label, prediction });
            }
        }
    }
    let confirmed = project.standings_where(|standing| standing.is_confirmed())?;
    let confirmed = HashSet::from_iter(confirmed.into_iter().map(|(post, _)| post));
    suspects.retain(|suspect| !confirmed.contains(&suspect.stored.seq));
    let chance = |suspect: &Suspect| suspect.label.label.class().map_or(0.0, |class| suspect.prediction.scores[class]);
    suspects.sort_by(|a, b| chance(a).total_cmp(&chance(b)).then(a.stored.seq.cmp(&b.stored.seq)));
    Ok(suspects)
}
