//! Finds by their content the columns that their names do not give away.

use std::fmt;

use anyhow::{Result, bail, ensure};

use super::content::{Content, Kind, is_flag};
use super::header::Columns;
use super::role::{Role, plain};
use super::{hints, nested};
use crate::formats::json::Object;
use crate::formats::labels::LabelReader;
use crate::formats::{DateOrder, ReadOptions, Value, label_cell};
use crate::text::display::one_line;

/// How many of a table's first rows are studied.
pub const STUDIED_ROWS: usize = 200;
const MOST_NESTED_FIELDS: usize = 300;
/// The posts are the column with this many times the prose of any other.
const LEAD_OF_POSTS: usize = 2;
/// A column with more distinct values is not pointed out as labels, unless its name suggests them.
const FEW_VALUES: usize = 12;
/// Columns with these in their names have prose, and are about a post or its author.
const WORDS_FOR_OTHER_PROSE: [&str; 6] = ["location", "timezone", "place", "description", "bio", "name"];
const MOST_POINTED_OUT: usize = 3;
const WORDS_FOR_LABELS: &str = "label class categor target annot gold stance topic rating code sentiment polar emotion";

/// A column that may have people's labels, and was not taken for them.
#[derive(Clone, Debug)]
pub struct LikelyLabels {
    pub column: String,
    values: Vec<String>,
    flags: String,
}

impl fmt::Display for LikelyLabels {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let LikelyLabels { column, values, flags } = self;
        let values = one_line(&values.join(", "), 60);
        write!(formatter, "If {column} ({values}) has people's labels, import again with {flags}")
    }
}

/// A column, or a field inside one.
struct Candidate {
    name: String,
    /// None for a field.
    place: Option<usize>,
    content: Content,
}

impl Columns {
    /// Those of a table with these names, or with no header, and these first rows. Fails unless they will do.
    pub fn study(header: Option<&[impl AsRef<str>]>, rows: &[Vec<Value>], options: &ReadOptions) -> Result<Self> {
        let width = header.map_or_else(|| rows.iter().map(Vec::len).max().unwrap_or(0), <[_]>::len);
        super::check_width(width)?;
        let names = header.map_or(vec![""; width], |names| names.iter().map(AsRef::as_ref).collect());
        let mut by_name = Columns::find(&names, options);
        // A column such as `content` may only wrap the field that has the text.
        let is_wrapper = |at| by_name.cells(at, rows).iter().all(|cell| Object::of(cell).is_some());
        if !rows.is_empty() && by_name.of(Role::Text).is_some_and(is_wrapper) {
            by_name.roles[Role::Text as usize] = None;
        }
        let study = Study::new(&by_name, header.is_some(), &rows[..rows.len().min(STUDIED_ROWS)], options);

        let found = study.roles();
        let remembered = [&options.remembered[..], &found].concat();
        let mut columns = Columns::find(&names, &ReadOptions { remembered, ..options.clone() });
        columns.has_header = header.is_some();
        let is_clock = |other: &&Candidate| {
            other.content.is(Kind::Clock) && (header.is_none() || Role::Time.find_in(&[&plain(&other.name)]).is_some())
        };
        columns.clock = columns.clock.or(study.free(&columns).find(is_clock).and_then(|clock| clock.place));
        columns.likely_labels = study.likely_labels(&columns);
        columns.found_by_content = found;
        let times = columns.of(Role::Time).into_iter().flat_map(|at| columns.cells(at, rows));
        columns.date_order =
            options.date_order.or(DateOrder::shown_by(Vec::from_iter(times).iter().map(String::as_str)));

        if columns.of(options.needed()).is_none() && !options.text_optional && !options.names(Role::Text) {
            study.explain_missing_text(&columns, rows)?;
        }
        columns.check(options)?;
        study.check(&columns, rows)?;
        Ok(columns)
    }

    /// Those that the rows have in a column, which may be a nested field.
    fn cells(&self, column: usize, rows: &[Vec<Value>]) -> Vec<String> {
        let cell = |row: &Vec<Value>| match column.checked_sub(self.width()) {
            Some(field) => self.nested[field].read(row),
            None => row.get(column).map(|cell| cell.as_str().into()),
        };
        rows.iter().filter_map(cell).collect()
    }
}

struct Study<'a> {
    by_name: &'a Columns,
    has_header: bool,
    candidates: Vec<Candidate>,
    options: &'a ReadOptions,
}

impl<'a> Study<'a> {
    fn new(by_name: &'a Columns, has_header: bool, rows: &[Vec<Value>], options: &'a ReadOptions) -> Self {
        let labels = LabelReader::for_recognising(options);
        let mut fields = Vec::<(String, Vec<String>)>::new();
        let mut candidates = Vec::new();
        let lacks_some =
            by_name.of(Role::Text).is_none() || by_name.of(Role::Label).is_none() && !options.ignore_labels;
        for (at, name) in by_name.names[..by_name.width()].iter().enumerate() {
            let cells = || rows.iter().filter_map(|row| row.get(at));
            let content = Content::new(cells().map(Value::as_str), &labels);
            for cell in cells().filter(|_| lacks_some && !content.is(Kind::Label)) {
                nested::each_field(
                    name,
                    cell,
                    &mut |path, value| match fields.iter().position(|field| field.0 == path) {
                        Some(known) => fields[known].1.push(value.into()),
                        None if fields.len() < MOST_NESTED_FIELDS => fields.push((path, vec![value.into()])),
                        None => {}
                    },
                );
            }
            candidates.push(Candidate { name: name.clone(), place: Some(at), content });
        }
        let of_field = |(name, cells): (String, Vec<String>)| Candidate {
            name,
            place: None,
            content: Content::new(cells.iter(), &labels),
        };
        candidates.extend(fields.into_iter().map(of_field));
        Study { by_name, has_header, candidates, options }
    }

