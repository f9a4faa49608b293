//! Which column holds what.

use anyhow::{Result, bail};
use strum::VariantArray;

use super::hints::{self, HintColumn};
use super::marks::Marks;
use super::role::{Role, plain};
use crate::formats::time::DateOrder;
use crate::formats::{ReadOptions, Value, inert};
use crate::text::display::one_line;

/// How far down a header may be.
pub const HEADER_ROWS: usize = 30;

/// What an export says beside its posts, which is not read back.
pub const EXPORT_ONLY: [&str; 9] =
    ["relevance", "source", "close_call", "margin", "scores", "verbatim", DECIDED[0], DECIDED[1], DECIDED[2]];
/// Of a label that a reviewer gave.
pub const DECIDED: [&str; 3] = ["decided_by", "decided_at", "decided_how"];

#[derive(Clone, Debug, Default)]
pub struct Columns {
    pub names: Vec<String>,
    roles: [Option<usize>; Role::VARIANTS.len()],
    pub(super) extras: Vec<usize>,
    pub(super) hints: Vec<hints::Found>,
    /// Whether closecall wrote the table, and it still has the columns that say so.
    pub is_export: bool,
    pub(super) marks: Marks,
    /// Label Studio's `id` column, which numbers its rows.
    pub(super) row_number: Option<usize>,
    pub(super) visibility: Option<usize>,
    pub(super) is_decoded: bool,
    /// Whether, in a row that closecall wrote, cells that look like formulas have an apostrophe in front.
    pub(super) guarded: bool,
    pub(super) date_order: Option<DateOrder>,
    /// The column with the most text in the first rows.
    wordiest: Option<usize>,
}

pub struct Header {
    /// The greater, the likelier.
    pub rank: (bool, usize, usize),
    /// How many rows are above it.
    pub place: usize,
    pub columns: Columns,
}

