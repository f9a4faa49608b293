//! Which column holds what.

mod role;
mod row;

use anyhow::{Result, bail, ensure};
pub use role::Role;
use strum::VariantArray;

use self::role::plain;
use super::time::DateOrder;
use super::{ReadOptions, Value, inert};
use crate::text::display::one_line;

/// How far down a header may be.
pub const HEADER_ROWS: usize = 30;

/// What an export says beside its posts, which is not read back.
pub const EXPORT_ONLY: [&str; 6] = ["relevance", "source", "close_call", "margin", "scores", "verbatim"];

#[derive(Clone, Debug, Default)]
pub struct Columns {
    pub names: Vec<String>,
    roles: [Option<usize>; Role::VARIANTS.len()],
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
        let find = |role: Role| match options.columns.iter().find(|(given, _)| *given == role) {
            _ if role == Role::Label && options.ignore_labels => None,
            Some((_, wanted)) => named(wanted),
            None if is_export && !matches!(role, Role::Id | Role::Label) => named(role.name()),
            None if is_export && row_number.is_none() && named(role.name()).is_some() => named(role.name()),
            None => role.find_in(&plain_names).filter(|at| !taken_by_user(at)),
        };
        let roles = std::array::from_fn(|role| find(Role::VARIANTS[role]));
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
        Role::VARIANTS.iter().filter_map(|&role| Some((role, self.names[self.of(role)?].clone()))).collect()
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
