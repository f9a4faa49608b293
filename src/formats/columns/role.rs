//! What a column can be for, and the names that it usually has.

use serde::{Deserialize, Serialize};
use strum::{IntoStaticStr, VariantArray};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, IntoStaticStr, VariantArray)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Role {
    Id,
    Text,
    Label,
    Entity,
    Time,
    Lang,
    Author,
    Title,
}

impl Role {
    /// Its name in an export, and in its `--NAME-column` flag.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// Best first, without case or punctuation. A `*` stands for any start or end.
    fn usual_names(self) -> &'static str {
        match self {
            Role::Id => "idstr tweetid statusid postid id textid messageid",
            Role::Text => {
                "fulltext text tweettext rawcontent content tweet tweets body message post posttext sentence \
                 comment originaltweet tweetcontent sentimenttext texto"
            }
            Role::Label => {
                "label sentiment polarity sentimentlabel *sentiment emotion choice isthereanemotion* etiqueta polaridad \
                 labelresponses sentimentresponses"
            }
            Role::Entity => "entity entityid brand company airline candidate organisation organization marca",
            Role::Time => "time createdat tweetcreated timestamp datetime date created postedat publishedat fecha",
            Role::Lang => "lang language idioma",
            Role::Author => "author authorusername username screenname userscreenname handle user name",
            Role::Title => "linktitle pagetitle title",
        }
    }

    pub(super) fn find_in(self, plain_names: &[&str]) -> Option<usize> {
        self.usual_names().split(' ').find_map(|usual| {
            plain_names.iter().position(|name| match usual.split_once('*') {
                Some((start, end)) => name.starts_with(start) && name.ends_with(end),
                None => *name == usual,
            })
        })
    }
}

pub fn plain(name: &str) -> String {
    name.chars().filter(|sign| sign.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