/// Whether these are the columns of `export --decisions`.
pub fn is_decision_log(names: &[String]) -> bool {
    ["action", "reviewer", "step"].iter().all(|column| names.iter().any(|name| name == column))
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
        let has =
            |wanted: &[&str]| wanted.iter().all(|wanted| names.iter().any(|name| name.eq_ignore_ascii_case(wanted)));
        let is_export = has(&["close_call"]) && (has(&["text", "source"]) || has(&["label", "margin"]));
        let chosen = Vec::from_iter(
            options.columns.iter().chain(options.remembered.iter().filter(|(_, name)| named(name).is_some())),
        );
        let taken_by_user = |at: &usize| chosen.iter().any(|(_, wanted)| named(wanted) == Some(*at));
        let hints = hints::find(&names, options, named);
        // Unless the user names it for that, no model's column is taken for people's labels or for anything else.
        let is_of_model = |at: usize| hints.iter().any(|hint| hint.has(at)) || hints::is_of_a_model(&names[at]);
        let free_names = Vec::from_iter((0..names.len()).map(|at| if is_of_model(at) { "" } else { &plain_names[at] }));
        let find = |role: Role| match chosen.iter().find(|(given, _)| *given == role) {
            _ if role == Role::Label && options.ignore_labels => None,
            Some((_, wanted)) => named(wanted),
            None if is_export && !matches!(role, Role::Id | Role::Label) => named(role.name()),
            // A labelling program keeps `id` for its own numbers.
            None if is_export && role == Role::Id && named("tweet_id").is_some() => named("tweet_id"),
            None if is_export && row_number.is_none() && named(role.name()).is_some() => named(role.name()),
            None => role.find_in(&free_names).filter(|at| !taken_by_user(at)),
        };
        let roles: [_; Role::VARIANTS.len()] = std::array::from_fn(|role| find(Role::VARIANTS[role]));
        let is_label_named = chosen.iter().any(|(role, _)| *role == Role::Label);
        let is_ours = |name: &str| is_export && (EXPORT_ONLY.contains(&name) || name.starts_with("scores."));
        let is_extra = |at: &usize| {
            options.keep_extra
                && !hints.iter().any(|hint| hint.replaces(*at))
                && !roles.contains(&Some(*at))
                && !is_ours(&names[*at])
                && row_number != Some(*at)
        };
        Columns {
            extras: (0..names.len()).filter(is_extra).collect(),
            is_export: is_export && row_number.is_none(),
            marks: Marks::find(&names, roles[Role::Label as usize], is_label_named, options),
            row_number,
            visibility: named("visibility"),
            is_decoded: is_export,
            // By its exact name: `named` would take `scores.😀` for it too.
            guarded: names.iter().all(|name| name != "scores") && named("verbatim").is_none(),
            date_order: options.date_order,
            wordiest: None,
            hints,
            roles,
            names,
        }
    }

    pub fn of(&self, role: Role) -> Option<usize> {
        self.roles[role as usize]
    }

    /// Of a file's first rows, the one that would do best as a table's header, if any could be one.
    pub fn find_header(rows: &[Vec<Value>], options: &ReadOptions, must_be_table: bool) -> Option<Header> {
        let header = |(place, row): (usize, &Vec<Value>)| {
            let mut columns = Columns::find(&Vec::from_iter(row.iter().map(Value::as_str)), options);
            let filled = row.iter().filter(|cell| !cell.as_str().trim().is_empty()).count();
            let (usable, found) = (columns.check(options).is_ok(), columns.roles.iter().flatten().count());
            let words = |at: &usize| {
                rows[place + 1..]
                    .iter()
                    .flat_map(|row| row.get(*at))
                    .flat_map(|cell| cell.as_str().matches(' '))
                    .count()
            };
            columns.wordiest = (0..row.len()).filter(|at| words(at) > 0).max_by_key(words);
            // In a file of one post a line, a post can be the word "text", or start with "name,".
            let is_plain = must_be_table || found >= 2 || usable && place == 0 && filled > 1;
            is_plain.then_some(Header { rank: (usable, found, if usable { 0 } else { filled }), place, columns })
        };
        rows.iter().enumerate().rev().filter_map(header).max_by_key(|header| header.rank)
    }

    /// For a format whose cells have types, and so need no guard. Its text may be decoded already.
    pub fn typed(self, is_decoded: bool) -> Self {
        Columns { guarded: false, is_decoded: self.is_decoded || is_decoded, ..self }
    }

    /// Each role that was found, with its column.
    pub fn taken(&self) -> Vec<(Role, String)> {
        Role::VARIANTS.iter().filter_map(|&role| Some((role, self.names[self.of(role)?].clone()))).collect()
    }

    pub fn hint_columns(&self) -> Vec<HintColumn> {
        self.hints.iter().map(|hint| hint.by_names(&self.names)).collect()
    }

    /// Fails if a column that the work needs, or that the user named, is missing.
    pub fn check(&self, options: &ReadOptions) -> Result<()> {
        let found = || one_line(&self.names.join(", "), 400);
        let is_wanted = |role| role != Role::Label || !options.ignore_labels;
        if let Some((role, name)) =
            options.columns.iter().find(|(role, _)| is_wanted(*role) && self.of(*role).is_none())
        {
            bail!("no column {name:?} for --{}-column; the columns are: {}", role.name(), found());
        }
        let has = |wanted: &&String| self.names.iter().any(|name| name == *wanted || plain(name) == plain(wanted));
        if let Some(name) = options.hints.iter().flat_map(|hint| hint.names()).find(|name| !has(name)) {
            bail!("no column {name:?} for hints; the columns are: {}", found());
        } else if self.of(Role::Label).is_some_and(|label| self.hints.iter().any(|hint| hint.has(label))) {
            bail!("one column cannot hold both people's labels and hints");
        }
        match options.needed() {
            needed if self.of(needed).is_some() => Ok(()),
            _ if is_decision_log(&self.names) => {
                bail!("this is a decision log: merge it with `closecall label --from FILE`")
            }
            Role::Label => {
                bail!("no label column among: {}\nAdd one named label, or name it with --label-column NAME.", found())
            }
            _ => {
                let likely = self.wordiest.and_then(|at| shlex::try_quote(&self.names[at]).ok());
                bail!(
                    "no text column among: {}\nName it, as in --text-column {}",
                    found(),
                    likely.unwrap_or("NAME".into())
                )
            }
        }
    }

    pub fn learn_date_order<'a>(&mut self, rows: impl Iterator<Item = &'a [Value<'a>]>) {
        let times = rows.filter_map(|row| row.get(self.of(Role::Time)?)).map(Value::as_str);
        self.date_order = self.date_order.or(DateOrder::shown_by(times));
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
