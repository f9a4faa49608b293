//! Work in the background. Retraining has two stages, so that the quick one never waits for the slow one: fit a model,
//! then survey all posts with it. Each ends by sending a whole new snapshot.

use std::sync::atomic::{AtomicI64, AtomicU64, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result};

use super::job;
use super::snapshot::Snapshot;
use crate::model::Options;
use crate::parallel::cores;
use crate::progress::{Progress, Reporter};
use crate::review::encode::{self, Vectors};
use crate::review::survey::{self, Cancelled, HEAD};
use crate::review::train;
use crate::store::{Project, Seq, State};

pub enum News {
    Snapshot(Snapshot),
    /// How many posts have been encoded, of how many.
    Encoded(usize, usize),
    /// How many megabytes of the encoder have come.
    Downloading(u64),
    Obtained,
    NoEncoder(anyhow::Error),
}

type Tell<'a> = job::Tell<'a, News>;

/// A newer model stops a survey, unless the last whole one is this many decisions or batches of vectors behind. So a
/// large project's counts and queue keep up, however fast the reviewer is.
const MOST_BEHIND: i64 = 50;

/// Dropping it ends its work.
pub struct Retrainer {
    open: Arc<dyn Fn() -> Result<Project> + Send + Sync>,
    fits: Sender<()>,
    /// The latest edition that has been asked for. A survey of an earlier one is of no use.
    edition: Arc<AtomicI64>,
    tell: Sender<Result<News>>,
    news: Receiver<Result<News>>,
}

/// One core is left for the keys and the next fit.
fn spare_cores() -> usize {
    (cores() - 1).max(1)
}

impl Retrainer {
    pub fn start(project: &Project, first: &Snapshot) -> Self {
        let ((fits, fit_requests), (surveys, survey_requests)) = (mpsc::channel(), mpsc::channel());
        let (tell, news) = mpsc::channel();
        let edition = Arc::new(AtomicI64::new(first.trained.state.edition));
        let retrainer = Retrainer { open: Arc::new(project.opener()), fits, edition: edition.clone(), tell, news };
        // Snapshots are made and sent under this lock, so each builds on the one before.
        let latest = Arc::new(Mutex::new(first.clone()));
        if first.survey.model_state != first.trained.state {
            let _ = surveys.send(());
        }

        let shared = latest.clone();
        retrainer.on_request(fit_requests, move |project, tell| {
            let trained = Arc::new(train::fit(project)?);
            let mut latest = shared.lock().unwrap();
            // Drop this model if the labels have changed: the session will restart with a new retrainer.
            if trained.classifier.labels != latest.trained.classifier.labels {
                return Ok(());
            }
            *latest = latest.with_model(project, trained)?;
            let _ = surveys.send(());
            tell(News::Snapshot(latest.clone()))
        });
        retrainer.on_request(survey_requests, move |project, tell| {
            let trained = latest.lock().unwrap().trained.clone();
            project.reload()?;
            if *project.labels() != trained.classifier.labels {
                return Ok(());
            }
            let (last, now) = (latest.lock().unwrap().survey.state, trained.state);
            let is_overdue = now.decision - last.decision + now.vectors - last.vectors >= MOST_BEHIND;
            let is_newest = || Arc::ptr_eq(&latest.lock().unwrap().trained, &trained);
            let is_wanted = || edition.load(Ordering::Relaxed) <= now.edition && (is_overdue || is_newest());
            let survey = match survey::take(project, &trained, HEAD, spare_cores(), is_wanted) {
                Err(error) if error.is::<Cancelled>() => return Ok(()),
                survey => survey?,
            };
            project.checkpoint();
            let mut latest = latest.lock().unwrap();
            *latest = latest.with_survey(project, survey)?;
            tell(News::Snapshot(latest.clone()))
        });
        retrainer
    }

    /// Asks for a snapshot of the project, which has come to `state`.
    pub fn retrain(&self, state: State) {
        self.edition.store(state.edition, Ordering::Relaxed);
        // A thread that has stopped has sent its error.
        let _ = self.fits.send(());
    }

    /// Encodes the posts that lack a vector, those of `first` before the rest.
    pub fn encode(&self, encoder: &str, first: Vec<Seq>) {
        let vectors = Vectors::new(encoder);
        self.spawn(move |project, tell| {
            let outcome = vectors.fill(project, &first, spare_cores(), |done, all| tell(News::Encoded(done, all)));
            outcome.or_else(|error| tell(News::NoEncoder(error)))
        });
    }

    /// It sets the project's option itself, since this session may have been replaced by then.
    pub fn obtain_encoder(&self, name: &'static str) {
        let progress = Reporter::new(Download { tell: self.tell.clone(), bytes: AtomicU64::new(0) });
        self.spawn(move |project, tell| match encode::obtain(name, &progress) {
            Ok(name) => {
                project.set_options(&Options { encoder: Some(name), ..project.options()? })?;
                tell(News::Obtained)
            }
            Err(error) => tell(News::NoEncoder(error)),
        });
    }

    pub fn news(&self) -> Option<Result<News>> {
        Some(self.news.try_recv().ok()?.context("background work failed; every decision is stored"))
    }

    /// Runs `work` again for any requests that came while it ran. They carry nothing, since waiting models would fill the memory.
    fn on_request(&self, requests: Receiver<()>, work: impl Fn(&mut Project, Tell) -> Result<()> + Send + 'static) {
        self.spawn(move |project, tell| {
            requests.iter().try_for_each(|()| {
                requests.try_iter().for_each(drop);
                work(project, tell)
            })
        });
    }

    fn spawn(&self, work: impl FnOnce(&mut Project, Tell) -> Result<()> + Send + 'static) {
        let open = self.open.clone();
        job::spawn(move || open(), self.tell.clone(), work);
    }
}

/// Tells of each further megabyte.
struct Download {
    tell: Sender<Result<News>>,
    bytes: AtomicU64,
}

impl Progress for Download {
    fn begin(&self, _: &str, _: Option<u64>) {}

    fn advance(&self, amount: u64) {
        let before = self.bytes.fetch_add(amount, Ordering::Relaxed);
        let megabytes = (before + amount) / 1_000_000;
        if megabytes > before / 1_000_000 {
            let _ = self.tell.send(Ok(News::Downloading(megabytes)));
        }
    }

    fn end(&self) {}

    fn note(&self, _: &str) {}
}

impl Drop for Retrainer {
    fn drop(&mut self) {
        self.edition.store(i64::MAX, Ordering::Relaxed);
    }
}
