//! Which posts to export or browse.

use std::ops::Range;

use super::merge::Merged;
use super::survey::Glance;
use crate::label::{Label, Source};
use crate::post::entity_key;

/// An empty list admits any.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Filter {
    pub sources: Vec<Source>,
    pub labels: Vec<Label>,
    pub entities: Vec<String>,
    pub margins: Option<Range<f32>>,
    pub close_calls: bool,
}

impl Filter {
    pub fn admits(&self, merged: &Merged) -> bool {
        self.admits_glance(&Glance::of(merged)) && self.admits_entity(&merged.stored.post.entity)
    }

    pub fn admits_entity(&self, entity: &str) -> bool {
        self.entities.is_empty()
            || self.entities.iter().any(|name| name == entity || entity_key(name) == entity_key(entity))
    }

    pub fn admits_glance(&self, glance: &Glance) -> bool {
        (self.sources.is_empty() || self.sources.contains(&glance.source))
            && (self.labels.is_empty() || self.labels.contains(&glance.label))
            && self.margins.as_ref().is_none_or(|margins| margins.contains(&glance.margin))
            && (!self.close_calls || glance.close_call)
    }
}
