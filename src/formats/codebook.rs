//! A codebook as a file: a table with the columns `label` and `description`.

use std::path::Path;

use anyhow::{Result, anyhow, bail};

use super::{Input, ReadOptions, Role};
use crate::label::Labels;
use crate::progress::Reporter;

pub fn read(file: &Path) -> Result<Labels> {
    let remembered = vec![(Role::Label, "label".into()), (Role::Text, "description".into())];
    let options = ReadOptions { remembered, text_optional: true, ..ReadOptions::default() };
    let name = file.display();
    let lacks =
        |column| anyhow!("{name}, line 1: no column {column:?}; a codebook has the columns label and description");
    let input = Input::open(file, &options, &Reporter::default())
        .map_err(|error| if format!("{error:#}").contains("no label column") { lacks("label") } else { error })?;
    if input.layout().taken.iter().all(|(role, _)| *role != Role::Text) {
        return Err(lacks("description"));
    }
    let mut rows = Vec::new();
    for (line, row) in input.all()? {
        match row {
            Ok(record) => rows.push((line, record)),
            Err(why) => bail!("{name}, line {line}: {why}"),
        }
    }
    Labels::described(rows.iter().map(|(_, record)| (&*record.label, &*record.post.text)))
        .map_err(|(at, cause)| anyhow!("{name}, line {}: {cause}", rows.get(at).map_or(1, |row| row.0)))
}
