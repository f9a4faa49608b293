//! The columns that an export will need.

use std::collections::BTreeSet;

use foldhash::HashMap;

use crate::formats::labels::LabelReader;
use crate::formats::{Record, Role, is_label};

#[derive(Default)]
pub struct ColumnsMet {
    pub fields: BTreeSet<&'static str>,
    /// With whether each has held nothing but labels.
    pub extras: HashMap<String, bool>,
}

impl ColumnsMet {
    pub fn add(&mut self, Record { post, extra, .. }: &Record, labels: &LabelReader) {
        let fields = [
            (Role::Author, &post.author),
            (Role::Time, &post.time),
            (Role::Lang, &post.lang),
            (Role::Title, &post.title),
        ];
        self.fields.extend(fields.iter().filter(|field| !field.1.is_empty()).map(|field| field.0.name()));
        for (name, value) in extra.members() {
            if self.extras.get(&*name) != Some(&false) {
                self.extras.insert(name.into(), is_label(value.as_str(), labels));
            }
        }
    }

    pub fn join(&mut self, other: ColumnsMet) {
        self.fields.extend(other.fields);
        for (name, has_only_labels) in other.extras {
            *self.extras.entry(name).or_insert(true) &= has_only_labels;
        }
    }
}
