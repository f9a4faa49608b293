//! What people have answered to an audit.

use std::collections::BTreeSet;

use anyhow::Result;
use foldhash::HashSet;
use serde::{Deserialize, Serialize};

use crate::label::Label;
use crate::measure::estimate::{Estimate, wilson};
use crate::store::{Audit, Project, Reason, Seq};

/// An unfinished audit counts once this many of its posts have been worked through.
const FEWEST_WORKED: usize = 30;
/// An audit is worked through up to the post where answers, less this many for each unanswered post, are highest.
const ANSWERS_FOR_EACH_GAP: i64 = 3;

/// The posts that some audit has drawn, and that have no answer yet.
pub fn open_posts(project: &Project) -> Result<HashSet<Seq>> {
    let open = project.audits()?.iter().map(|audit| unanswered(project, audit)).collect::<Result<Vec<_>>>()?;
    Ok(open.into_iter().flatten().collect())
}

/// The posts in the parts of audits that have been worked through, which are a random sample.
pub fn worked_posts(project: &Project) -> Result<BTreeSet<Seq>> {
    let all = Findings::of_all_audits(project)?;
    Ok(all.iter().flat_map(|findings| &findings.audit.drawn[..findings.truths.len()]).map(|drawn| drawn.post).collect())
}

pub(super) fn unanswered(project: &Project, audit: &Audit) -> Result<Vec<Seq>> {
    let open = audit.drawn.iter().zip(answers(project, audit)?).filter(|(_, answer)| answer.is_none());
    Ok(open.map(|(drawn, _)| drawn.post).collect())
}

/// Some(None) is a skip in an audit. A skip while reviewing close calls is no answer, and nor is a bulk label.
fn answers(project: &Project, audit: &Audit) -> Result<Vec<Option<Option<Label>>>> {
    let answer = |post: Seq| {
        let standing = project.standing_on(post)?;
        let is_skipped = standing.verdicts.iter().any(|verdict| verdict.reason == Reason::Audit);
        Ok(standing.reading().map(Some).or(is_skipped.then_some(None)))
    };
    audit.drawn.iter().map(|drawn| answer(drawn.post)).collect()
}

/// An audit, cut to the part that has been worked through.
pub(super) struct Findings {
    pub audit: Audit,
    /// For each of the first posts drawn, its label unless it was skipped or passed over.
    pub truths: Vec<Option<Label>>,
}

impl Findings {
    /// The latest first.
    pub fn of_all_audits(project: &Project) -> Result<Vec<Findings>> {
        project.audits()?.into_iter().map(|audit| Findings::new(project, audit)).collect()
    }

    /// Posts far down the list that happened to be reviewed as close calls are no random sample.
    fn new(project: &Project, audit: Audit) -> Result<Findings> {
        let answers = answers(project, &audit)?;
        let mut credit = 0;
        let mut most_credit = 0;
        let mut worked = 0;
        for (place, answer) in answers.iter().enumerate() {
            credit += if answer.is_some() { 1 } else { -ANSWERS_FOR_EACH_GAP };
            if credit > most_credit {
                (most_credit, worked) = (credit, place + 1);
            }
        }
        Ok(Findings { truths: answers[..worked].iter().map(|answer| answer.flatten()).collect(), audit })
    }

    /// Whether there are enough answers to estimate anything from.
    pub fn counts(&self) -> bool {
        self.truths.len() >= FEWEST_WORKED.min(self.audit.drawn.len()) && self.truths.iter().any(Option::is_some)
    }

    /// The part of its sample that has been worked through.
    pub fn progress(&self) -> f64 {
        self.truths.len() as f64 / self.audit.drawn.len() as f64
    }

    /// The accuracy of all merged labels when the audit was drawn. Skipped posts count as wrong for the lower bound,
    /// and as right for the upper.
    fn accuracy(&self, project: &Project) -> Estimate {
        let [mut right, mut wrong, mut skipped, mut squares] = [0.0; 4];
        for (drawn, truth) in self.audit.drawn.iter().zip(&self.truths) {
            let weight = (drawn.chance * self.progress()).recip();
            squares += weight * (weight - 1.0);
            match truth {
                Some(label) if *label == project.heir_of(&drawn.label) => right += weight,
                Some(_) => wrong += weight,
                None => skipped += weight,
            }
        }
        let all = right + wrong + skipped;
        let bounds = |right: f64| wilson(right / all, all * all / squares);
        let read = self.audit.read_posts as f64;
        let unread = self.audit.unread_posts as f64;
        Estimate::within(right / (right + wrong), (bounds(right).0, bounds(right + skipped).1))
            .map(|share| (read + share * unread) / (read + unread))
    }
}

/// What a project's audits have measured, all together.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Measured {
    pub audits: usize,
    pub drawn: usize,
    pub answered: usize,
    pub skipped: usize,
    /// The share of merged labels that were right at the draw of the latest audit with enough answers.
    pub accuracy: Option<Estimate>,
}

impl Measured {
    /// None until some audit has been begun.
    pub fn of(project: &Project) -> Result<Option<Measured>> {
        let mut all = Findings::of_all_audits(project)?;
        all.retain(|findings| !findings.truths.is_empty());
        let truths = || all.iter().flat_map(|findings| &findings.truths);
        Ok((!all.is_empty()).then(|| Measured {
            audits: all.len(),
            drawn: all.iter().map(|findings| findings.audit.drawn.len()).sum(),
            answered: truths().flatten().count(),
            skipped: truths().filter(|truth| truth.is_none()).count(),
            accuracy: all.iter().find(|findings| findings.counts()).map(|findings| findings.accuracy(project)),
        }))
    }
}

/// Audits that measure nothing.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Unused {
    /// How many were drawn before a label was added.
    pub outdated: usize,
    /// The size of the latest, if nobody has begun it.
    pub waiting: Option<usize>,
}

impl Unused {
    pub fn of(project: &Project) -> Result<Unused> {
        let usable = Findings::of_all_audits(project)?;
        Ok(Unused {
            outdated: project.audits_of_any_labels()?.len() - usable.len(),
            waiting: usable.first().filter(|latest| latest.truths.is_empty()).map(|latest| latest.audit.drawn.len()),
        })
    }
}
