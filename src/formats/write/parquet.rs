//! Parquet, with `label` as a class label of Hugging Face's `datasets`.

use std::sync::Arc;

use anyhow::Result;
use parquet::basic::{Compression, LogicalType, Repetition, Type as Physical};
use parquet::data_type::{BoolType, ByteArray, ByteArrayType, DoubleType, Int64Type};
use parquet::file::metadata::KeyValue;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::types::Type;
use serde_json::json;

use super::typed::{self, Typed};
use super::{Column, Out, Pages, Row, Sheet, Writer};
use crate::label::Label;

const ROW_GROUP_BYTES: usize = 32 << 20;

pub struct Parquet<'a>(pub &'a Sheet);

impl Parquet<'_> {
    /// In the order of [`Sheet::flat_names`]. `datasets` ignores a class label unless it is 64 bits wide and optional.
    fn types(&self) -> impl Iterator<Item = Physical> {
        let types = self.0.columns.iter().flat_map(|column| match column {
            Column::Label => vec![Physical::INT64],
            Column::CloseCall => vec![Physical::BOOLEAN],
            Column::Margin | Column::Relevance | Column::Covers | Column::Weight => vec![Physical::DOUBLE],
            Column::Scores => vec![Physical::DOUBLE; self.0.labels.classes()],
            _ => vec![Physical::BYTE_ARRAY],
        });
        types.chain(std::iter::repeat(Physical::BYTE_ARRAY))
    }
}

impl Writer for Parquet<'_> {
    fn spell(&self, row: &Row, page: &mut Vec<u8>) {
        typed::spell(self.0, row, page);
    }

    fn write(&self, pages: Pages, out: Out) -> Result<()> {
        let columns = Vec::from_iter(self.0.flat_names().into_iter().zip(self.types()));
        let field = |(name, physical): &(String, Physical)| {
            let logical = (*physical == Physical::BYTE_ARRAY).then_some(LogicalType::String);
            Type::primitive_type_builder(name, *physical)
                .with_repetition(Repetition::OPTIONAL)
                .with_logical_type(logical)
                .build()
                .map(Arc::new)
        };
        let schema = Type::group_type_builder("schema")
            .with_fields(columns.iter().map(field).collect::<Result<_, _>>()?)
            .build()?;
        let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
        let mut file = SerializedFileWriter::new(out, Arc::new(schema), Arc::new(properties))?;

        // `irrelevant` becomes a class only if some post has it.
        let mut classes = self.0.labels.names().to_vec();
        classes.extend(self.0.lists_irrelevant.then(|| self.0.labels.name(Label::Irrelevant).into()));
        let (mut pages, mut bytes) = (pages.filter(|page| !page.is_empty()).peekable(), Vec::new());
        while let Some(page) = pages.next() {
            bytes.extend(page);
            if bytes.len() < ROW_GROUP_BYTES && pages.peek().is_some() {
                continue;
            }
            let cells = Vec::from_iter(typed::cells(&bytes));
            let mut group = file.next_row_group()?;
            for (at, (_, physical)) in columns.iter().enumerate() {
                let Some(mut column) = group.next_column()? else { break };
                let mut texts = Vec::new();
                let mut flags = Vec::new();
                let mut numbers = Vec::new();
                let cells = cells.iter().skip(at).step_by(columns.len());
                let present = Vec::from_iter(cells.clone().map(|cell| i16::from(!matches!(cell, Typed::Missing))));
                cells.for_each(|cell| match *cell {
                    Typed::Text(text) => texts.push(text),
                    Typed::Flag(flag) => flags.push(flag),
                    Typed::Number(number) => numbers.push(number),
                    Typed::Missing => {}
                });
                let class = |name: &str| {
                    classes.iter().position(|class| class == name).unwrap_or_else(|| {
                        classes.push(name.into());
                        classes.len() - 1
                    }) as i64
                };
                match physical {
                    Physical::INT64 => column.typed::<Int64Type>().write_batch(
                        &Vec::from_iter(texts.into_iter().map(class)),
                        Some(&present),
                        None,
                    ),
                    Physical::BOOLEAN => column.typed::<BoolType>().write_batch(&flags, Some(&present), None),
                    Physical::DOUBLE => column.typed::<DoubleType>().write_batch(&numbers, Some(&present), None),
                    _ => column.typed::<ByteArrayType>().write_batch(
                        &Vec::from_iter(texts.into_iter().map(ByteArray::from)),
                        Some(&present),
                        None,
                    ),
                }?;
                column.close()?;
            }
            group.close()?;
            bytes.clear();
        }
        let dataset = json!({"info": {"features": {"label": {"names": classes, "_type": "ClassLabel"}}}});
        file.append_key_value_metadata(KeyValue::new("huggingface".into(), dataset.to_string()));
        file.close()?;
        Ok(())
    }
}
