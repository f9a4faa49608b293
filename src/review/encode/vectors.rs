//! Gives posts their sentence vectors, each computed once.

use std::sync::OnceLock;

use anyhow::{Context, Result};
use foldhash::HashSet;

use crate::encoder::{Encoder, Name};
use crate::label::Labels;
use crate::net::hub;
use crate::parallel::cores;
use crate::post::Post;
use crate::progress::Reporter;
use crate::store::Project;
use crate::text::gist::{VectorSource, gist};

/// Vectors are stored this many at a time, so an interrupted run loses little.
pub(super) const CHUNK: usize = 256;

/// An encoder that is loaded only if some vector is missing.
pub struct Vectors {
    source: VectorSource,
    encoder: OnceLock<Encoder>,
}

impl Vectors {
    pub fn new(name: &str) -> Self {
        Vectors { source: VectorSource::new(name), encoder: OnceLock::new() }
    }

    pub fn encoder(&self) -> Result<&Encoder> {
        if let Some(encoder) = self.encoder.get() {
            return Ok(encoder);
        }
        let name = Name::new(&self.source.name);
        let folder = hub::find(name).with_context(|| {
            format!(
                "the encoder {0} is not on this machine; `closecall train --encoder={0}` fetches it, or names another",
                name.place
            )
        })?;
        let loaded = Encoder::load(name, &folder)?;
        Ok(self.encoder.get_or_init(|| loaded))
    }

    /// Computes the vectors of `posts`, and stores nothing.
    pub fn compute(&self, posts: &mut [&mut Post], threads: usize) -> Result<()> {
        let prompts = Vec::from_iter(posts.iter().map(|post| gist(post)));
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
            if cache.vector(&self.source, post)?.is_empty() && keys.insert(self.source.key(post)) {
                missing.push(&mut **post);
            }
        }
        if !missing.is_empty() {
            self.compute(&mut missing, threads)?;
            cache.add_vectors(&self.source, missing.iter().map(|post| &**post))?;
        }
        posts.iter_mut().try_for_each(|post| cache.vector(&self.source, post).map(|vector| post.vector = vector))
    }

    pub(super) fn store_descriptions(&self, project: &mut Project, threads: usize) -> Result<()> {
        let mut descriptions = descriptions(project.labels());
        self.attach(project, &mut Vec::from_iter(&mut descriptions), threads)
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
}

/// What the encoder reads for each label. Polarity alone needs none: the starter knows it.
pub fn descriptions(labels: &Labels) -> Vec<Post<'static>> {
    if labels.classes() == 3 && labels.polarity().is_some() {
        return Vec::new();
    }
    let text = |(class, name): (usize, &String)| match labels.description(class) {
        "" => name.clone(),
        description => format!("{name}: {description}"),
    };
    labels.names().iter().enumerate().map(text).map(Post::from_text).collect()
}

/// Stores the vectors of descriptions that have changed since the posts were encoded, as they can while the pane is open.
pub fn catch_up_with_descriptions(project: &mut Project) -> Result<()> {
    let Some(vectors) = project.vector_source().map(|source| Vectors::new(&source.name)) else { return Ok(()) };
    vectors.store_descriptions(project, 1)
}

/// The stored vector of each label's description.
pub fn label_vectors(project: &Project) -> Result<Vec<Vec<f32>>> {
    let Some(source) = project.vector_source() else { return Ok(Vec::new()) };
    descriptions(project.labels()).iter().map(|post| project.vector(source, post)).collect()
}
