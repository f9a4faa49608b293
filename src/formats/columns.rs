//! Which column holds what, and how a row of values becomes a post.

use std::borrow::Cow;

use anyhow::{Result, bail, ensure};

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
                "label sentiment polarity sentimentlabel *sentiment emotion choice isthereanemotion* etiqueta polaridad"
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

/// How far down a header may be.
pub const HEADER_ROWS: usize = 30;

/// What an export says beside its posts, which is not read back.
pub const EXPORT_ONLY: [&str; 6] = ["relevance", "source", "close_call", "margin", "scores", "verbatim"];

#[derive(Clone, Debug, Default)]
pub struct Columns {
    pub names: Vec<String>,
    roles: [Option<usize>; Role::ALL.len()],
    extras: Vec<usize>,
    /// The `source` column, if this is one of closecall's own exports.
    source: Option<usize>,
    /// An export's scores: one column of objects, or a column for each label.
    scores: Vec<usize>,
    /// Label Studio's `id` column, which numbers its rows.
    row_number: Option<usize>,
    relevance: Option<usize>,
    visibility: Option<usize>,
    is_decoded: bool,
    /// Whether cells that look like formulas have an apostrophe in front.
    guarded: bool,
    date_order: Option<DateOrder>,
}

impl Columns {
    pub fn find(names: &[impl AsRef<str>], options: &ReadOptions) -> Self {
        let names = distinct(names);
        let mut plain_names = Vec::from_iter(names.iter().map(|name| plain(name)));
        let mut row_number = None;
        if names.iter().any(|name| name == "annotation_id") {
            // In Label Studio's flat exports these are of the task, not of the post.
            row_number = names.iter().position(|name| name == "id");
            plain_names.iter_mut().filter(|name| ["id", "createdat"].contains(&name.as_str())).for_each(String::clear);
        }
        let named = |wanted: &str| {
            let exactly = names.iter().position(|name| name == wanted);
            exactly.or_else(|| plain_names.iter().position(|name| *name == plain(wanted)))
        };
        let is_export = ["text", "source", "close_call"].iter().all(|name| named(name).is_some());
        let taken_by_user = |at: &usize| options.columns.iter().any(|(_, wanted)| named(wanted) == Some(*at));
        let roles = Role::ALL.map(|role| match options.columns.iter().find(|(given, _)| *given == role) {
            _ if role == Role::Label && options.ignore_labels => None,
            Some((_, wanted)) => named(wanted),
            None if is_export && !matches!(role, Role::Id | Role::Label) => named(role.name()),
            None if is_export && row_number.is_none() && named(role.name()).is_some() => named(role.name()),
            None => role.find_in(&plain_names).filter(|at| !taken_by_user(at)),
        });
        let is_ours = |name: &str| is_export && (EXPORT_ONLY.contains(&name) || name.starts_with("scores."));
        let is_extra = |at: &usize| {
            options.keep_extra && !roles.contains(&Some(*at)) && !is_ours(&names[*at]) && row_number != Some(*at)
        };
        Columns {
            extras: (0..names.len()).filter(is_extra).collect(),
            source: named("source").filter(|_| is_export && row_number.is_none()),
            scores: (0..names.len()).filter(|&at| names[at] == "scores" || names[at].starts_with("scores.")).collect(),
            row_number,
            relevance: named("relevance"),
            visibility: named("visibility"),
            is_decoded: is_export,
            guarded: is_export && named("scores").is_none() && named("verbatim").is_none(),
            date_order: options.date_order,
            roles,
            names,
        }
    }

    pub fn of(&self, role: Role) -> Option<usize> {
        self.roles[role as usize]
    }

    /// How well a row would do as a table's header, if it could be one at all. `place` counts the rows above it.
    pub fn as_header(
        row: &[Value],
        place: usize,
        options: &ReadOptions,
        must_be_table: bool,
    ) -> Option<(impl Ord + Copy + use<>, Columns)> {
        let columns = Columns::find(&Vec::from_iter(row.iter().map(Value::as_str)), options);
        let filled = row.iter().filter(|cell| !cell.as_str().trim().is_empty()).count();
        let (usable, found) = (columns.check(options).is_ok(), columns.roles.iter().flatten().count());
        // In a file of one post a line, a post can be the word "text", or start with "name,".
        let is_plain = must_be_table && (place == 0 || found > 0) || found >= 2 || usable && place == 0 && filled > 1;
        is_plain.then_some(((usable, found, if usable { 0 } else { filled }), columns))
    }

    pub fn is_export(&self) -> bool {
        self.source.is_some()
    }

    /// For a format whose cells have types, and so need no guard. Its text may be decoded already.
    pub fn typed(self, is_decoded: bool) -> Self {
        Columns { guarded: false, is_decoded: self.is_decoded || is_decoded, ..self }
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
        let needed = options.needed().name();
        ensure!(
            self.of(options.needed()).is_some(),
            "no {needed} column among: {}\nName it with --{needed}-column NAME.",
            found()
        );
        Ok(())
    }

