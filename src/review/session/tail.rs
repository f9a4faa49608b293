//! What the log has gained since a survey, whoever wrote it.

use std::collections::BTreeMap;

use anyhow::Result;

use crate::label::Source;
use crate::model::Classifier;
use crate::review::counts::Counts;
use crate::review::survey::Survey;
use crate::store::{Action, Project, Seq, Standing, State};
use crate::text::duplicate::{Group, Grouper};

/// Of a larger step, the pane follows only this many rows; the next survey has the rest.
pub const MOST_FOLLOWED: usize = 2000;

#[derive(Default)]
pub struct Tail {
    /// The state of the project when it was read.
    pub state: State,
    changes: BTreeMap<Seq, Change>,
}

/// What has become of one post.
#[derive(Clone, Copy)]
struct Change {
    group: Group,
    /// Where its label was from at the survey, and is from now. A duplicate's label counts as the model's here.
    before: Source,
    now: Source,
    /// The step of its latest skip; 0 if it has none.
    skipped: i64,
    /// How many queued posts it stands for, and what the model says of them.
    covers: usize,
    is_close: bool,
}

impl Tail {
    /// `earlier` is a tail of the same survey and model. What it has of a post that is not decided since is kept, so a
    /// key costs the same however long the next survey takes.
    pub fn read(project: &mut Project, survey: &Survey, classifier: &Classifier, earlier: &Tail) -> Result<Tail> {
        project.read(|project| {
            let mut predict = classifier.predictor();
            let mut grouper = Grouper::default();
            let place = survey.state.decision;
            let source = |standing: &Standing| standing.label().map_or(Source::Model, |label| label.source);
            let (state, mut known) = (project.state()?, BTreeMap::new());
            if earlier.state.edition == state.edition && state.decision - earlier.state.decision <= MOST_FOLLOWED as i64
            {
                known = earlier.changes.clone();
                for post in project.posts_decided_since(earlier.state.decision, MOST_FOLLOWED)? {
                    known.remove(&post);
                }
            }
            let mut change = |post: Seq| -> Result<Change> {
                if let Some(&change) = known.get(&post) {
                    return Ok(change);
                }
                let stored = project.sure_post(post)?;
                let standing = project.standing_on(post)?;
                let prediction = predict(&stored.post);
                let skip = standing.verdicts.iter().rfind(|verdict| verdict.action == Action::Skip);
                let candidate = survey.ranking.iter().find(|candidate| candidate.seq == post);
                Ok(Change {
                    group: grouper.unit(&stored.post, post),
                    before: source(&project.standing_then(post, place)?),
                    now: source(&standing),
                    skipped: skip.map_or(0, |skip| skip.step),
                    covers: candidate.map_or(1, |candidate| candidate.covers as usize),
                    is_close: classifier.is_close(&prediction),
                })
            };
            let posts = project.posts_decided_since(place, MOST_FOLLOWED)?.into_iter();
            Ok(Tail { state, changes: posts.map(|post| Ok((post, change(post)?))).collect::<Result<_>>()? })
        })
    }

    /// For when the survey or the model has been replaced.
    pub fn forget_changes(&mut self) {
        self.changes.clear();
    }

    /// Whether some post of the group has been labelled, or skipped at a step after `skipped_after`.
    pub fn sets_aside(&self, group: Group, skipped_after: i64) -> bool {
        let mut of_group = self.changes.values().filter(|change| change.group == group);
        of_group.any(|change| change.now.is_a_persons() || change.skipped > skipped_after)
    }

    /// The survey's counts, brought up to date. The expected accuracy waits for the next survey.
    pub fn applied_to(&self, mut counts: Counts) -> Counts {
        for change in self.changes.values().filter(|change| change.before != change.now) {
            counts.move_posts(1, change.before, change.now);
            // 1 if the post has left the queue, and -1 if it has come back.
            let left = isize::from(change.before == Source::Model) - isize::from(change.now == Source::Model);
            if left > 0 {
                counts.move_posts(change.covers - 1, Source::Model, Source::Duplicate);
            }
            let gained = -left * change.covers as isize;
            if change.is_close {
                counts.close_calls = counts.close_calls.saturating_add_signed(gained);
            }
        }
        counts
    }
}
