//! One pass over all posts: the counts, and what to review in which order.

use std::collections::hash_map::Entry;

use anyhow::Result;
use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::merge::{Merged, scan};
use super::order::{Candidate, Tier};
use super::train;
use crate::label::{Label, Source};
use crate::model::{Classifier, ModelName};
use crate::parallel::cores;
use crate::store::{Project, State};

const KEPT_AS: &str = "survey 1";
/// How many candidates are kept for the next command, and rescored at once after a decision.
pub const HEAD: usize = 2000;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Counts {
    pub posts: usize,
    /// In the order of [`Source::ALL`].
    pub by_source: [usize; 4],
    /// Of merged labels: each class, then irrelevant.
    pub by_label: Vec<usize>,
    pub close_calls: usize,
    /// Queued posts that have been skipped.
    pub skipped: usize,
    /// How many merged labels are wrong by the model's own estimate, if it gives one.
    pub expected_errors: Option<f64>,
}

impl Counts {
    pub fn of(&self, source: Source) -> usize {
        self.by_source[source as usize]
    }

    pub fn expected_accuracy(&self) -> Option<f64> {
        self.expected_errors.filter(|_| self.posts > 0).map(|errors| (1.0 - errors / self.posts as f64).clamp(0.0, 1.0))
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Survey {
    pub model: ModelName,
    pub threshold: f32,
    pub examples: usize,
    pub counts: Counts,
    /// The first candidates, in the order of review.
    pub ranking: Vec<Candidate>,
    /// Whether the ranking goes on to the end of the queue.
    pub complete: bool,
    /// Each post's merged label, in import order.
    #[serde(skip)]
    pub labels: Vec<Label>,
    #[serde(skip)]
    pub state: State,
}

/// The project's survey, made again first if anything has changed.
pub fn current(project: &mut Project) -> Result<Survey> {
    let state = project.state()?;
    if let Some(Ok(survey)) = project.kept(KEPT_AS, Some(state))?.map(|bytes| postcard::from_bytes(&bytes)) {
        return Ok(Survey { state, ..survey });
    }
    let trained = train::current(project)?;
    let survey = take(project, &trained.classifier, HEAD, cores())?;
    project.keep(KEPT_AS, trained.state, &postcard::to_stdvec(&survey)?)?;
    Ok(survey)
}

/// Surveys the project as it is now, and ranks the first `length` candidates.
pub fn take(project: &mut Project, classifier: &Classifier, length: usize, threads: usize) -> Result<Survey> {
    let classes = classifier.labels.classes();
    let mut counts = Counts { by_label: vec![0; classes + 1], ..Counts::default() };
    let (mut ranking, mut labels) = (Vec::<Candidate>::new(), Vec::new());
    let mut places = HashMap::default();
    let digest = |page: Vec<Merged>| {
        let glance = |merged: Merged| {
            let candidate = Candidate::new(merged.stored.seq, merged.skipped, classifier, &merged.prediction);
            (candidate, merged.group, merged.label, merged.source, classifier.confidence(&merged.prediction))
        };
        Ok(Vec::from_iter(page.into_iter().map(glance)))
    };
    let state = project.read(|project| {
        let state = project.state()?;
        scan(project, classifier, threads, digest, |page| {
            for (mut candidate, group, label, source, confidence) in page {
                labels.push(label);
                counts.by_source[source as usize] += 1;
                counts.by_label[label.class().unwrap_or(classes)] += 1;
                if let Some(confidence) = confidence {
                    *counts.expected_errors.get_or_insert(0.0) +=
                        if source == Source::Model { f64::from(1.0 - confidence) } else { 0.0 };
                }
                match source {
                    Source::Human | Source::Imported => continue,
                    Source::Duplicate => {
                        candidate.tier = Tier::Covered;
                        ranking.push(candidate);
                        continue;
                    }
                    Source::Model => {}
                }
                counts.close_calls += usize::from(candidate.tier < Tier::Confident);
                counts.skipped += usize::from(candidate.skipped > 0);
                match group.map(|group| places.entry(group)) {
                    Some(Entry::Occupied(place)) => ranking[*place.get() as usize].absorb(candidate),
                    first => {
                        first.map(|place| place.or_insert(ranking.len() as u32));
                        ranking.push(candidate);
                    }
                }
            }
            Ok(())
        })?;
        Ok(state)
    })?;

    counts.posts = labels.len();
    let complete = ranking.len() <= length;
    if !complete {
        ranking.select_nth_unstable_by(length, Candidate::rank);
        ranking = ranking[..length].to_vec();
    }
    ranking.sort_unstable_by(Candidate::rank);
    let Classifier { name: model, threshold, examples, .. } = *classifier;
    Ok(Survey { model, threshold, examples, counts, ranking, complete, labels, state })
}

/// The first `limit` candidates in the order of review, up to and with the tier `last`.
pub fn queue(project: &mut Project, last: Tier, limit: usize) -> Result<Vec<Candidate>> {
    let mut survey = current(project)?;
    let has_enough = survey.complete || limit <= HEAD || survey.ranking.iter().any(|candidate| candidate.tier > last);
    if !has_enough {
        let trained = train::current(project)?;
        survey = take(project, &trained.classifier, limit, cores())?;
    }
    Ok(survey.ranking.into_iter().take_while(|candidate| candidate.tier <= last).take(limit).collect())
}
