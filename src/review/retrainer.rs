//! Retraining in the background, in two stages so that the quick one never waits for the slow one:
//! fit and reorder the head of the queue, then survey all posts.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;

use anyhow::{Result, anyhow};

use super::order::{Candidate, Tier};
use super::survey::{self, HEAD, Survey};
use super::train::{self, Trained};
use crate::parallel::cores;
use crate::store::{Project, State};

pub enum News {
    Fitted { trained: Arc<Trained>, head: Vec<Candidate> },
    Surveyed { survey: Survey, model_state: State, labels_changed: Option<usize> },
}

pub struct Retrainer {
    requests: Sender<Vec<Candidate>>,
    surveys: Sender<Arc<Trained>>,
    news: Receiver<Result<News>>,
}

impl Retrainer {
    pub fn start(project: &Project) -> Result<Self> {
        let (tell, news) = mpsc::channel();
        let (mut fitting, mut surveying) = (Project::open(project.path())?, Project::open(project.path())?);
        let mut before: Option<Survey> = None;
        let surveys = spawn_on_latest(tell.clone(), move |trained: Arc<Trained>| {
            // One core is left for the keys and the next fit.
            let mut survey = survey::take(&mut surveying, &trained.classifier, HEAD, (cores() - 1).max(1))?;
            let labels_changed = before.as_ref().map(|before| changed_labels(before, &survey));
            before = Some(Survey { labels: std::mem::take(&mut survey.labels), ..survey.clone() });
            surveying.checkpoint()?;
            Ok(News::Surveyed { survey, model_state: trained.state, labels_changed })
        });
        let requests = spawn_on_latest(tell, move |head: Vec<Candidate>| {
            let trained = Arc::new(train::fit(&mut fitting)?);
            Ok(News::Fitted { head: fitting.read(|project| rescore(project, &trained, head))?, trained })
        });
        Ok(Retrainer { requests, surveys, news })
    }

    /// Asks for a new model, and for `head` in the order that it gives.
    pub fn fit(&self, head: Vec<Candidate>) {
        // A thread that has stopped has sent its error.
        let _ = self.requests.send(head);
    }

    pub fn survey(&self, trained: Arc<Trained>) {
        let _ = self.surveys.send(trained);
    }

    pub fn news(&self) -> Result<Option<News>> {
        self.news.try_recv().ok().transpose()
    }
}

/// One job runs, one waits, and a newer request replaces the waiting one.
fn spawn_on_latest<Job: Send + 'static>(
    tell: Sender<Result<News>>,
    mut work: impl FnMut(Job) -> Result<News> + Send + 'static,
) -> Sender<Job> {
    let (requests, jobs) = mpsc::channel();
    thread::spawn(move || {
        while let Ok(job) = jobs.recv() {
            let latest = jobs.try_iter().last().unwrap_or(job);
            let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| work(latest)));
            if tell
                .send(outcome.unwrap_or_else(|_| Err(anyhow!("retraining failed; every decision is stored"))))
                .is_err()
            {
                break;
            }
        }
    });
    requests
}

fn rescore(project: &Project, trained: &Trained, mut head: Vec<Candidate>) -> Result<Vec<Candidate>> {
    let mut predict = trained.classifier.predictor();
    for candidate in head.iter_mut().filter(|candidate| candidate.tier != Tier::Covered) {
        if let Some(stored) = project.post(candidate.seq)? {
            let covers = candidate.covers;
            *candidate = Candidate::new(candidate.seq, candidate.skipped, &trained.classifier, &predict(&stored.post));
            candidate.covers = covers;
        }
    }
    head.sort_unstable_by(Candidate::rank);
    Ok(head)
}

fn changed_labels(before: &Survey, after: &Survey) -> usize {
    before.labels.iter().zip(&after.labels).filter(|(before, after)| before != after).count()
}
