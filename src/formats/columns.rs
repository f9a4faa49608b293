//! Which column holds what, and how a row of values becomes a post.

use std::borrow::Cow;

use anyhow::{Result, bail};

use super::time::{self, DateOrder};
use super::{Extra, ReadOptions, Record, Skip, Value, inert};
use crate::post::Post;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
    const ALL: [Role; 8] =
        [Role::Id, Role::Text, Role::Label, Role::Entity, Role::Time, Role::Lang, Role::Author, Role::Title];

    /// Its name in an export, and in its `--NAME-column` flag.
    pub fn name(self) -> &'static str {
        ["id", "text", "label", "entity", "time", "lang", "author", "title"][self as usize]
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
                "label sentiment polarity sentimentlabel *sentiment emotion isthereanemotion* etiqueta polaridad"
            }
            Role::Entity => "entity entityid brand company airline candidate organisation organization marca",
            Role::Time => "time createdat tweetcreated timestamp datetime date created postedat publishedat fecha",
            Role::Lang => "lang language idioma",
            Role::Author => "author authorusername username screenname userscreenname handle user name",
            Role::Title => "linktitle pagetitle title",
        }
    }

    fn find_in(self, plain_names: &[String]) -> Option<usize> {
        self.usual_names().split(' ').find_map(|usual| {
            plain_names.iter().position(|name| match usual.split_once('*') {
                Some((start, end)) => name.starts_with(start) && name.ends_with(end),
                None => name == usual,
            })
        })
    }
}

