//! The data card: a README whose header tells Hugging Face's `datasets` how to load the folder.

use std::fmt::Write;

use serde_json::json;

use super::{Part, Split, Written};
use crate::formats::write::{Column, Format, Sheet};
use crate::label::{Label, Source};
use crate::text::display::{count, one_line, thousands};

/// Shows that closecall wrote a README, and so may replace it.
pub const SIGNATURE: &str = "Written by `closecall export --split`";

pub fn text(split: &Split, sheet: &Sheet, written: &Written) -> String {
    let Written { train, test, sampling, duplicates_left_out } = written;
    let labels =
        Vec::from_iter(sheet.labels.all().filter(|&label| label != Label::Irrelevant || sheet.lists_irrelevant));
    let mut card = format!("---\n{}---\n\n# Labelled posts\n\n", header(split, sheet, &labels, written));
    let version = env!("CARGO_PKG_VERSION");
    let _ = writeln!(
        card,
        "{SIGNATURE} {version}, with the seed {}. `datasets.load_dataset(FOLDER)` loads it.\n",
        split.seed
    );

    let _ = writeln!(card, "| Label | Description | {} | {} |\n| --- | --- | --- | --- |", train.name, test.name);
    for &label in &labels {
        let [in_train, in_test] = [train, test].map(|part| thousands(part.by_label.get(&label).copied().unwrap_or(0)));
        let description = label.class().map_or("", |class| sheet.labels.description(class));
        let _ = writeln!(
            card,
            "| {} | {} | {in_train} | {in_test} |",
            as_text(sheet.labels.name(label)),
            as_text(description)
        );
    }
    let _ = writeln!(card, "| All | | {} | {} |\n", thousands(train.posts()), thousands(test.posts()));

    let _ = writeln!(card, "## Test file\n\nA person read each post. {}\n", sampling.in_words());
    let _ = writeln!(
        card,
        "No text is in both files, nor a retweet of it, nor a copy with other links, mentions or letter case. That left out {}.\n",
        count(*duplicates_left_out, "post")
    );
    let _ = writeln!(card, "## Training file\n\nThe column `source` says where each label is from.\n");
    for (&source, &posts) in &train.by_source {
        let meaning = match source {
            Source::Human => "given in closecall, to one post or in bulk",
            Source::Imported => "came with the posts",
            Source::Duplicate => "a person's label on a duplicate",
            Source::Model => {
                "model-labelled, and checked by nobody. That model had learned from the test file's labels too; `--source human,imported` leaves these out"
            }
        };
        let _ = writeln!(card, "- `{}`, {}: {meaning}.", source.name(), count(posts, "post"));
    }
    card
}

/// YAML, with its values as JSON, which needs no rules of its own for quoting.
fn header(split: &Split, sheet: &Sheet, labels: &[Label], Written { train, test, .. }: &Written) -> String {
    let file = |split: &str, part: &Part| json!({"split": split, "path": part.name});
    let mut config = json!({"config_name": "default", "data_files": [file("train", train), file("test", test)]});
    if matches!(split.format, Format::Csv | Format::Tsv) {
        // Or else a post that reads "NA" is lost.
        config["keep_default_na"] = false.into();
    }
    let feature = |column: &Column| {
        let names = Vec::from_iter(labels.iter().map(|&label| sheet.labels.name(label)));
        let dtype = match column {
            Column::Label => json!({"class_label": {"names": names}}),
            Column::Weight => json!("float64"),
            _ => json!("string"),
        };
        json!({"name": column.name(), "dtype": dtype})
    };
    let mut features = Vec::from_iter(sheet.columns.iter().map(feature));
    if split.verbatim && split.format != Format::Jsonl {
        features.push(json!({"name": "verbatim", "dtype": "bool"}));
    }
    // Parquet has its own types.
    let info = if split.format == Format::Parquet {
        String::new()
    } else {
        format!("dataset_info: {}\n", json!({"features": features}))
    };
    format!("configs: {}\n{info}", json!([config]))
}

/// So that no sign in it is taken for Markdown or HTML.
fn as_text(text: &str) -> String {
    let escaped = |sign: char| "\\`*_[]<>|&!~".contains(sign).then_some('\\').into_iter().chain([sign]);
    one_line(text, usize::MAX).chars().flat_map(escaped).collect()
}
