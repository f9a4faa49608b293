//! All that the background has worked out, as of one place in the log.

use std::sync::Arc;

use anyhow::Result;

use super::tail::MOST_FOLLOWED;
use crate::label::Source;
use crate::review::order::{self, Candidate};
use crate::review::survey::{self, Survey};
use crate::review::train::{self, Trained};
use crate::store::{Project, State};

#[derive(Clone)]
pub struct Snapshot {
    pub trained: Arc<Trained>,
    /// Its state is the snapshot's place in the log. Surveying takes longer than training, so its model may be older.
    pub survey: Arc<Survey>,
    /// The survey's first candidates, in the order that `trained` gives them.
    pub head: Arc<[Candidate]>,
    /// How many of the model's labels the last retraining changed.
    pub labels_changed: Option<usize>,
}

impl Snapshot {
    /// The saved one, if only a few decisions have been made since; or else a new one.
    pub fn load(project: &mut Project) -> Result<Snapshot> {
        let now = project.state()?;
        let is_recent =
            |then: State| then.edition == now.edition && now.decision - then.decision <= MOST_FOLLOWED as i64;
        let (survey, trained) = match survey::kept(project, is_recent)?.zip(train::kept(project, is_recent)?) {
            Some(saved) => saved,
            None => survey::with_model(project)?,
        };
        Snapshot::new(project, Arc::new(trained), Arc::new(survey), None)
    }

    /// Keeps it for the next pane, unless the project has a survey that is up to date.
    pub fn save(&self, project: &Project) -> Result<()> {
        if survey::kept_current(project)?.is_none() {
            train::keep(project, &self.trained)?;
            survey::keep(project, &self.survey)?;
        }
        Ok(())
    }

    pub fn with_model(&self, project: &mut Project, trained: Arc<Trained>) -> Result<Snapshot> {
        Snapshot::new(project, trained, self.survey.clone(), self.labels_changed)
    }

    pub fn with_survey(&self, project: &mut Project, survey: Survey) -> Result<Snapshot> {
        let before = &self.survey;
        let is_comparable = survey.model_state != before.model_state
            && survey.edition_of_posts == before.edition_of_posts
            && !before.merged.is_empty();
        let pairs = before.merged.iter().zip(&survey.merged);
        let changed = pairs.filter(|((old, _), (new, source))| *source == Source::Model && old != new);
        let labels_changed = is_comparable.then(|| changed.count()).or(self.labels_changed);
        Snapshot::new(project, self.trained.clone(), Arc::new(survey.following(&before.history)), labels_changed)
    }

    fn new(
        project: &mut Project,
        trained: Arc<Trained>,
        survey: Arc<Survey>,
        labels_changed: Option<usize>,
    ) -> Result<Snapshot> {
        let mut head = survey.ranking.clone();
        if survey.model_state != trained.state {
            project.read(|project| order::rescore(project, &trained.classifier, &mut head))?;
        }
        Ok(Snapshot { trained, survey, head: head.into(), labels_changed })
    }
}
