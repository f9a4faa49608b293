//! Work that runs beside the pane, on a thread and a connection of its own.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use anyhow::{Result, anyhow};

use crate::progress::{Progress, Reporter};
use crate::store::Project;

/// Gives a job's results to whoever holds it. That fails once the job has been dropped, which ends the work.
pub type Tell<'a, T> = &'a dyn Fn(T) -> Result<()>;

pub struct Job<T> {
    results: Receiver<Result<T>>,
    meter: Arc<Meter>,
}

pub enum Heard<T> {
    Result(T),
    Nothing,
    Ended,
}

impl<T: Send + 'static> Job<T> {
    pub fn start(project: &Project, work: impl FnOnce(&mut Project, Tell<T>) -> Result<()> + Send + 'static) -> Self {
        let (sender, results) = mpsc::channel();
        let meter = Arc::<Meter>::default();
        let progress = Reporter::new(meter.clone());
        let work = |project: &mut Project, tell: Tell<T>| {
            project.report_to(progress);
            work(project, tell)
        };
        spawn(project.opener(), sender, work);
        Job { results, meter }
    }

    pub fn listen(&self, timeout: Duration) -> Result<Heard<T>> {
        match self.results.recv_timeout(timeout) {
            Ok(result) => result.map(Heard::Result),
            Err(RecvTimeoutError::Timeout) => Ok(Heard::Nothing),
            Err(RecvTimeoutError::Disconnected) => Ok(Heard::Ended),
        }
    }

    /// Of its current stage, if the length of that is known.
    pub fn percent_done(&self) -> Option<u64> {
        Some((100 * self.meter.done.load(Relaxed)).checked_div(self.meter.length.load(Relaxed))?.min(99))
    }
}

/// Runs `work` on a new thread. What it tells, and any error or panic that ends it, goes to `sender`.
pub(super) fn spawn<T: Send + 'static>(
    open: impl FnOnce() -> Result<Project> + Send + 'static,
    sender: mpsc::Sender<Result<T>>,
    work: impl FnOnce(&mut Project, Tell<T>) -> Result<()> + Send + 'static,
) {
    std::thread::spawn(move || {
        let tell = |result| sender.send(Ok(result)).map_err(|_| anyhow!("nobody is waiting for this"));
        let outcome = catch_unwind(AssertUnwindSafe(|| work(&mut open()?, &tell)));
        if let Err(error) = outcome.unwrap_or_else(|_| Err(anyhow!("a fault in closecall"))) {
            let _ = sender.send(Err(error));
        }
    });
}

#[derive(Default)]
struct Meter {
    done: AtomicU64,
    /// 0 if it is not known.
    length: AtomicU64,
}

impl Progress for Arc<Meter> {
    fn begin(&self, _: &str, length: Option<u64>) {
        self.done.store(0, Relaxed);
        self.length.store(length.unwrap_or(0), Relaxed);
    }

    fn advance(&self, amount: u64) {
        self.done.fetch_add(amount, Relaxed);
    }

    fn end(&self) {}

    fn note(&self, _: &str) {}
}