    pub fn learn_date_order<'a>(&mut self, rows: impl Iterator<Item = &'a [Value<'a>]>) {
        let times = rows.filter_map(|row| row.get(self.of(Role::Time)?)).map(Value::as_str);
        self.date_order = self.date_order.or(DateOrder::shown_by(times));
    }

    /// The post in a row. The row's values are used up.
    pub fn record<'a>(&self, row: &mut [Value<'a>]) -> Result<Record<'a>, Skip> {
        if row.iter().skip(self.names.len()).any(|value| !value.as_str().trim().is_empty()) {
            return Err(Skip::fault(format!("{} cells where the header has {}", row.len(), self.names.len())));
        }
        if self
            .visibility
            .and_then(|at| row.get(at))
            .is_some_and(|value| ["private", "direct"].contains(&value.as_str()))
        {
            return Err(Skip::left_out("private"));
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
        let mut take = |at: Option<usize>| at.and_then(|at| row.get_mut(at)).map(Value::take_text).unwrap_or_default();
        let (id, text, label) = (take(self.of(Role::Id)), take(self.of(Role::Text)), take(self.of(Role::Label)));
        let id = match (trimmed(id), self.row_number) {
            (id, _) if is_ruined(&id) => "".into(),
            // A column with gaps comes out of pandas as floats, which are exact to 15 digits.
            (ref id, _) if let Some(digits) = id.strip_suffix(".0").filter(|digits| digits.parse::<u64>().is_ok()) => {
                if digits.len() <= 15 {
                    digits.to_owned().into()
                } else {
                    "".into()
                }
            }
            (id, Some(_)) if id.is_empty() => id_of_numbered_row(&take(self.row_number), &text).into(),
            (id, _) => id,
        };
        let source = take(self.source);
        let post = Post {
            id,
            entity: trimmed(take(self.of(Role::Entity))),
            text: if self.is_decoded { text } else { decode_entities(text) },
            author: trimmed(take(self.of(Role::Author))),
            time: time::standard(take(self.of(Role::Time)), self.date_order),
            lang: trimmed(take(self.of(Role::Lang))),
            title: take(self.of(Role::Title)),
            vector: Vec::new(),
        };
        let (label, copied_label) = match trimmed(label) {
            label if source.eq_ignore_ascii_case("duplicate") => ("".into(), label),
            label if source.eq_ignore_ascii_case("model") && !self.is_overruled(&label, row) => ("".into(), "".into()),
            label => (label, "".into()),
        };
        Ok(Record { post, label, copied_label, extra })
    }

    /// Whether an export's row has another label than its scores give, so that a person has edited it.
    fn is_overruled(&self, label: &str, row: &[Value]) -> bool {
        let number = |value: &Value| value.as_str().replace(',', ".").parse::<f32>().ok();
        if self.relevance.and_then(|at| number(row.get(at)?)).is_some_and(|chance| chance < 0.5) {
            return !label.eq_ignore_ascii_case("irrelevant");
        }
        let mut scores = Vec::new();
        for (name, value) in self.scores.iter().filter_map(|&at| Some((&self.names[at], row.get(at)?))) {
            let nested = value.as_object().unwrap_or_default();
            let flat = name.strip_prefix("scores.").map(|name| (name, value));
            let named = nested.names.iter().map(|name| &**name).zip(&nested.values).chain(flat);
            scores.extend(named.filter_map(|(name, score)| Some((name.eq_ignore_ascii_case(label), number(score)?))));
        }
        let own = scores.iter().find(|score| score.0).map_or(f32::MIN, |score| score.1);
        scores.iter().any(|score| score.1 > own)
    }
}

/// An id for a row that a labelling program has numbered. Several people's rows for one task share it.
pub fn id_of_numbered_row(number: &str, text: &str) -> String {
    format!("cc{:016x}", crate::text::stable_hash([number, text].join("\0")))
}

/// The label that all of `labels` are; none if they differ.
pub fn only<'a>(mut labels: impl Iterator<Item = Cow<'a, str>>) -> Cow<'a, str> {
    labels.next().filter(|first| labels.all(|other| other.eq_ignore_ascii_case(first))).unwrap_or_default()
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

#[inline]
fn trimmed(text: Cow<str>) -> Cow<str> {
    if text.is_empty() || text.trim().len() == text.len() { text } else { text.trim().to_owned().into() }
}

/// Decodes `&amp;` and its kin, but not the `&copy=1` of a link.
pub fn decode_entities(text: Cow<str>) -> Cow<str> {
    if memchr::memchr(b'&', text.as_bytes()).is_some() { htmlize::unescape_attribute(text) } else { text }
}

/// Whether a spreadsheet has rounded the id, as in `5.70306E+17`: distinct posts then share it.
fn is_ruined(id: &str) -> bool {
    !id.bytes().all(|byte| byte.is_ascii_digit())
        && id.split_once(['e', 'E']).is_some_and(|(digits, exponent)| {
            (digits.contains(['.', ',']) || exponent.starts_with('+'))
                && digits.replace(',', ".").parse::<f64>().is_ok()
                && exponent.parse::<u8>().is_ok()
        })
}
