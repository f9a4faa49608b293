//! Parquet, with the class labels of Hugging Face's `datasets`.

use std::fs::File;

use anyhow::{Context, Result};
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;

use super::archive::check_size;
use super::grid;
use super::reader::Reader;
use crate::formats::{ReadOptions, Value, id};

/// A row group's pages are unpacked in memory.
const LARGEST_ROW_GROUP: u64 = 16 << 30;

pub fn open(file: File, options: &ReadOptions) -> Result<Box<dyn Reader>> {
    let options = options.clone();
    grid::open("Parquet", move |sender| {
        let file = SerializedFileReader::new(file).context("this Parquet file is cut short or damaged")?;
        for group in file.metadata().row_groups() {
            check_size(group.compressed_size() as u64, group.total_byte_size() as u64, LARGEST_ROW_GROUP)?;
        }
        let about = file.metadata().file_metadata();
        let names = Vec::from_iter(about.schema().get_fields().iter().map(|field| field.name()));

        let dataset = about.key_value_metadata().into_iter().flatten().find(|pair| pair.key == "huggingface");
        let dataset: serde_json::Value =
            dataset.and_then(|pair| serde_json::from_str(pair.value.as_ref()?).ok()).unwrap_or_default();
        let classes = Vec::from_iter(names.iter().map(|name| dataset["info"]["features"][name]["names"].as_array()));
        let cell = |((_, field), classes): ((String, Field), &Option<&Vec<serde_json::Value>>)| {
            let written = text(field);
            Value::Text(match (classes, written.parse::<usize>()) {
                (Some(classes), Ok(class)) => {
                    classes.get(class).and_then(|name| name.as_str()).map_or(written, String::from).into()
                }
                (Some(_), _) if written == "-1" => "".into(),
                _ => written.into(),
            })
        };
        let rows = (1..).zip(file.get_row_iter(None)?);
        sender.table(
            Some(&names),
            rows.map(|(number, row)| Ok((number, row?.into_columns().into_iter().zip(&classes).map(cell).collect()))),
            &options,
        )
    })
}

fn text(field: Field) -> String {
    let time = |time: Result<jiff::Timestamp, _>| time.map(|time| time.to_string()).unwrap_or_default();
    match field {
        Field::Null => String::new(),
        Field::Str(text) => text,
        Field::Bytes(bytes) => String::from_utf8_lossy(bytes.data()).into(),
        Field::Double(number) if number.is_nan() => String::new(),
        // A double is exact to 2^53.
        Field::Double(number) => id::of_number(number, 9e15),
        Field::TimestampMillis(count) => time(jiff::Timestamp::from_millisecond(count)),
        Field::TimestampMicros(count) => time(jiff::Timestamp::from_microsecond(count)),
        Field::Group(_) | Field::ListInternal(_) | Field::MapInternal(_) => json(&field).to_string(),
        other => other.to_string(),
    }
}

/// A nested cell is read as JSON is.
fn json(field: &Field) -> serde_json::Value {
    match field {
        Field::Null => serde_json::Value::Null,
        Field::Group(row) => row.get_column_iter().map(|(name, field)| (name, json(field))).collect(),
        Field::MapInternal(map) => {
            map.entries().iter().map(|(name, field)| (text(name.clone()), json(field))).collect()
        }
        Field::ListInternal(list) => list.elements().iter().map(json).collect(),
        Field::Str(text) => text.as_str().into(),
        other => {
            let written = text(other.clone());
            serde_json::from_str(&written).unwrap_or_else(|_| written.into())
        }
    }
}
