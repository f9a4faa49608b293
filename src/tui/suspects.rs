//! Counts the suspects now and then, so that the pane can say when they are worth a look.

use std::ops::Range;
use std::time::Duration;

use crate::review::session::{Heard, Job, Session};
use crate::review::suspects;

/// Suspects are counted automatically only for this many labels. With fewer, the model is too weak to dispute any. With
/// more, counting takes seconds.
const LABELS: Range<usize> = 100..50_000;
const LABELS_BETWEEN_COUNTS: usize = 50;
/// The pane speaks up for this many more suspects than the reviewer last left.
const WORTH_A_LOOK: usize = 3;

#[derive(Default)]
pub struct Watch {
    counting: Option<Job<usize>>,
    /// How many labels there were at the last count.
    counted_at: usize,
    suspects: usize,
    /// How many suspects were left when the reviewer last had the list open.
    left: usize,
}

impl Watch {
    /// Returns whether there is a new count. One that fails is not shown; listing the suspects would report its error.
    pub fn refresh(&mut self, session: &Session) -> bool {
        let Some(counting) = &self.counting else {
            let counts = session.counts();
            let labels = counts.posts.saturating_sub(counts.queued());
            // After a large step, the counts are right only once the posts have been surveyed again.
            if !session.is_retraining()
                && LABELS.contains(&labels)
                && labels.abs_diff(self.counted_at) >= LABELS_BETWEEN_COUNTS
            {
                self.counted_at = labels;
                self.counting =
                    Some(Job::start(session.project(), |project, tell| tell(suspects::find(project)?.len())));
            }
            return false;
        };
        match counting.listen(Duration::ZERO) {
            Ok(Heard::Nothing) => return false,
            Ok(Heard::Result(suspects)) => self.suspects = suspects,
            Ok(Heard::Ended) | Err(_) => {}
        }
        self.counting = None;
        true
    }

    pub fn is_counting(&self) -> bool {
        self.counting.is_some()
    }

    pub fn worth_a_look(&self) -> bool {
        self.suspects >= self.left + WORTH_A_LOOK
    }

    /// To be called while the reviewer has the list open, with its length.
    pub fn note_seen(&mut self, suspects: usize) {
        self.suspects = suspects;
        self.left = suspects;
        self.counting = None;
    }
}
