//! Work in the background. Retraining has two stages, so that the quick one never waits for the slow
//! one: fit and reorder the head of the queue, then survey all posts.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;

use anyhow::{Result, anyhow};

use crate::parallel::cores;
use crate::review::browse::Index;
use crate::review::encode::Vectors;
use crate::review::order::{self, Candidate};
use crate::review::survey::{self, HEAD, Survey};
use crate::review::train::{self, Trained};
use crate::store::{Project, Seq, State};

pub enum News {
    Fitted {
        trained: Arc<Trained>,
        head: Vec<Candidate>,
    },
    Surveyed {
        survey: Box<Survey>,
        model_state: State,
    },
    /// How many posts have been encoded, of how many.
    Encoded(usize, usize),
    NoEncoder(anyhow::Error),
    Indexed(Index),
    Suspects(Vec<Seq>),
}

pub struct Retrainer {
    path: PathBuf,
    fits: Sender<Vec<Candidate>>,
    surveys: Sender<Arc<Trained>>,
    tell: Sender<Result<News>>,
    news: Receiver<Result<News>>,
}

/// One core is left for the keys and the next fit.
fn spare_cores() -> usize {
    (cores() - 1).max(1)
}

impl Retrainer {
    pub fn start(project: &Project) -> Self {
        let ((fits, fit_requests), (surveys, survey_requests), (tell, news)) =
            (mpsc::channel(), mpsc::channel(), mpsc::channel());
        let retrainer = Retrainer { path: project.path().into(), fits, surveys, tell, news };
        retrainer.on_latest(fit_requests, |project, mut head| {
            let trained = Arc::new(train::fit(project)?);
            project.read(|project| order::rescore(project, &trained.classifier, &mut head))?;
            Ok(News::Fitted { head, trained })
        });
        retrainer.on_latest(survey_requests, |project, trained| {
            let survey = Box::new(survey::take(project, &trained.classifier, HEAD, spare_cores())?);
            project.checkpoint();
            Ok(News::Surveyed { survey, model_state: trained.state })
        });
        retrainer
    }

    /// Asks for a new model, and for `head` in the order that it gives.
    pub fn fit(&self, head: Vec<Candidate>) {
        // A thread that has stopped has sent its error.
        let _ = self.fits.send(head);
    }

    pub fn survey(&self, trained: Arc<Trained>) {
        let _ = self.surveys.send(trained);
    }

    /// Encodes the posts that lack a vector, those of `first` before the rest.
    pub fn encode(&self, encoder: &str, first: Vec<Seq>) {
        let vectors = Vectors::new(encoder);
        self.spawn(move |project, tell| {
            let outcome = vectors.fill(project, &first, spare_cores(), |done, all| tell(News::Encoded(done, all)));
            outcome.or_else(|error| tell(News::NoEncoder(error)))
        });
    }

    pub fn once(&self, work: impl FnOnce(&mut Project) -> Result<News> + Send + 'static) {
        self.spawn(|project, tell| tell(work(project)?));
    }

    pub fn news(&self) -> Result<Option<News>> {
        self.news.try_recv().ok().transpose()
    }

    /// One job runs, one waits, and a newer request replaces the waiting one.
    fn on_latest<Job: Send + 'static>(&self, jobs: Receiver<Job>, work: fn(&mut Project, Job) -> Result<News>) {
        self.spawn(move |project, tell| {
            jobs.iter().try_for_each(|job| tell(work(project, jobs.try_iter().last().unwrap_or(job))?))
        });
    }

    /// Runs `work` with a connection of its own. Telling fails once nobody listens, which ends the work.
    fn spawn(&self, work: impl FnOnce(&mut Project, &dyn Fn(News) -> Result<()>) -> Result<()> + Send + 'static) {
        let (path, sender) = (self.path.clone(), self.tell.clone());
        thread::spawn(move || {
            let tell = |news| sender.send(Ok(news)).map_err(|_| anyhow!("the pane has closed"));
            let outcome = catch_unwind(AssertUnwindSafe(|| work(&mut Project::open(&path)?, &tell)));
            if let Err(error) = outcome.unwrap_or_else(|_| Err(anyhow!("a fault in closecall"))) {
                let _ = sender.send(Err(error.context("background work failed; every decision is stored")));
            }
        });
    }
}
