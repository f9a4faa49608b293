//! Makes a project's model from what people have said. A prediction is never a training label.

use anyhow::Result;
use foldhash::HashMap;

use super::encode::vectors as encode;
use super::evidence::Evidence;
use super::relevance;
use crate::label::{Label, Labels};
use crate::model::{Classifier, Example, Options, Origin, Training};
use crate::post::Post;
use crate::store::{How, PersonsLabel, Project, Reason, Seq, State};
use crate::subsample;

const KEPT_AS: &str = "model 2";
/// Past this many labels, training takes the latest decisions and then the latest imports.
pub const MOST_EXAMPLES: usize = 200_000;
/// Of one bulk decision, it takes an even sample of at most this many.
const MOST_OF_BULK: usize = 1000;
/// More guesses than this, accepted at once, count as a bulk decision.
const MOST_ACCEPTED: usize = 300;

/// With more posts than this, only some get sentence vectors: a sample, the latest labelled ones and the
/// closest calls. Encoding this many takes about a minute.
const MOST_ENCODED: usize = 16_000;
/// How many posts of a large project are sampled for encoding. This sample contains the smaller one that training reads.
pub const ENCODED_SAMPLE: usize = 12_000;

pub fn encodes_all(project: &Project) -> Result<bool> {
    Ok(project.options()?.encode_all || project.count_posts()? <= MOST_ENCODED)
}

/// A model, and the state of the project that it was made from.
pub struct Trained {
    pub classifier: Classifier,
    pub state: State,
    /// None while too few reviews have tested it.
    pub evidence: Option<Evidence>,
}

/// A post with a person's label.
#[derive(Clone)]
struct Labelled {
    post: Post<'static>,
    label: Label,
    origin: Origin,
}

/// The training set of one question. `class_of` gives the answer to it that a label stands for, if any.
fn training_of(labels: Labels, labelled: Vec<Labelled>, class_of: impl Fn(Label) -> Option<usize>) -> Training {
    let mut training = Training { labels, ..Training::default() };
    for Labelled { post, label, origin } in labelled {
        if let Some(class) = class_of(label) {
            training.push(Example { post, class }, origin);
        }
    }
    training
}

/// The posts to train on: those with imported labels, and then people's decisions, oldest first.
fn labelled_posts(project: &Project, labels: &HashMap<Seq, PersonsLabel>) -> Result<Vec<Labelled>> {
    let mut ordered = Vec::from_iter(labels.iter().map(|(&post, given)| (post, given)));
    ordered.sort_unstable_by_key(|&(post, given)| (given.step, given.is_read(), post));
    let mut chosen = Vec::new();
    for step in ordered.chunk_by(|(_, a), (_, b)| a.step == b.step && a.is_read() == b.is_read()) {
        let is_unread = !step[0].1.is_read();
        let sample = subsample::evenly(step.iter(), if is_unread { MOST_OF_BULK } else { usize::MAX });
        let size = sample.len();
        chosen.extend(sample.into_iter().map(|&(post, given)| {
            let origin = match given.offered_as {
                _ if is_unread && given.how == How::Accepted && size <= MOST_ACCEPTED => Origin::Given,
                _ if is_unread => Origin::Bulk(size),
                Some(Reason::Hunt) => Origin::Hunted,
                Some(Reason::CloseCall | Reason::Confident | Reason::Audit | Reason::Script) => Origin::Offered(post),
                _ => Origin::Given,
            };
            (post, given.label, origin)
        }));
    }
    let latest = &chosen[chosen.len().saturating_sub(MOST_EXAMPLES)..];
    latest
        .iter()
        .map(|&(post, label, origin)| Ok(Labelled { post: project.sure_post(post)?.post, label, origin }))
        .collect()
}

fn gather(project: &mut Project) -> Result<(Training, Options, HashMap<Seq, PersonsLabel>)> {
    project.reload()?;
    let persons_labels = project.persons_labels()?;
    let labelled = labelled_posts(project, &persons_labels)?;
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
        let mut answers = Training { queued: queued.clone(), ..answers };
        // Hints are for the main question's labels, so the relevance model must not see them.
        answers
            .examples
            .iter_mut()
            .map(|example| &mut example.post)
            .chain(&mut answers.queued)
            .for_each(|post| post.hints.clear());
        Box::new(answers)
    });
    let has_student = options.encoder_in_use().is_some() && !encodes_all(project)?;
    let to_teach_with = if has_student { project.wider_sample(ENCODED_SAMPLE)? } else { Vec::new() };
    let training = Training {
        to_teach_with: unlabelled(to_teach_with)?,
        relevance,
        queued,
        background: unlabelled(background)?,
        label_vectors: encode::label_vectors(project)?,
        ..training_of(project.labels().clone(), labelled, Label::class)
    };
    Ok((training, options, persons_labels))
}

/// Trains afresh, and stores no model.
pub fn fit(project: &mut Project) -> Result<Trained> {
    project.reload()?;
    // If this fails, the model uses only the descriptions' words. The code that encodes the posts reports the error.
    let _ = encode::catch_up_with_descriptions(project);
    let (state, (training, options, labels)) = project.read(|project| Ok((project.state()?, gather(project)?)))?;
    let (classifier, tested) = Classifier::fit_and_test(&training, &options);
    let evidence = Evidence::new(&classifier, &tested, &labels, project)?.filter(|_| !training.has_untested_hints());
    Ok(Trained { classifier, state, evidence })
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
    let bytes = [postcard::to_vec(&trained.evidence)?, trained.classifier.to_bytes()?].concat();
    project.keep(KEPT_AS, trained.state, &bytes)
}

/// The model whose answers were last given out, which is what a script's decisions respond to.
pub fn last_used(project: &mut Project) -> Result<Classifier> {
    Ok(kept(project, |_| true)?.map_or_else(|| current(project), Ok)?.classifier)
}

/// A model that another version saved, that is damaged or that has other labels is as good as none.
pub fn kept(project: &Project, is_usable: impl FnOnce(State) -> bool) -> Result<Option<Trained>> {
    let Some((state, bytes)) = project.kept(KEPT_AS, is_usable)? else { return Ok(None) };
    let Ok((evidence, bytes)) = postcard::take_from_bytes(&bytes) else { return Ok(None) };
    let classifier = Classifier::from_bytes(bytes).ok().filter(|classifier| classifier.labels == *project.labels());
    // A saved model has only the labels' names.
    let with_codebook = |mut classifier: Classifier| {
        classifier.labels = project.labels().clone();
        classifier
    };
    Ok(classifier.map(with_codebook).map(|classifier| Trained { classifier, state, evidence }))
}
