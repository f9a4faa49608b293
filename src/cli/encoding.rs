//! The encoder, as commands meet it.

use std::path::Path;

use anyhow::Result;

use super::terminal::{self, note};
use crate::model::Options;
use crate::net::hub;
use crate::parallel::cores;
use crate::post::Post;
use crate::review::encode::Vectors;
use crate::store::Project;

/// Checks an encoder that the user has asked for, downloading it if need be, and returns its lasting name.
pub fn obtain(name: &str) -> Result<String> {
    let name = if Path::new(name).is_dir() {
        Path::new(name).canonicalize()?.to_string_lossy().into()
    } else {
        name.to_owned()
    };
    if hub::find(&name).is_none() {
        hub::download(&name, &terminal::bar(&format!("Downloading {name}")))?;
    }
    Vectors::new(&name).encoder()?;
    Ok(name)
}

/// Gives every post its vector, if the project uses an encoder. Without it the project still works.
pub fn complete(project: &mut Project) {
    let Some(vectors) = project.encoder().map(Vectors::new) else { return };
    let progress = terminal::bar("Encoding");
    let outcome = vectors.fill(project, &[], cores(), |done, all| {
        progress.set_length(all as u64);
        progress.set_position(done as u64);
        Ok(())
    });
    drop(progress);
    outcome.unwrap_or_else(warn);
}

pub fn warn(error: anyhow::Error) {
    note(format_args!("warning: {error:#}. Posts with no vector are judged by their words alone."));
}

pub fn attach<'a>(options: &Options, posts: impl Iterator<Item = &'a mut Post<'static>>) -> Result<()> {
    let Some(name) = options.encoder_in_use() else { return Ok(()) };
    Vectors::new(name).attach_without_project(&mut Vec::from_iter(posts), &terminal::bar("Encoding"))
}
