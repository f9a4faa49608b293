//! Gives posts their sentence vectors, each computed once.

use std::sync::OnceLock;

use anyhow::{Context, Result};
use foldhash::{HashMap, HashSet};

use crate::encoder::Encoder;
use crate::label::Labels;
use crate::net::hub;
use crate::parallel::cores;
use crate::post::Post;
use crate::progress::Reporter;
use crate::store::{Project, Seq};
use crate::text::gist::{VectorSource, gist};

/// Marks the edition of the project in which every post had its vector.
const KEPT_AS: &str = "encoded";
/// Vectors are stored this many at a time, so an interrupted run loses little.
const CHUNK: usize = 256;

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
        let name = &self.source.name;
        let folder = hub::find(name).with_context(|| {
            format!("the encoder {name} is not on this machine; `closecall train --encoder={name}` fetches it")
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

    fn store_descriptions(&self, project: &mut Project, threads: usize) -> Result<()> {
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

    /// Encodes the project's posts that lack a vector, those of `first` before the rest.
    /// `on_chunk` hears how many are done and how many there are, and may stop the work with an error.
    pub fn fill(
        &self,
        project: &mut Project,
        first: &[Seq],
        threads: usize,
        mut on_chunk: impl FnMut(usize, usize) -> Result<()>,
    ) -> Result<()> {
        let state = project.state()?;
        if project.kept(KEPT_AS, |encoded| encoded.edition == state.edition)?.is_some() {
            return Ok(());
        }
        self.store_descriptions(project, threads)?;
        let (places, labelled) = (HashMap::from_iter(first.iter().zip(0..)), project.persons_labels()?);
        let turn = |post: &Seq| (places.get(post).copied().unwrap_or(usize::MAX), !labelled.contains_key(post));
        let mut missing = Vec::new();
        for page in project.pages() {
            let lacking = page?.into_iter().filter(|stored| stored.post.vector.is_empty());
            missing.extend(lacking.map(|stored| (turn(&stored.seq), stored.seq)));
        }
        missing.sort_unstable();
        for (done, chunk) in missing.chunks(CHUNK).enumerate() {
            on_chunk(done * CHUNK, missing.len())?;
            let mut stored =
                chunk.iter().filter_map(|&(_, seq)| project.post(seq).transpose()).collect::<Result<Vec<_>>>()?;
            self.attach(project, &mut Vec::from_iter(stored.iter_mut().map(|stored| &mut stored.post)), threads)?;
        }
        project.keep(KEPT_AS, state, &[])?;
        on_chunk(missing.len(), missing.len())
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

/// Stores the vectors of descriptions that have changed since [`Vectors::fill`], as they can while the pane is open.
pub fn catch_up_with_descriptions(project: &mut Project) -> Result<()> {
    let Some(vectors) = project.vector_source().map(|source| Vectors::new(&source.name)) else { return Ok(()) };
    vectors.store_descriptions(project, 1)
}

/// The stored vector of each label's description.
pub fn label_vectors(project: &Project) -> Result<Vec<Vec<f32>>> {
    let Some(source) = project.vector_source() else { return Ok(Vec::new()) };
    descriptions(project.labels()).iter().map(|post| project.vector(source, post)).collect()
}

/// Gives every post its vector, if the project uses an encoder. Without it the project still works.
pub fn complete(project: &mut Project, progress: &Reporter) {
    let Some(vectors) = project.vector_source().map(|source| Vectors::new(&source.name)) else { return };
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
