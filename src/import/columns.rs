//! The columns that an export will need.

use std::collections::BTreeSet;

use foldhash::HashSet;

use crate::formats::{Record, Role};

#[derive(Default)]
pub struct ColumnsMet {
    pub fields: BTreeSet<&'static str>,
    pub extras: HashSet<String>,
}

impl ColumnsMet {
    pub fn add(&mut self, Record { post, extra, .. }: &Record) {
        let fields = [
            (Role::Author, &post.author),
            (Role::Time, &post.time),
            (Role::Lang, &post.lang),
            (Role::Title, &post.title),
        ];
        self.fields.extend(fields.iter().filter(|field| !field.1.is_empty()).map(|field| field.0.name()));
        for (name, _) in extra.members() {
            if !self.extras.contains(&*name) {
                self.extras.insert(name.into());
            }
        }
    }

    pub fn join(&mut self, other: ColumnsMet) {
        self.fields.extend(other.fields);
        self.extras.extend(other.extras);
    }
}
