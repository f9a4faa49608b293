//! The public sets that the games are played on.

use std::path::Path;

use anyhow::Result;
use closecall::formats::{Input, LabelMap, ReadOptions, codebook};
use closecall::label::Labels;
use closecall::model::Example;
use closecall::progress::Reporter;
use closecall::trial::labelled;

pub const SETS: [&str; 6] = [
    "airline/all.tsv",
    "brand_emotion/all.tsv",
    "financial/train.tsv",
    "replab2013/test.tsv",
    "gop_subject/all.tsv",
    "umsab_arabic/train.tsv",
];

pub struct Set {
    pub labels: Labels,
    pub gold: Vec<Example>,
}

impl Set {
    pub fn read(data: &Path, file: &str) -> Result<Set> {
        let (path, codebook) = (data.join(file), data.join(file).with_file_name("codebook.tsv"));
        let labels = if codebook.exists() { codebook::read(&codebook)? } else { Labels::default() };
        let rows = Input::open(&path, &ReadOptions::default(), &Reporter::default())?.all()?;
        let records = rows.into_iter().filter_map(|(line, row)| Some((line, row.ok()?))).collect();
        Ok(Set { gold: labelled::examples(records, file, &labels, &LabelMap::default())?, labels })
    }
}
