//! Finds the columns by their names: the usual ones, and those that the user gave.

use anyhow::{Result, bail};
use strum::VariantArray;

use super::hints::{self, HintColumn};
use super::marks::Marks;
use super::nested::{self, Field};
use super::role::{Role, plain};
use super::study::LikelyLabels;
use crate::formats::time::DateOrder;
use crate::formats::{ReadOptions, inert};
use crate::text::display::one_line;

/// What an export says beside its posts, which is not read back.
pub const EXPORT_ONLY: [&str; 10] = [
    LABEL_NAME,
    "relevance",
    "source",
    "close_call",
    "margin",
    "scores",
    "verbatim",
    DECIDED[0],
    DECIDED[1],
    DECIDED[2],
];
/// In Parquet, where `label` is a number.
pub const LABEL_NAME: &str = "label_name";
/// The export columns that say who gave a post its label, when and how.
pub const DECIDED: [&str; 3] = ["decided_by", "decided_at", "decided_how"];

const CLOCK_NAMES: [&str; 6] = ["time", "hour", "hora", "heure", "uhrzeit", "timeofday"];

#[derive(Clone, Debug, Default)]
pub struct Columns {
    /// Those of the columns, and then the paths of the nested fields that are read.
    pub names: Vec<String>,
    pub(super) nested: Vec<Field>,
    /// Whether the names are a row of the file, which files that were joined repeat.
    pub(super) has_header: bool,
    pub(super) roles: [Option<usize>; Role::VARIANTS.len()],
    pub(super) extras: Vec<usize>,
    pub(super) hints: Vec<hints::Found>,
    /// Whether closecall wrote the table, and it still has the columns that say so.
    pub is_export: bool,
    pub(super) marks: Marks,
    /// Label Studio's `id` column, which numbers its rows.
    pub(super) row_number: Option<usize>,
    pub(super) visibility: Option<usize>,
    /// Whether the author's account is protected.
    pub(super) protected: Option<usize>,
    pub(super) is_decoded: bool,
    /// Whether, in a row that closecall wrote, cells that look like formulas have an apostrophe in front.
    pub(super) guarded: bool,
    pub date_order: Option<DateOrder>,
    /// The time of day, beside a column of dates.
    pub(super) clock: Option<usize>,
    /// Argilla's: for each response in the label column, whether it was submitted.
    pub(super) label_status: Option<usize>,
    pub found_by_content: Vec<(Role, String)>,
    pub likely_labels: Vec<LikelyLabels>,
}

/// Whether these are the columns of `export --decisions`.
pub fn is_decision_log(names: &[String]) -> bool {
    ["action", "reviewer", "step"].iter().all(|column| names.iter().any(|name| name == column))
}

impl Columns {
    pub fn find(names: &[impl AsRef<str>], options: &ReadOptions) -> Self {
        let (mut names, width) = (distinct(names), names.len());
        let mut nested = Vec::new();
        for path in options.named_columns() {
            let inside =
                |(column, name): (usize, &String)| Some(Field { column, path: nested::inside(path, name)?.into() });
            if let Some(field) = names[..width].iter().enumerate().find_map(inside).filter(|_| !names.contains(path)) {
                nested.push(field);
                names.push(path.clone());
            }
        }
        let mut plain_names = Vec::from_iter(names.iter().map(|name| plain(name)));
        let mut row_number = None;
        if names.iter().any(|name| name == "annotation_id") {
            // In Label Studio's flat exports these are of the task, not of the post.
            row_number = names.iter().position(|name| name == "id");
            plain_names.iter_mut().filter(|name| ["id", "createdat"].contains(&name.as_str())).for_each(String::clear);
        }
        let named = |wanted: &str| {
            let exactly = names.iter().position(|name| name == wanted);
            let by_number = || wanted.parse::<usize>().ok()?.checked_sub(1).filter(|&at| at < width);
            let plainly = plain(wanted);
            exactly.or_else(by_number).or_else(|| plain_names.iter().position(|name| *name == plainly))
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
        let beside =
            |role: Role, other: Option<usize>| other.filter(|&at| roles[role as usize].is_some_and(|own| own != at));
        Columns {
            clock: beside(Role::Time, CLOCK_NAMES.into_iter().find_map(named)).filter(|_| !is_export),
            label_status: roles[Role::Label as usize].and_then(|label| named(&format!("{}.status", names[label]))),
            extras: (0..width).filter(is_extra).collect(),
            is_export: is_export && row_number.is_none(),
            marks: Marks::find(&names, roles[Role::Label as usize], is_label_named, options),
            row_number,
            visibility: named("visibility"),
            protected: ["author.protected", "user.protected", "protected"]
                .into_iter()
                .find_map(named)
                .filter(|_| !is_export),
            is_decoded: is_export,
            // By its exact name: `named` would take `scores.😀` for it too.
            guarded: names.iter().all(|name| name != "scores") && named("verbatim").is_none(),
            date_order: options.date_order,
            has_header: false,
            found_by_content: Vec::new(),
            likely_labels: Vec::new(),
            nested,
            hints,
            roles,
            names,
        }
    }

    pub fn of(&self, role: Role) -> Option<usize> {
        self.roles[role as usize]
    }

    /// How many cells a row has.
    pub fn width(&self) -> usize {
        self.names.len() - self.nested.len()
    }

    /// Whether closecall wrote the table, as far as its names show.
    pub(super) fn is_closecalls(&self) -> bool {
        self.is_export || self.names.iter().any(|name| name == crate::formats::reference::COLUMN)
    }

    pub(super) fn names_in_use(&self) -> Vec<String> {
        let is_used = |at: &usize| self.roles.contains(&Some(*at)) || self.hints.iter().any(|hint| hint.has(*at));
        (0..self.names.len()).filter(is_used).map(|at| self.names[at].clone()).collect()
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
        let has = |wanted: &&String| {
            let is_number = wanted.parse().is_ok_and(|number| (1..=self.width()).contains(&number));
            is_number || self.names.iter().any(|name| name == *wanted || plain(name) == plain(wanted))
        };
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
            _ => bail!("no text column among: {}\nName it with --text-column NAME.", found()),
        }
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
