//! Gets an encoder and keeps the vectors up, while reviewing goes on.

use anyhow::Result;

use super::state::Session;
use crate::encoder::Known;
use crate::model::ModelName;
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

    /// The decided posts and the next ones come first.
    pub(super) fn encode(&mut self) -> Result<()> {
        let Some(source) = self.project.vector_source() else { return Ok(()) };
        let next = self.snapshot.head.iter().take(CLOSEST).map(|candidate| candidate.seq);
        let decided = self.project.posts_decided_since((self.tail.state.decision - CLOSEST as i64).max(0), CLOSEST)?;
        self.retrainer.encode(&source.name, decided.into_iter().chain(next).collect());
        self.encoded_at = Some(self.tail.state.decision);
        Ok(())
    }

    pub(super) fn encode_if_due(&mut self) -> Result<()> {
        let is_due = self.encoding.is_none()
            && self.encoded_at.is_none_or(|then| self.tail.state.decision - then >= DECISIONS_BETWEEN);
        if is_due { self.encode() } else { Ok(()) }
    }
}
