//! The encoder, as commands meet it.

use std::path::Path;

use anyhow::Result;

use super::terminal;
use crate::label::Labels;
use crate::model::Options;
use crate::net::hub;
use crate::post::Post;
use crate::review::encode::{self, Vectors};

/// Checks an encoder that the user has asked for, downloading it if need be, and returns its lasting name.
pub fn obtain(name: &str) -> Result<String> {
    let name = if Path::new(name).is_dir() {
        Path::new(name).canonicalize()?.to_string_lossy().into()
    } else {
        name.to_owned()
    };
    if hub::find(&name).is_none() {
        hub::download(&name, &terminal::progress())?;
    }
    Vectors::new(&name).encoder()?;
    Ok(name)
}

/// Each label's name and description, with its vector.
pub fn descriptions(options: &Options, labels: &Labels) -> Result<Vec<Post<'static>>> {
    let mut posts = encode::descriptions(labels);
    if !posts.is_empty() {
        attach(options, posts.iter_mut())?;
    }
    Ok(posts)
}

pub fn attach<'a>(options: &Options, posts: impl Iterator<Item = &'a mut Post<'static>>) -> Result<()> {
    let Some(name) = options.encoder_in_use() else { return Ok(()) };
    Vectors::new(name).attach_without_project(&mut Vec::from_iter(posts), &terminal::progress())
}
