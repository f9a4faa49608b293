//! Gets an encoder and keeps the vectors up, while reviewing goes on.

use anyhow::Result;

use super::state::Session;
use crate::encoder::Known;
use crate::model::{ModelName, Options};
use crate::review::encode::{self, CLOSEST};

/// In a large project, the next close calls get their vectors after this many decisions.
const DECISIONS_BETWEEN: i64 = 25;

impl Session {
    /// The encoder that suits the posts, unless the project has one, is getting one or could not use one.
    pub fn encoder_to_get(&self) -> Result<Option<&'static Known>> {
        let options = self.project.options()?;
        let is_wanting = options.model == ModelName::Blend && options.encoder.is_none() && self.download.is_none();
        is_wanting.then(|| encode::suited_to_project(&self.project)).transpose()
    }

    pub fn get_encoder(&mut self, encoder: &'static Known) {
        self.download = Some(0);
        self.retrainer.obtain_encoder(encoder.name);
    }

    pub(super) fn use_encoder(&mut self, name: String) -> Result<()> {
        self.download = None;
        self.project.set_options(&Options { encoder: Some(name), ..self.project.options()? })?;
        self.follow().and_then(|_| self.encode())
    }

    /// The decided posts and the next ones come first.
    pub(super) fn encode(&mut self) -> Result<()> {
        let Some(source) = self.project.vector_source() else { return Ok(()) };
        let next = self.snapshot.head.iter().take(CLOSEST).map(|candidate| candidate.seq);
        let decided = self.project.posts_decided_since((self.tail.state.decision - CLOSEST as i64).max(0), CLOSEST)?;
        self.retrainer.encode(&source.name, decided.into_iter().chain(next).collect());
        self.encoded_at = self.tail.state.decision;
        Ok(())
    }

    pub(super) fn encode_if_due(&mut self) -> Result<()> {
        let is_due = self.encoding.is_none() && self.tail.state.decision - self.encoded_at >= DECISIONS_BETWEEN;
        if is_due { self.encode() } else { Ok(()) }
    }
}
