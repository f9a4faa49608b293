//! Work that may take seconds in a large project, and so runs beside the pane.

use std::time::Duration;

use anyhow::Result;

use super::app::App;
use crate::review::session::{Heard, Job};
use crate::store::Project;

/// Work that ends this soon is waited for, and so seems to take no time.
pub const PROMPTLY: Duration = Duration::from_millis(150);

type Ending = Box<dyn FnOnce(&mut App) -> Result<()> + Send>;

#[derive(Clone, Copy, PartialEq)]
pub enum Reviewing {
    GoesOn,
    /// The chore writes to the log, or changes what is reviewed. The reviewer can still look around.
    Waits,
}

pub struct Chore {
    doing: &'static str,
    reviewing: Reviewing,
    job: Job<Ending>,
}

impl Chore {
    pub fn in_words(&self) -> String {
        self.job.percent_done().map_or(self.doing.into(), |percent| format!("{} {percent}%", self.doing))
    }
}

impl App {
    /// Runs `work` in the background, and then gives its result to `then`.
    pub(super) fn start<T: Send + 'static>(
        &mut self,
        doing: &'static str,
        reviewing: Reviewing,
        work: impl FnOnce(&mut Project) -> Result<T> + Send + 'static,
        then: impl FnOnce(&mut App, T) -> Result<()> + Send + 'static,
    ) {
        if reviewing == Reviewing::Waits {
            self.wait_for_writing();
        }
        let job = Job::<Ending>::start(self.session.project(), |project, tell| {
            let result = work(project)?;
            tell(Box::new(|app| then(app, result)))
        });
        self.end_or_keep(Chore { doing, reviewing, job }, PROMPTLY);
    }

    /// Returns whether there were any, ended or not.
    pub(super) fn attend_to_chores(&mut self) -> bool {
        let had_any = !self.chores.is_empty();
        // A chore's `Ending` callback may clear `self.chores`, so take them one at a time.
        for _ in 0..self.chores.len() {
            if let Some(chore) = self.chores.pop_front() {
                self.change_unasked(|app| app.end_or_keep(chore, Duration::ZERO));
            }
        }
        had_any
    }

    pub(super) fn must_reviewing_wait(&self) -> bool {
        self.chores.iter().any(|chore| chore.reviewing == Reviewing::Waits)
    }

    pub(super) fn wait_for_writing(&mut self) {
        while let Some(at) = self.chores.iter().position(|chore| chore.reviewing == Reviewing::Waits)
            && let Some(chore) = self.chores.remove(at)
        {
            self.end_or_keep(chore, PROMPTLY);
        }
    }

    fn end_or_keep(&mut self, chore: Chore, timeout: Duration) {
        let outcome = chore.job.listen(timeout).and_then(|heard| match heard {
            Heard::Result(ending) => ending(self),
            Heard::Nothing => {
                self.chores.push_back(chore);
                Ok(())
            }
            Heard::Ended => Ok(()),
        });
        outcome.unwrap_or_else(|error| self.fail(&error));
    }
}