fn plain(name: &str) -> String {
    name.chars().filter(|sign| sign.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// What an export says beside its posts, which is not read back.
pub const EXPORT_ONLY: [&str; 5] = ["source", "close_call", "margin", "scores", "verbatim"];

#[derive(Clone, Debug, Default)]
pub struct Columns {
    pub names: Vec<String>,
    roles: [Option<usize>; Role::ALL.len()],
    extras: Vec<usize>,
    /// The `source` column, if this is one of closecall's own exports.
    source: Option<usize>,
    /// Whether cells that look like formulas have an apostrophe in front.
    guarded: bool,
    date_order: Option<DateOrder>,
}

impl Columns {
    pub fn find(names: &[impl AsRef<str>], options: &ReadOptions) -> Self {
        let names = distinct(names);
        let plain_names = Vec::from_iter(names.iter().map(|name| plain(name)));
        let named = |wanted: &str| {
            let exactly = names.iter().position(|name| name == wanted);
            exactly.or_else(|| plain_names.iter().position(|name| *name == plain(wanted)))
        };
        let is_export = ["id", "text", "label", "source", "close_call"].iter().all(|name| named(name).is_some());
        let taken_by_user = |at: &usize| options.columns.iter().any(|(_, wanted)| named(wanted) == Some(*at));
        let roles = Role::ALL.map(|role| match options.columns.iter().find(|(given, _)| *given == role) {
            _ if role == Role::Label && options.ignore_labels => None,
            Some((_, wanted)) => named(wanted),
            None if is_export => named(role.name()),
            None => role.find_in(&plain_names).filter(|at| !taken_by_user(at)),
        });
        let is_ours = |name: &str| is_export && (EXPORT_ONLY.contains(&name) || name.starts_with("scores."));
        let is_extra = |at: &usize| options.keep_extra && !roles.contains(&Some(*at)) && !is_ours(&names[*at]);
        Columns {
            extras: (0..names.len()).filter(is_extra).collect(),
            source: named("source").filter(|_| is_export),
            guarded: is_export && named("scores").is_none() && named("verbatim").is_none(),
            date_order: options.date_order,
            roles,
            names,
        }
    }

    pub fn of(&self, role: Role) -> Option<usize> {
        self.roles[role as usize]
    }

    pub fn roles_found(&self) -> usize {
        self.roles.iter().flatten().count()
    }

    pub fn is_export(&self) -> bool {
        self.source.is_some()
    }

    /// For cells that are typed as text, and so need no guard.
    pub fn unguarded(self) -> Self {
        Columns { guarded: false, ..self }
    }

    /// Each role that was found, with its column.
    pub fn taken(&self) -> Vec<(Role, String)> {
        Role::ALL.iter().filter_map(|&role| Some((role, self.names[self.of(role)?].clone()))).collect()
    }

    /// Fails if a column that the work needs, or that the user named, is missing.
    pub fn check(&self, options: &ReadOptions) -> Result<()> {
        let found = || crate::text::display::one_line(&self.names.join(", "), 400);
        let is_wanted = |role| role != Role::Label || !options.ignore_labels;
        if let Some((role, name)) =
            options.columns.iter().find(|(role, _)| is_wanted(*role) && self.of(*role).is_none())
        {
            bail!("no column {name:?} for --{}-column; the columns are: {}", role.name(), found());
        }
        let needed: &[Role] = if options.text_optional { &[Role::Label] } else { &[Role::Text] };
        match needed.iter().find(|&&role| self.of(role).is_none()).map(|role| role.name()) {
            Some(role) => bail!("no {role} column among: {}\nName it with --{role}-column NAME.", found()),
            None => Ok(()),
        }
    }

    pub fn learn_date_order(&mut self, rows: &[Vec<Value>]) {
        let times = rows.iter().filter_map(|row| row.get(self.of(Role::Time)?)).map(Value::as_str);
        self.date_order = self.date_order.or(DateOrder::shown_by(times));
    }

    /// The post in a row. The row's values are used up.
    pub fn record<'a>(&self, row: &mut [Value<'a>]) -> Result<Record<'a>, Skip> {
        if row.iter().skip(self.names.len()).any(|value| !value.as_str().trim().is_empty()) {
            return Err(format!("{} cells where the header has {}", row.len(), self.names.len()).into());
        }
        if self.guarded {
            for value in row.iter_mut() {
                if let Some(text) = inert::unguard(value.as_str()) {
                    *value = Value::Text(text.to_owned().into());
                }
            }
        }
        let mut extra = Extra::default();
        for &at in &self.extras {
            if let Some(value) = row.get(at).filter(|value| !value.as_str().is_empty()) {
                extra.push(&self.names[at], value);
            }
        }
        let source = self.source.and_then(|at| row.get(at)).map(Value::as_str);
        let is_guess =
            source.is_some_and(|source| ["model", "duplicate"].iter().any(|s| source.trim().eq_ignore_ascii_case(s)));
        let mut take = |role| match self.of(role).and_then(|at| row.get_mut(at)) {
            Some(Value::Text(text)) => std::mem::take(text),
            Some(Value::Json(written)) if !written.starts_with(['n', '{', '[']) => Cow::Borrowed(*written),
            _ => Cow::Borrowed(""),
        };
        let text = take(Role::Text);
        let post = Post {
            id: Some(trimmed(take(Role::Id))).filter(|id| self.is_export() || !is_ruined(id)).unwrap_or_default(),
            entity: trimmed(take(Role::Entity)),
            text: if self.is_export() { text } else { decode_entities(text) },
            author: trimmed(take(Role::Author)),
            time: time::standard(take(Role::Time), self.date_order),
            lang: trimmed(take(Role::Lang)),
            title: take(Role::Title),
        };
        Ok(Record { post, label: if is_guess { "".into() } else { trimmed(take(Role::Label)) }, extra })
    }
}

/// The names, trimmed and unguarded, with a number for any that is empty or repeated.
fn distinct(names: &[impl AsRef<str>]) -> Vec<String> {
    let mut seen = foldhash::HashSet::default();
    let name = |(at, name): (usize, &str)| match inert::unguard(name).unwrap_or(name).trim() {
        "" => format!("column_{}", at + 1),
        name if seen.insert(name.to_owned()) => name.to_owned(),
        name => format!("{name}_{}", at + 1),
    };
    names.iter().map(AsRef::as_ref).enumerate().map(name).collect()
}

fn trimmed(text: Cow<str>) -> Cow<str> {
    if text.trim().len() == text.len() { text } else { text.trim().to_owned().into() }
}

/// Decodes `&amp;` and its kin, but not the `&copy=1` of a link.
pub fn decode_entities(text: Cow<str>) -> Cow<str> {
    if text.as_bytes().contains(&b'&') { htmlize::unescape_attribute(text) } else { text }
}

/// Whether a spreadsheet has rounded the id, as in `5.70306E+17`: distinct posts then share it.
fn is_ruined(id: &str) -> bool {
    id.split_once(['e', 'E']).is_some_and(|(digits, exponent)| {
        (digits.contains(['.', ',']) || exponent.starts_with('+'))
            && digits.replace(',', ".").parse::<f64>().is_ok()
            && exponent.parse::<u8>().is_ok()
    })
}
