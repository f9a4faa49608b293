//! Which posts to export or browse.

use std::ops::Range;

use super::merge::Merged;
use super::survey::Survey;
use crate::label::{Label, Source};
use crate::post::{Post, Prediction, entity_key};
use crate::store::PersonsLabel;
use crate::text::duplicate::Grouper;

/// What a list shows of a post's label.
#[derive(Clone, Copy, Debug)]
pub struct Glance {
    pub label: Label,
    pub source: Source,
    pub margin: f32,
}

impl Glance {
    /// For a single post. `own` is its label from a person, and the survey knows which groups of duplicates have one.
    pub fn new(post: &Post, own: Option<PersonsLabel>, prediction: &Prediction, survey: &Survey) -> Self {
        let group = || Grouper::default().group(&post.entity, &post.text);
        let of_duplicate = || Some((*survey.covered.get(&group()?)?, Source::Duplicate));
        let given = own.map(|own| (own.label, own.source)).or_else(of_duplicate);
        let (label, source) = given.unwrap_or((prediction.label(), Source::Model));
        Glance { label, source, margin: prediction.margin }
    }
}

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
        let glance = Glance { label: merged.label, source: merged.source, margin: merged.prediction.margin };
        self.admits_glance(&glance)
            && self.admits_entity(&merged.stored.post.entity)
            && (!self.close_calls || merged.close_call)
    }

    pub fn needs_labels(&self) -> bool {
        !self.sources.is_empty() || !self.labels.is_empty() || self.margins.is_some()
    }

    pub fn admits_entity(&self, entity: &str) -> bool {
        self.entities.is_empty()
            || self.entities.iter().any(|name| name == entity || entity_key(name) == entity_key(entity))
    }

    pub fn admits_glance(&self, glance: &Glance) -> bool {
        (self.sources.is_empty() || self.sources.contains(&glance.source))
            && (self.labels.is_empty() || self.labels.contains(&glance.label))
            && self.margins.as_ref().is_none_or(|margins| margins.contains(&glance.margin))
    }
}
