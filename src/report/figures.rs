//! The estimates for one group of posts, and how they changed.

use crate::label::Labels;
use crate::measure::estimate::Estimate;
use crate::measure::group::Group;
use crate::measure::shares::Shares;

#[derive(Clone)]
pub struct Figures {
    pub posts: usize,
    /// An estimate of how many of them are irrelevant. The shares are of the others.
    pub irrelevant: usize,
    /// Empty if no post is relevant.
    pub of_class: Vec<Estimate>,
    pub net_polarity: Option<Estimate>,
}

pub struct Change {
    pub before: Figures,
    pub after: Figures,
    /// Of the posts of both. Each estimate is the later one less the earlier.
    pub difference: Figures,
}

/// Estimates any part of a project, with what the audits found for the whole of it.
pub(super) struct Estimator<'a> {
    pub whole: Shares<'a>,
    pub labels: &'a Labels,
}

impl Estimator<'_> {
    pub fn figures(&self, part: &Group) -> Figures {
        let shares = self.whole.of_part(part);
        let classes = if shares.has_relevant_posts() { self.labels.classes() } else { 0 };
        Figures {
            posts: part.posts,
            irrelevant: shares.irrelevant().round() as usize,
            of_class: (0..classes).map(|class| shares.share(class)).collect(),
            net_polarity: (classes > 0 && self.labels.is_polarity()).then(|| shares.net_polarity()),
        }
    }

    /// None unless there are relevant posts on both sides.
    pub fn change(&self, sides: &[Group; 2]) -> Option<Change> {
        let [before, after] = sides.each_ref().map(|side| self.figures(side));
        let change = |(after, before): (&Estimate, &Estimate)| after.change_from(*before);
        let difference = Figures {
            posts: before.posts + after.posts,
            irrelevant: before.irrelevant + after.irrelevant,
            of_class: after.of_class.iter().zip(&before.of_class).map(change).collect(),
            net_polarity: after.net_polarity.iter().zip(&before.net_polarity).map(change).next(),
        };
        (!difference.of_class.is_empty()).then_some(Change { before, after, difference })
    }
}
