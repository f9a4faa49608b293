//! The small files that a project keeps: guidelines, and the clusters and lexicon of `logreg`.

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::stream::{decode, lines};
use crate::text::clusters::Clusters;
use crate::text::lexicon::Lexicon;

fn read<T>(file: &Path, parse: impl FnOnce(&str) -> Result<T>) -> Result<T> {
    let source = File::open(file).with_context(|| format!("cannot open {}", file.display()))?;
    decode(source).and_then(|text| parse(&text)).with_context(|| file.display().to_string())
}

pub fn guidelines(file: &Path) -> Result<String> {
    read(file, |text| Ok(text.into()))
}

pub fn clusters(file: &Path) -> Result<Clusters> {
    read(file, Clusters::parse)
}

/// From tables of words and scores, lists of words whose names say "positive" or "negative", or
/// the folder of Bing Liu's two such lists.
pub fn lexicon(files: &[PathBuf]) -> Result<Lexicon> {
    let in_folder = |path: &PathBuf| match path.is_dir() {
        true => vec![path.join("positive-words.txt"), path.join("negative-words.txt")],
        false => vec![path.clone()],
    };
    for folder in files.iter().filter(|path| path.is_dir()) {
        let way_out =
            "is a folder without Bing Liu's positive-words.txt and negative-words.txt: name the lexicon's file";
        ensure!(in_folder(folder).iter().all(|list| list.is_file()), "{} {way_out}", folder.display());
    }
    let mut all = Vec::new();
    for file in files.iter().flat_map(in_folder) {
        let name = file.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let list_score =
            [("neg", -1.0), ("pos", 1.0)].into_iter().find(|list| name.contains(list.0)).map(|list| list.1);
        all.extend(read(&file, |text| entries(text, list_score))?);
    }
    Ok(Lexicon::new(all))
}

fn entries(text: &str, list_score: Option<f32>) -> Result<Vec<(String, f32)>> {
    // An emoticon may start with a semicolon too, but then a tab and its score follow.
    let is_comment =
        |line: &str| line.starts_with(';') && line.split('\t').nth(1).is_none_or(|score| score.parse::<f32>().is_err());
    let rows = (1..)
        .zip(lines(text))
        .filter(|(_, line)| !line.trim_matches([',', ';', '\t', ' ']).is_empty() && !is_comment(line));
    let mut entries = Vec::new();
    for (place, (number, line)) in rows.enumerate() {
        let separator =
            ['\t', ';', ',', ' '].into_iter().find(|&separator| line.trim().contains(separator)).unwrap_or('\t');
        let mut cells = line.trim().split(separator).map(|cell| cell.trim().trim_matches('"'));
        let (word, written) = (cells.next().unwrap_or_default(), cells.next());
        match written
            .map_or(list_score, |score| score.replace(',', ".").parse().ok().filter(|score: &f32| score.abs() < 1e6))
        {
            Some(score) => entries.push((word.to_owned(), score)),
            None if written.is_none() => bail!(
                "line {number}: no score after the word; a bare list needs \"positive\" or \"negative\" in its name"
            ),
            None if place == 0 => {}
            None => bail!("line {number}: the score {:?} is not a number", written.unwrap_or_default()),
        }
    }
    ensure!(!entries.is_empty(), "no words in it");
    Ok(entries)
}
