//! Gives posts their sentence vectors, each computed once.

use std::sync::OnceLock;

use anyhow::{Context, Result};
use foldhash::HashSet;

use crate::encoder::{Encoder, cache_key, prompt};
use crate::net::hub;
use crate::parallel::cores;
use crate::post::Post;
use crate::progress::Reporter;
use crate::store::{Project, Seq, State};

/// Marks the edition of the project in which every post had its vector.
const KEPT_AS: &str = "encoded";
/// Vectors are stored this many at a time, so an interrupted run loses little.
const CHUNK: usize = 256;

/// An encoder that is loaded only if some vector is missing.
pub struct Vectors {
    name: String,
    encoder: OnceLock<Encoder>,
}

impl Vectors {
    pub fn new(name: &str) -> Self {
        Vectors { name: name.into(), encoder: OnceLock::new() }
    }

    pub fn encoder(&self) -> Result<&Encoder> {
        if let Some(encoder) = self.encoder.get() {
            return Ok(encoder);
        }
        let name = &self.name;
        let folder = hub::find(name).with_context(|| {
            format!("the encoder {name} is not on this machine; `closecall train --encoder={name}` fetches it")
        })?;
        let loaded = Encoder::load(name, &folder)?;
        Ok(self.encoder.get_or_init(|| loaded))
    }

    /// Computes the vectors of `posts`, and stores nothing.
    pub fn compute(&self, posts: &mut [&mut Post], threads: usize) -> Result<()> {
        let prompts = Vec::from_iter(posts.iter().map(|post| prompt(post)));
        let mut posts = posts.iter_mut();
        self.encoder()?.encode(&prompts, threads, |vectors| {
            vectors.into_iter().zip(&mut posts).for_each(|(vector, post)| post.vector = vector);
            Ok(())
        })
    }

    /// Gives `posts` their vectors from `cache`, after adding those that it lacks.
    pub fn attach(&self, cache: &mut Project, posts: &mut [&mut Post], threads: usize) -> Result<()> {
        let (mut missing, mut keys) = (Vec::new(), HashSet::default());
        for post in posts.iter_mut() {
            let key = cache_key(&self.name, post);
            if cache.vector(key)?.is_empty() && keys.insert(key) {
                missing.push(&mut **post);
            }
        }
        if !missing.is_empty() {
            self.compute(&mut missing, threads)?;
            cache.add_vectors(&Vec::from_iter(
                missing.iter().map(|post| (cache_key(&self.name, post), post.vector.clone())),
            ))?;
        }
        posts
            .iter_mut()
            .try_for_each(|post| cache.vector(cache_key(&self.name, post)).map(|vector| post.vector = vector))
    }

    /// For the commands that have no project: they share a cache beside the models.
    pub fn attach_without_project(&self, posts: &mut [&mut Post], progress: &Reporter) -> Result<()> {
        std::fs::create_dir_all(hub::home()?)?;
        let mut cache = Project::open_or_create(&hub::home()?.join("closecall-vectors.db"))?;
        let stage = progress.stage("Encoding", Some(posts.len() as u64));
        posts
            .chunks_mut(CHUNK)
            .try_for_each(|chunk| self.attach(&mut cache, chunk, cores()).map(|()| stage.advance(chunk.len())))
    }

    /// Encodes the project's posts that lack a vector, those of `first` before the rest.
    /// `on_chunk` hears how many are done and how many there are, and may stop the work with an error.
    pub fn fill(
        &self,
        project: &mut Project,
        first: &[Seq],
        threads: usize,
        mut on_chunk: impl FnMut(usize, usize) -> Result<()>,
    ) -> Result<()> {
        let edition = |project: &Project| anyhow::Ok(State { decision: 0, ..project.state()? });
        if project.kept(KEPT_AS, Some(edition(project)?))?.is_some() {
            return Ok(());
        }
        let last_post = project.last_post()?;
        let (mut missing, places) = (Vec::new(), foldhash::HashMap::from_iter(first.iter().zip(1..)));
        for page in project.pages() {
            let lacking = page?.into_iter().filter(|stored| stored.post.vector.is_empty());
            missing.extend(lacking.map(|stored| {
                (
                    places
                        .get(&stored.seq)
                        .copied()
                        .unwrap_or(usize::MAX - usize::from(stored.imported_label.is_some())),
                    stored.seq,
                )
            }));
        }
        missing.sort_unstable();
        for (done, chunk) in missing.chunks(CHUNK).enumerate() {
            on_chunk(done * CHUNK, missing.len())?;
            let mut stored =
                chunk.iter().filter_map(|&(_, seq)| project.post(seq).transpose()).collect::<Result<Vec<_>>>()?;
            self.attach(project, &mut Vec::from_iter(stored.iter_mut().map(|stored| &mut stored.post)), threads)?;
        }
        if project.last_post()? == last_post {
            project.keep(KEPT_AS, edition(project)?, &[])?;
        }
        on_chunk(missing.len(), missing.len())
    }
}

/// Gives every post its vector, if the project uses an encoder. Without it the project still works.
pub fn complete(project: &mut Project, progress: &Reporter) {
    let Some(vectors) = project.encoder().map(Vectors::new) else { return };
    let (mut stage, mut shown) = (None, 0);
    let outcome = vectors.fill(project, &[], cores(), |done, all| {
        stage.get_or_insert_with(|| progress.stage("Encoding", Some(all as u64))).advance(done - shown);
        shown = done;
        Ok(())
    });
    outcome.unwrap_or_else(|error| warn(progress, error));
}

pub fn warn(progress: &Reporter, error: anyhow::Error) {
    progress.note(format_args!("warning: {error:#}. Posts with no vector are judged by their words alone."));
}