    /// The candidates that `columns` takes for nothing, and that no model filled.
    fn free(&self, columns: &Columns) -> impl Iterator<Item = &Candidate> + use<'_> {
        let used = columns.names_in_use();
        self.candidates.iter().filter(move |candidate| {
            !candidate.content.cells.is_empty()
                && !hints::is_of_a_model(&candidate.name)
                && used.iter().all(|name| *name != candidate.name && nested::inside(&candidate.name, name).is_none())
        })
    }

    fn roles(&self) -> Vec<(Role, String)> {
        // A file of answers or of closecall's own has its names, and its other columns are as they were imported.
        let may_guess = !self.has_header || !self.options.text_optional && !self.by_name.is_closecalls();
        let lacks = |role| may_guess && self.by_name.of(role).is_none() && !self.options.names(role);
        let found = [
            (Role::Text, self.posts().filter(|_| lacks(Role::Text))),
            (Role::Label, self.labels().filter(|_| lacks(Role::Label) && !self.options.ignore_labels)),
            (Role::Id, self.ids().filter(|_| lacks(Role::Id) && !self.has_header)),
            (Role::Time, self.dates().filter(|_| !self.options.names(Role::Time) && !self.by_name.is_export)),
        ];
        found.into_iter().filter_map(|(role, candidate)| Some((role, candidate?.name.clone()))).collect()
    }

    /// The columns with prose, the wordiest first.
    fn with_prose(&self) -> Vec<(usize, &Candidate)> {
        let is_about_posts = |name: &str| WORDS_FOR_OTHER_PROSE.iter().any(|word| plain(name).ends_with(word));
        let candidates = self.free(self.by_name).filter(|candidate| !is_about_posts(&candidate.name));
        let measured = candidates.map(|candidate| (candidate.content.prose(), candidate));
        let mut with_prose = Vec::from_iter(measured.filter(|&(prose, _)| prose > 0));
        let sounds_like_it = |candidate: &Candidate| {
            let own_name = plain(candidate.name.rsplit('.').next().unwrap_or_default());
            own_name.contains("text") || own_name.ends_with("tweet")
        };
        if with_prose.iter().any(|(_, candidate)| sounds_like_it(candidate)) {
            with_prose.retain(|(_, candidate)| sounds_like_it(candidate));
        }
        with_prose.sort_by_key(|&(prose, _)| std::cmp::Reverse(prose));
        with_prose
    }

    fn posts(&self) -> Option<&Candidate> {
        match self.with_prose()[..] {
            [(most, _), (next, _), ..] if most < LEAD_OF_POSTS * next => None,
            [(_, wordiest), ..] => Some(wordiest),
            [] => None,
        }
    }

    /// The one column that holds nothing but the project's labels.
    fn labels(&self) -> Option<&Candidate> {
        let mut with_labels = self.free(self.by_name).filter(|candidate| candidate.content.share(Kind::Label) == 1.0);
        with_labels.next().filter(|_| with_labels.next().is_none())
    }

    /// Numbers that stand first, or that are too long to be counts.
    fn ids(&self) -> Option<&Candidate> {
        let is_long = |candidate: &&Candidate| candidate.content.cells.iter().all(|cell| cell.0.len() >= 9);
        let numbers = || {
            let free = self.free(self.by_name);
            free.filter(|candidate| candidate.content.is(Kind::Number) && !candidate.content.is_coded())
        };
        numbers().find(is_long).or_else(|| numbers().find(|candidate| candidate.place == Some(0)))
    }

    /// Of the columns that are named like a time, the best that has dates, unless its name has found it already.
    fn dates(&self) -> Option<&Candidate> {
        let has_dates = |candidate: &&Candidate| candidate.content.share(Kind::Date) >= 0.5;
        if !self.has_header {
            return self.free(self.by_name).find(has_dates);
        }
        let by_name = self.candidates.get(self.by_name.of(Role::Time)?)?;
        if has_dates(&by_name) || by_name.content.is(Kind::Number) {
            return None;
        }
        let has_epoch_dates = |other: &&Candidate| plain(&other.name) == "date" && other.content.is(Kind::Number);
        let others = Vec::from_iter(self.free(self.by_name).filter(|other| has_dates(other) || has_epoch_dates(other)));
        let names = Vec::from_iter(others.iter().map(|candidate| plain(&candidate.name)));
        let named_like_it = Role::Time.find_in(&Vec::from_iter(names.iter().map(String::as_str)));
        others
            .get(named_like_it.unwrap_or(0))
            .copied()
            .filter(|_| named_like_it.is_some() || by_name.content.is(Kind::Clock))
    }

    fn likely_labels(&self, columns: &Columns) -> Vec<LikelyLabels> {
        if self.options.ignore_labels || columns.is_closecalls() || self.options.names(Role::Label) {
            return Vec::new();
        }
        let free = Vec::from_iter(self.free(columns));
        let taken = columns
            .of(Role::Label)
            .filter(|&at| self.candidates.get(at).is_none_or(|taken| !taken.content.cells.is_empty()));
        let likelihood = |Candidate { name, content, place }: &Candidate| {
            let (name, values) = (name.to_lowercase(), content.values());
            let are_short = values.iter().all(|value| value.chars().count() <= 50);
            let is_named_so =
                WORDS_FOR_LABELS.split(' ').any(|word| name.contains(word)) && !name.contains("confidence");
            let is_count =
                ["count", "like", "retweet", "repl", "favo", "_id", "version"].iter().any(|word| name.contains(word));
            let are_words = content.share(Kind::Other) + content.share(Kind::Prose) > 0.5;
            let repeats = values.len() > 1 && (2 * values.len() <= content.cells.len() || free.len() == 1);
            let has_few = values.len() <= FEW_VALUES && place.is_some() && !values.iter().all(|value| is_flag(value));
            match taken {
                _ if content.share(Kind::Label) >= 0.5 => Some(0),
                None if is_named_so && are_short => Some(1),
                None if has_few && !is_count && (content.is_coded() || are_short && are_words && repeats) => Some(2),
                _ => None,
            }
        };
        let mut likely = Vec::from_iter(free.iter().filter_map(|&candidate| Some((likelihood(candidate)?, candidate))));
        likely.sort_by_key(|&(rank, _)| rank);
        likely.into_iter().take(MOST_POINTED_OUT).map(|(_, candidate)| self.point_out(candidate, columns)).collect()
    }

    fn point_out(&self, candidate: &Candidate, columns: &Columns) -> LikelyLabels {
        let labels = candidate.content.values().into_iter().filter_map(|cell| label_cell::read(cell.into()).ok());
        let mut values = Vec::from_iter(labels.map(String::from));
        let mut flags = format!("--label-column {}", self.as_flag(candidate));
        if candidate.content.is_coded() && values.len() == self.options.labels.classes() {
            values.sort_by(|a, b| a.parse::<f32>().unwrap_or(0.0).total_cmp(&b.parse().unwrap_or(0.0)));
            let pairs = values.iter().zip(self.options.labels.names()).map(|(value, label)| format!("{value}={label}"));
            flags += &format!(" --label-map={}", quoted(&Vec::from_iter(pairs).join(",")));
        } else if columns.of(Role::Entity).is_none()
            && values.iter().all(|value| value.starts_with(char::is_uppercase))
            && !candidate.content.is(Kind::Label)
        {
            flags += &format!("; if it has brands or people, with --entity-column {}", self.as_flag(candidate));
        }
        LikelyLabels { column: one_line(&candidate.name, 60), values, flags }
    }

    fn as_flag(&self, candidate: &Candidate) -> String {
        match candidate.place {
            Some(at) if !self.has_header => (at + 1).to_string(),
            _ => quoted(&one_line(&candidate.name, usize::MAX)),
        }
    }

    fn explain_missing_text(&self, columns: &Columns, rows: &[Vec<Value>]) -> Result<()> {
        if super::is_decision_log(&columns.names) {
            return Ok(());
        }
        let likely = self.with_prose().first().map(|(_, candidate)| self.as_flag(candidate));
        let (cause, example) = match likely {
            Some(likely) => ("more than one column could have the posts", likely),
            None => ("no column has prose", if self.has_header { "NAME" } else { "NUMBER" }.into()),
        };
        if self.has_header {
            let names = one_line(&columns.names.join(", "), 400);
            bail!("no text column among: {names}\nBy their cells, {cause}. Name it, as in --text-column {example}")
        }
        bail!("it has no header, and {cause}:\n{}\nName it, as in --text-column {example}", super::start::preview(rows))
    }

    fn check(&self, columns: &Columns, rows: &[Vec<Value>]) -> Result<()> {
        for (at, path) in columns.names.iter().enumerate().skip(columns.width()) {
            let is_missing =
                self.options.columns.iter().any(|named| named.1 == *path) && columns.cells(at, rows).is_empty();
            ensure!(rows.is_empty() || !is_missing, "none of its first rows has a field {path:?}");
        }
        let text = columns.of(Role::Text).filter(|_| !self.options.names(Role::Text) && !self.options.text_optional);
        if let Some(Candidate { name, content, .. }) = text.and_then(|at| self.candidates.get(at))
            && let Some(what) = content.lack_of_prose().filter(|_| !columns.is_closecalls())
        {
            bail!("the column {name} has only {what}, and no prose. Name the posts' column with --text-column");
        }
        Ok(())
    }
}

fn quoted(word: &str) -> String {
    shlex::try_quote(word).unwrap_or_default().into()
}
