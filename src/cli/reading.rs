//! The flags of every command that reads posts.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Args;
use encoding_rs::Encoding;

use super::choice::choice;
use super::terminal;
use crate::formats::LabelMap;
use crate::formats::labels::LabelReader;
use crate::formats::{DateOrder, HintColumn, Input, ReadOptions, Record, Role, codebook};
use crate::label::Labels;
use crate::model::Example;
use crate::post::Post;
use crate::trial::labelled;

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Reading files")]
pub struct Reading {
    /// The column with the posts' text, by its name, its number from 1, or a path such as data.text [default: found by its name or content, as are the others]
    #[arg(long, value_name = "NAME")]
    text_column: Option<String>,
    /// The column with the posts' ids
    #[arg(long, value_name = "NAME")]
    id_column: Option<String>,
    /// The column with people's labels
    #[arg(long, value_name = "NAME")]
    label_column: Option<String>,
    /// The column with the brand or person being judged
    #[arg(long, value_name = "NAME")]
    entity_column: Option<String>,
    /// The column with the time of posting
    #[arg(long, value_name = "NAME")]
    time_column: Option<String>,
    /// The column with the language
    #[arg(hide_short_help = true, long, value_name = "NAME")]
    lang_column: Option<String>,
    /// The column with the author
    #[arg(hide_short_help = true, long, value_name = "NAME")]
    author_column: Option<String>,
    /// The column with the title of the linked page
    #[arg(hide_short_help = true, long, value_name = "NAME")]
    title_column: Option<String>,
    /// A column with another model's labels, which inform the model and are never taken for people's; may be repeated
    #[arg(long, value_name = "NAME")]
    hint_column: Vec<String>,
    /// The column with the confidence of each --hint-column, in their order [default: found by its name]
    #[arg(hide_short_help = true, long, value_name = "NAME", requires = "hint_column")]
    confidence_column: Vec<String>,
    /// 2 to 50 labels of your own, between commas, for a new project [default: negative,neutral,positive]
    #[arg(long, value_name = "LIST")]
    labels: Option<Labels>,
    /// The same from a table with the columns label and description; the descriptions give the first guesses
    #[arg(long, value_name = "FILE", conflicts_with = "labels")]
    codebook: Option<PathBuf>,
    /// What the file's labels mean, such as 0=negative,4=positive,unsure=none
    #[arg(long, value_name = "MAP", allow_hyphen_values = true)]
    label_map: Option<LabelMap>,
    /// The table's first row is a post [default: found from its cells]
    #[arg(long)]
    no_header: bool,
    /// The file's encoding, such as windows-1252, macintosh or shift_jis [default: detected]
    #[arg(long, value_name = "NAME", value_parser = encoding)]
    encoding: Option<&'static Encoding>,
    /// Whether 03/04/2024 has the day or the month first, where the file does not show it
    #[arg(long, value_name = "ORDER", value_parser = choice::<DateOrder>())]
    date_order: Option<DateOrder>,
    /// Fail on a broken row, instead of skipping and listing it
    #[arg(hide_short_help = true, long)]
    strict: bool,
}

fn encoding(name: &str) -> Result<&'static Encoding, &'static str> {
    // Python's names have other punctuation than the web's.
    let spellings = [name.to_lowercase().replace("mac_roman", "mac").replace("-sig", ""), name.replace(['-', '_'], "")];
    let known = spellings.iter().find_map(|name| Encoding::for_label_no_replacement(name.as_bytes()));
    known.ok_or("it is no encoding's name; try utf-8, utf-16le, windows-1252, macintosh, shift_jis or gbk")
}

impl Reading {
    pub fn options(&self) -> ReadOptions {
        let named = [
            (Role::Text, &self.text_column),
            (Role::Id, &self.id_column),
            (Role::Label, &self.label_column),
            (Role::Entity, &self.entity_column),
            (Role::Time, &self.time_column),
            (Role::Lang, &self.lang_column),
            (Role::Author, &self.author_column),
            (Role::Title, &self.title_column),
        ];
        let columns = named.into_iter().filter_map(|(role, name)| Some((role, name.clone()?))).collect();
        let date_order = self.date_order;
        let label_map = self.label_map();
        let strict = self.strict;
        let hint = |(at, label): (usize, &String)| HintColumn {
            label: label.clone(),
            confidence: self.confidence_column.get(at).cloned(),
        };
        let hints = self.hint_column.iter().enumerate().map(hint).collect();
        let Reading { no_header, encoding, .. } = *self;
        ReadOptions { columns, hints, no_header, encoding, date_order, label_map, strict, ..ReadOptions::default() }
    }

    pub fn label_map(&self) -> LabelMap {
        self.label_map.clone().unwrap_or_default()
    }

    /// Those of --labels or --codebook.
    pub fn given_labels(&self) -> Result<Option<Labels>> {
        Ok(self.codebook.as_deref().map(codebook::read).transpose()?.or_else(|| self.labels.clone()))
    }

    pub fn labels(&self) -> Result<Labels> {
        Ok(self.given_labels()?.unwrap_or_default())
    }

    /// For a command whose labels are settled already.
    pub fn check_labels(&self, settled: &Labels) -> Result<()> {
        let names = settled.names().join(", ");
        let way_out = "for others, start a project with `closecall import FILE --labels LIST --db NEW`";
        ensure!(
            self.given_labels()?.is_none_or(|labels| settled.is_named_by(&labels)),
            "the labels are {names}; {way_out}"
        );
        Ok(())
    }

    /// The labelled posts of a file, for a command that needs no project.
    pub fn examples(&self, file: &Path) -> Result<Vec<Example>> {
        labelled::examples(
            self.records(file, self.options())?,
            &file.display().to_string(),
            &self.labels()?,
            &self.label_map(),
        )
    }

    /// The same for a file that needs only ids and labels, and may have no broken row. A run's labels may be guesses.
    pub fn answers(&self, file: &Path, is_run: bool) -> Result<Vec<Example>> {
        let options = ReadOptions { text_optional: true, strict: true, ..self.options() };
        let mut records = self.records(file, options)?;
        let mut labels = LabelReader::new(&self.labels()?, &self.label_map())?;
        for (line, record) in &mut records {
            record.is_chosen |= is_run;
            let place = || format!("{}, line {line}", file.display());
            ensure!(
                !record.post.id.is_empty(),
                "{}: no exact id; use a format with ids, such as RepLab's .dat or CSV",
                place()
            );
            let has_label = !record.label.is_empty() && labels.read_persons(record, *line).is_ok();
            ensure!(has_label, "{}: no label, or in a gold file only a guess", place());
        }
        labelled::examples(records, &file.display().to_string(), &self.labels()?, &self.label_map())
    }

    pub fn posts(&self, file: &Path) -> Result<Vec<Post<'static>>> {
        Ok(self.records(file, self.options())?.into_iter().map(|(_, record)| record.post).collect())
    }

    fn records(&self, file: &Path, options: ReadOptions) -> Result<Vec<(usize, Record<'static>)>> {
        let options = ReadOptions { labels: self.labels()?, ..options };
        let progress = terminal::progress();
        let input = Input::open(file, &options, &progress)?;
        let (name, mut records) = (input.name.clone(), Vec::new());
        for (line, row) in input.all()? {
            match row {
                Ok(record) => records.push((line, record)),
                Err(why) => why.report(&name, line, &options, &progress)?,
            }
        }
        Ok(records)
    }
}
