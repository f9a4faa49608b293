//! Which of a project's posts get vectors. A large project has too many to wait for.

use anyhow::Result;
use foldhash::HashSet;

use super::vectors::{CHUNK, Vectors};
use crate::parallel::cores;
use crate::progress::Reporter;
use crate::review::survey;
use crate::review::train::{self, ENCODED_SAMPLE};
use crate::store::{Project, Seq, State};

/// Marks the state of the project in which the posts that should have vectors had them.
const KEPT_AS: &str = "encoded 2";
const CLOSEST_KEPT_AS: &str = "closest encoded";
/// Of the posts that people have read, the latest. More would teach the model little.
const MOST_LABELS_ENCODED: usize = 50_000;
/// How many of the next posts to review get vectors.
pub const CLOSEST: usize = 500;

impl Vectors {
    /// Encodes the posts of `first`, the labelled ones, and the rest or a sample of them, where they lack a vector.
    /// `on_chunk` hears how many are done and how many there are, and may stop the work with an error.
    pub fn fill(
        &self,
        project: &mut Project,
        first: &[Seq],
        threads: usize,
        mut on_chunk: impl FnMut(usize, usize) -> Result<()>,
    ) -> Result<()> {
        let state = project.state()?;
        let encodes_all = train::encodes_all(project)?;
        let has_sample = project
            .kept(KEPT_AS, |encoded| (encoded.edition, encoded.scope) == (state.edition, state.scope))?
            .is_some();
        if has_sample && encodes_all {
            return Ok(());
        }
        self.store_descriptions(project, threads)?;
        let read = project.persons_labels()?.into_iter().filter(|(_, given)| given.is_read());
        let mut labelled = Vec::from_iter(read.map(|(post, given)| (given.step, post)));
        labelled.sort_unstable_by(|a, b| b.cmp(a));
        let latest = labelled.iter().take(MOST_LABELS_ENCODED).map(|&(_, post)| post);
        let mut wanted = Vec::from_iter(first.iter().copied().chain(latest));
        if !has_sample {
            wanted.extend(project.sample_of_queue()?.posts);
            wanted.extend(project.wider_sample(if encodes_all { usize::MAX } else { ENCODED_SAMPLE })?);
        }

        let (mut met, mut missing) = (HashSet::default(), Vec::new());
        for post in wanted.into_iter().filter(|&post| met.insert(post)) {
            missing.extend(project.post(post)?.filter(|stored| stored.post.vector.is_empty()).map(|stored| stored.seq));
        }
        for (done, chunk) in missing.chunks(CHUNK).enumerate() {
            on_chunk(done * CHUNK, missing.len())?;
            let mut stored =
                chunk.iter().filter_map(|&seq| project.post(seq).transpose()).collect::<Result<Vec<_>>>()?;
            self.attach(project, &mut Vec::from_iter(stored.iter_mut().map(|stored| &mut stored.post)), threads)?;
        }
        project.keep(KEPT_AS, state, &[])?;
        on_chunk(missing.len(), missing.len())
    }
}

/// Gives vectors to the posts that should have them, if the project uses an encoder. Without it the project still works.
pub fn complete(project: &mut Project, progress: &Reporter) {
    complete_or_fail(project, progress).unwrap_or_else(|error| warn(progress, error));
}

fn complete_or_fail(project: &mut Project, progress: &Reporter) -> Result<()> {
    let Some(vectors) = project.vector_source().map(|source| Vectors::new(&source.name)) else { return Ok(()) };
    let fill = |project: &mut Project, first: &[Seq]| {
        let (mut stage, mut shown) = (None, 0);
        vectors.fill(project, first, cores(), |done, all| {
            stage.get_or_insert_with(|| progress.stage("Encoding", Some(all as u64))).advance(done - shown);
            shown = done;
            Ok(())
        })
    };
    if train::encodes_all(project)? {
        return fill(project, &[]);
    }
    // New vectors bring up other close calls, so those are encoded only once for each change by a person.
    let now = project.state()?;
    if project.kept(CLOSEST_KEPT_AS, |then| State { vectors: now.vectors, ..then } == now)?.is_none() {
        fill(project, &[])?;
        let ranking = progress.during("Retraining", || survey::current(project))?.ranking;
        fill(project, &Vec::from_iter(ranking.iter().take(CLOSEST).map(|candidate| candidate.seq)))?;
        project.keep(CLOSEST_KEPT_AS, now, &[])?;
    }
    Ok(())
}

pub fn warn(progress: &Reporter, error: anyhow::Error) {
    progress.note(format_args!("warning: {error:#}. Posts with no vector are judged by their words alone."));
}
