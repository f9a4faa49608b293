//! Chooses an encoder, and gets it onto this machine.

use std::path::Path;

use anyhow::{Context, Result};

use super::vectors::Vectors;
use crate::encoder::{ENGLISH, FILES, Known, MULTILINGUAL, Name};
use crate::net::hub;
use crate::post::Post;
use crate::progress::Reporter;
use crate::store::Project;
use crate::subsample;
use crate::text::language::Languages;

/// The English encoder is much the better one for English, so it is worth a few posts that it cannot read.
const LEAST_ENGLISH: f32 = 0.6;
const POSTS_TO_JUDGE_BY: usize = 200;

pub fn suited_to<'a>(posts: impl ExactSizeIterator<Item = &'a Post<'a>>) -> &'static Known {
    if Languages::of(posts).share_in(&["en"]) >= LEAST_ENGLISH { &ENGLISH } else { &MULTILINGUAL }
}

pub fn suited_to_project(project: &Project) -> Result<&'static Known> {
    let sample = subsample::evenly(project.sample_of_queue()?.posts.into_iter(), POSTS_TO_JUDGE_BY);
    let posts = sample.into_iter().map(|post| Ok(project.sure_post(post)?.post)).collect::<Result<Vec<_>>>()?;
    Ok(suited_to(posts.iter()))
}

/// How much `obtain` would download. None if this machine has the encoder.
pub fn megabytes_to_download(encoder: &Known) -> Option<usize> {
    hub::find(Name::new(encoder.name)).is_none().then_some(encoder.megabytes)
}

/// Checks the model of this name or in this folder, downloading it if need be, and returns its lasting [`Name`].
pub fn obtain(place: &str, progress: &Reporter) -> Result<String> {
    let folder = Path::new(place).canonicalize().ok().filter(|folder| folder.is_dir());
    let place = folder.map_or(place.into(), |folder| folder.to_string_lossy().into_owned());
    let weights_in = |folder: &Path| {
        std::fs::read(folder.join(FILES[2]))
            .with_context(|| format!("cannot load the encoder in {}: {}", folder.display(), FILES[2]))
    };
    let name = Name::new(&place);
    let weights = match hub::find(name).map(|folder| weights_in(&folder)).transpose()? {
        Some(weights) if name.fits(&weights) => weights,
        _ => weights_in(&hub::download(name, progress)?)?,
    };
    let lasting = Name::lasting(&place, &weights);
    drop(weights);
    Vectors::new(&lasting).encoder()?;
    Ok(lasting)
}
