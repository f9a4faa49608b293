//! Makes a project's model from what people have said. A prediction is never a training label.

use std::collections::VecDeque;

use anyhow::Result;
use foldhash::HashSet;

use super::known::each_labelled;
use crate::label::Source;
use crate::model::{Classifier, Example, Options, Training};
use crate::store::{Project, State};

const KEPT_AS: &str = "model";
/// Past this many labels, training takes the latest decisions and then the latest imports.
pub const MOST_EXAMPLES: usize = 200_000;
/// A fixed sample keeps retraining as quick for a million posts as for a few thousand.
const QUEUE_SAMPLE: usize = 3000;

/// A model, and the state of the project that it was made from.
pub struct Trained {
    pub classifier: Classifier,
    pub state: State,
}

fn gather(project: &mut Project) -> Result<(Training, Options)> {
    let (mut labelled, mut decided) = (VecDeque::new(), HashSet::default());
    each_labelled(project, |stored, label, source| {
        decided.extend((source == Source::Human).then_some(stored.seq));
        labelled.push_back((stored.post, label));
        if labelled.len() > MOST_EXAMPLES {
            labelled.pop_front();
        }
    })?;
    let (mut examples, mut irrelevant) = (Vec::new(), Vec::new());
    for (post, label) in labelled {
        match label.class() {
            Some(class) => examples.push(Example { post, class }),
            None => irrelevant.push(post),
        }
    }
    let options = project.options()?;
    let unlabelled = |size, background| {
        let posts = project.sample(size, background)?.into_iter().filter(|stored| !decided.contains(&stored.seq));
        anyhow::Ok(posts.map(|stored| stored.post).collect())
    };
    let training = Training {
        labels: project.labels().clone(),
        examples,
        irrelevant,
        queued: unlabelled(QUEUE_SAMPLE, false)?,
        background: unlabelled(if options.self_train { MOST_EXAMPLES } else { 0 }, true)?,
    };
    Ok((training, options))
}

/// Trains afresh, and stores nothing.
pub fn fit(project: &mut Project) -> Result<Trained> {
    let (state, (training, options)) = project.read(|project| Ok((project.state()?, gather(project)?)))?;
    Ok(Trained { classifier: Classifier::fit(&training, &options), state })
}

/// The project's model, retrained first if anything has changed.
pub fn current(project: &mut Project) -> Result<Trained> {
    let state = project.state()?;
    if let Some(classifier) = kept(project, Some(state))? {
        return Ok(Trained { classifier, state });
    }
    let trained = fit(project)?;
    project.keep(KEPT_AS, trained.state, &trained.classifier.to_bytes()?)?;
    Ok(trained)
}

/// The model whose answers were last given out, which is what a script's decisions respond to.
pub fn last_used(project: &mut Project) -> Result<Classifier> {
    kept(project, None)?.map_or_else(|| Ok(current(project)?.classifier), Ok)
}

/// A model that another version saved, or that is damaged, is as good as none.
fn kept(project: &Project, state: Option<State>) -> Result<Option<Classifier>> {
    Ok(project.kept(KEPT_AS, state)?.and_then(|bytes| Classifier::from_bytes(&bytes).ok()))
}
