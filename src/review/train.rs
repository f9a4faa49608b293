//! Makes a project's model from what people have said. A prediction is never a training label.

use std::collections::VecDeque;

use anyhow::Result;

use super::known::each_labelled;
use super::{encode, relevance};
use crate::label::{Label, Labels};
use crate::model::{Classifier, Example, Options, Training};
use crate::post::Post;
use crate::store::{PersonsLabel, Project, Seq, State};

const KEPT_AS: &str = "model";
/// Past this many labels, training takes the latest decisions and then the latest imports.
pub const MOST_EXAMPLES: usize = 200_000;

/// A model, and the state of the project that it was made from.
pub struct Trained {
    pub classifier: Classifier,
    pub state: State,
}

/// A post with a person's label.
#[derive(Clone)]
struct Labelled {
    post: Post<'static>,
    label: Label,
    is_hunted: bool,
}

/// The training set of one question. `class_of` gives the answer to it that a label stands for, if any.
fn training_of(
    labels: Labels,
    labelled: impl IntoIterator<Item = Labelled>,
    class_of: impl Fn(Label) -> Option<usize>,
) -> Training {
    let mut training = Training { labels, ..Training::default() };
    for Labelled { post, label, is_hunted } in labelled {
        let Some(class) = class_of(label) else { continue };
        training.hunted.extend(is_hunted.then_some(training.examples.len()));
        training.examples.push(Example { post, class });
    }
    training
}

fn gather(project: &mut Project) -> Result<(Training, Options)> {
    project.reload()?;
    let hunted_posts = project.hunted_posts()?;
    let mut labelled = VecDeque::new();
    let persons_labels = each_labelled(project, |stored, PersonsLabel { label, .. }| {
        labelled.push_back(Labelled { post: stored.post, label, is_hunted: hunted_posts.contains(&stored.seq) });
        if labelled.len() > MOST_EXAMPLES {
            labelled.pop_front();
        }
    })?;
    let options = project.options()?;
    let unlabelled = |posts: Vec<Seq>| {
        let posts = posts.into_iter().filter(|post| !persons_labels.contains_key(post));
        posts.map(|post| Ok(project.sure_post(post)?.post)).collect::<Result<Vec<_>>>()
    };
    let queued = unlabelled(project.sample_of_queue()?.posts)?;
    let background = if options.self_train { project.sample_of_background(MOST_EXAMPLES)?.posts } else { Vec::new() };

    let learns_relevance = relevance::answers_wanted(labelled.iter().map(|labelled| labelled.label)) == [0, 0];
    let relevance = learns_relevance.then(|| {
        let answers = training_of(Labels::of_relevance(), labelled.clone(), |label| Some(relevance::answer(label)));
        Box::new(Training { queued: queued.clone(), ..answers })
    });
    let training = Training {
        relevance,
        queued,
        background: unlabelled(background)?,
        label_vectors: encode::label_vectors(project)?,
        ..training_of(project.labels().clone(), labelled, Label::class)
    };
    Ok((training, options))
}

/// Trains afresh, and stores no model.
pub fn fit(project: &mut Project) -> Result<Trained> {
    project.reload()?;
    // Without their vectors the descriptions are read by their words. Whoever encodes the posts warns of the cause.
    let _ = encode::catch_up_with_descriptions(project);
    let (state, (training, options)) = project.read(|project| Ok((project.state()?, gather(project)?)))?;
    Ok(Trained { classifier: Classifier::fit(&training, &options), state })
}

/// The project's model, retrained first if anything has changed.
pub fn current(project: &mut Project) -> Result<Trained> {
    let state = project.state()?;
    if let Some(trained) = kept(project, |made_from| made_from == state)? {
        return Ok(trained);
    }
    let trained = fit(project)?;
    keep(project, &trained)?;
    Ok(trained)
}

pub fn keep(project: &Project, trained: &Trained) -> Result<()> {
    project.keep(KEPT_AS, trained.state, &trained.classifier.to_bytes()?)
}

/// The model whose answers were last given out, which is what a script's decisions respond to.
pub fn last_used(project: &mut Project) -> Result<Classifier> {
    Ok(kept(project, |_| true)?.map_or_else(|| current(project), Ok)?.classifier)
}

/// A model that another version saved, that is damaged or that has other labels is as good as none.
pub fn kept(project: &Project, is_usable: impl FnOnce(State) -> bool) -> Result<Option<Trained>> {
    let Some((state, bytes)) = project.kept(KEPT_AS, is_usable)? else { return Ok(None) };
    let classifier = Classifier::from_bytes(&bytes).ok().filter(|classifier| classifier.labels == *project.labels());
    // A saved model has only the labels' names.
    let with_codebook = |mut classifier: Classifier| {
        classifier.labels = project.labels().clone();
        classifier
    };
    Ok(classifier.map(with_codebook).map(|classifier| Trained { classifier, state }))
}
