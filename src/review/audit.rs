//! Draws an audit, and reads what it found.

use anyhow::{Result, ensure};
use foldhash::HashSet;
use serde::{Deserialize, Serialize};

use super::merge::{Merged, scan};
use super::train;
use crate::label::{Label, Source};
use crate::measure::shares::{Estimate, wilson};
use crate::numbers::add_up;
use crate::parallel::cores;
use crate::store::{Audit, Drawn, Project, Reason, Seq};

/// With fewer answers an audit says too little to correct the model's own estimate.
const FEWEST_ANSWERS: usize = 30;

/// The posts still to be answered in the latest audit, if that is unfinished and has `size` posts or
/// more; or else those of a new one.
pub fn resume_or_draw(project: &mut Project, size: usize, seed: Option<u64>) -> Result<Vec<Seq>> {
    if let Some(audit) = project.audits()?.first().filter(|audit| audit.drawn.len() >= size.min(queued(audit) as usize))
    {
        let open = unanswered(project, audit)?;
        if !open.is_empty() {
            return Ok(open);
        }
    }
    let classifier = train::current(project)?.classifier;
    let mut random = seed.map_or_else(fastrand::Rng::new, fastrand::Rng::with_seed);
    let asked = project.scope().posts.as_ref().map(|_| Vec::new());
    let (mut audit, mut queued) = (Audit { asked, ..Audit::default() }, 0);
    scan(project, &classifier, cores(), Ok, |page: Vec<Merged>| {
        for merged in page {
            audit.last_post = merged.stored.seq;
            if merged.source.is_a_persons() {
                audit.labelled.push(merged.stored.seq);
                continue;
            }
            audit.asked.iter_mut().for_each(|asked| asked.push(merged.stored.seq));
            let (predicted, entity) = (merged.chances(&classifier), merged.stored.post.entity.to_string());
            add_up(audit.predicted.entry(entity.clone()).or_default(), &predicted);
            audit.expected_errors =
                merged.doubt(&classifier).map(|doubt| audit.expected_errors.unwrap_or(0.0) + f64::from(doubt));
            // Reservoir sampling.
            queued += 1;
            let drawn = Drawn {
                post: merged.stored.seq,
                entity,
                chance: 0.0,
                predicted,
                guess: classifier.labels.place(merged.label),
            };
            if audit.drawn.len() < size {
                audit.drawn.push(drawn);
            } else if let Some(replaced) = audit.drawn.get_mut(random.usize(..queued)) {
                *replaced = drawn;
            }
        }
        Ok(())
    })?;
    ensure!(queued > 0, "every post has a person's label, so there is nothing to audit");
    random.shuffle(&mut audit.drawn);
    let chance = audit.drawn.len() as f64 / queued as f64;
    audit.drawn.iter_mut().for_each(|drawn| drawn.chance = chance);
    project.write(|project| project.add_audit(&audit))?;
    Ok(audit.drawn.iter().map(|drawn| drawn.post).collect())
}

/// The posts that some audit has drawn, and that have no answer yet.
pub fn open_posts(project: &Project) -> Result<HashSet<Seq>> {
    let open = project.audits()?.iter().map(|audit| unanswered(project, audit)).collect::<Result<Vec<_>>>()?;
    Ok(open.into_iter().flatten().collect())
}

fn queued(audit: &Audit) -> f64 {
    audit.predicted.values().flatten().sum::<f64>().round()
}

fn unanswered(project: &Project, audit: &Audit) -> Result<Vec<Seq>> {
    let open =
        |drawn: &Drawn| answer(project, drawn.post).map(|answer| answer.is_none().then_some(drawn.post)).transpose();
    audit.drawn.iter().filter_map(open).collect()
}

/// Some(None) is a skip in an audit. A skip while reviewing close calls is no answer.
fn answer(project: &Project, post: Seq) -> Result<Option<Option<Label>>> {
    let standing = project.standing_on(post)?;
    let is_skipped = standing.verdicts.iter().any(|verdict| verdict.reason == Reason::Audit);
    let decided = standing.label().filter(|label| label.source == Source::Human);
    Ok(decided.map(|decided| Some(decided.label)).or(is_skipped.then_some(None)))
}

/// An audit, cut to the part that has been worked through.
pub struct Findings {
    pub audit: Audit,
    /// For each of the first posts drawn, its label unless it was skipped or passed over.
    pub truths: Vec<Option<Label>>,
}

/// What an audit measured.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Measured {
    pub drawn: usize,
    pub answered: usize,
    pub skipped: usize,
    /// The share of queued posts whose labels were right at the draw, and its bounds.
    right: [f64; 3],
    queued: f64,
    labelled: f64,
    expected_errors: Option<f64>,
}

impl Findings {
    /// The latest audit that is finished, or else the one with the most answers.
    pub fn best(project: &Project) -> Result<Option<Findings>> {
        let mut best: Option<Findings> = None;
        for audit in project.audits()? {
            let mut answers =
                audit.drawn.iter().map(|drawn| answer(project, drawn.post)).collect::<Result<Vec<_>>>()?;
            // Posts far down the list that happened to be reviewed as close calls are no random sample.
            let credit = answers.iter().scan(0, |credit, answer| {
                *credit += if answer.is_some() { 1 } else { -3 };
                Some(*credit)
            });
            let length = (0..)
                .zip([0].into_iter().chain(credit))
                .max_by_key(|&(_, credit)| credit)
                .map_or(0, |(length, _)| length);
            answers.truncate(length);
            let findings = Findings { truths: answers.into_iter().map(Option::flatten).collect(), audit };
            let is_finished = length == findings.audit.drawn.len();
            if length > best.as_ref().map_or(0, |best| best.truths.len()) {
                best = Some(findings);
            }
            if is_finished {
                break;
            }
        }
        Ok(best)
    }

    pub fn measured(&self, labels: &crate::label::Labels) -> Measured {
        let pairs = self.audit.drawn.iter().zip(&self.truths);
        let right =
            pairs.filter(|(drawn, truth)| truth.map(|truth| labels.place(truth)) == Some(drawn.guess)).count() as f64;
        let (size, answered, queued) =
            (self.truths.len() as f64, self.truths.iter().flatten().count(), queued(&self.audit));
        let bounds = |right: f64| wilson(right / size, size, size / queued);
        Measured {
            drawn: self.audit.drawn.len(),
            answered,
            skipped: self.truths.len() - answered,
            right: [right / answered.max(1) as f64, bounds(right).0, bounds(right + size - answered as f64).1],
            queued,
            labelled: self.audit.labelled.len() as f64,
            expected_errors: self.audit.expected_errors,
        }
    }
}

impl Measured {
    /// Of all merged labels, at the draw.
    pub fn accuracy(&self) -> Estimate {
        let [estimate, low, high] = self.right;
        Estimate { estimate, low: Some(low), high: Some(high) }
            .map(|right| (self.labelled + right * self.queued) / (self.labelled + self.queued))
    }

    /// The audit's share of errors in the queue, if it has enough answers.
    pub fn error_rate(&self) -> Option<f64> {
        (self.answered >= FEWEST_ANSWERS).then_some(1.0 - self.right[0])
    }

    /// How many errors there really are for each that the model expects.
    pub fn errors_per_expected(&self) -> Option<f64> {
        Some(self.error_rate()? * self.queued / self.expected_errors.filter(|&errors| errors > 0.0)?)
    }
}
