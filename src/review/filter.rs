//! Which posts to export or browse.

use super::merge::Merged;
use crate::label::{Label, Source};

/// An empty list admits any.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Filter {
    pub sources: Vec<Source>,
    pub labels: Vec<Label>,
    pub entities: Vec<String>,
    pub close_calls: bool,
}

impl Filter {
    pub fn admits(&self, merged: &Merged) -> bool {
        let is_entity = |name: &String| name.eq_ignore_ascii_case(&merged.stored.post.entity);
        (self.sources.is_empty() || self.sources.contains(&merged.source))
            && (self.labels.is_empty() || self.labels.contains(&merged.label))
            && (self.entities.is_empty() || self.entities.iter().any(is_entity))
            && (!self.close_calls || merged.close_call)
    }
}
