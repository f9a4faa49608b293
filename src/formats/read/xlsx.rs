//! Excel workbooks: every visible sheet that has a text column.

use std::fs::File;
use std::io::{self, BufReader, Read};

use anyhow::{Result, anyhow, ensure};
use calamine::{DataRef, Reader as _, SheetType, SheetVisible, Xlsx};

use super::archive::check_size;
use super::grid::{self, Row};
use super::reader::Reader;
use crate::formats::columns::{Columns, HEADER_ROWS, Header};
use crate::formats::{ReadOptions, Value, id};

/// Its shared strings are held in memory. A full sheet of posts unpacks to well under this.
const MOST_UNPACKED: u64 = 2 << 30;
const MOST_COLUMNS: usize = 16_384;

pub fn open(file: File, options: &ReadOptions) -> Result<Box<dyn Reader>> {
    let mut zip = zip::ZipArchive::new(&file)?;
    check_size(
        file.metadata()?.len(),
        zip.decompressed_size().and_then(|size| size.try_into().ok()).unwrap_or(0),
        MOST_UNPACKED,
    )?;
    for at in 0..zip.len() {
        let member = zip.by_index(at)?;
        let size = member.size();
        ensure!(
            io::copy(&mut member.take(size + 1), &mut io::sink()).is_ok_and(|copied| copied == size),
            "this xlsx file is damaged"
        );
    }
    let options = options.clone();
    grid::open("xlsx", move |sender| {
        let mut workbook = Xlsx::new(BufReader::new(file))?;
        let sheets = workbook
            .sheets_metadata()
            .iter()
            .filter(|sheet| sheet.visible == SheetVisible::Visible && sheet.typ == SheetType::WorkSheet);
        let (mut complaint, mut has_posts) = (None, false);
        for name in Vec::from_iter(sheets.map(|sheet| sheet.name.clone())) {
            let mut cells = workbook.worksheet_cells_reader(&name)?;
            let cells = std::iter::from_fn(|| cells.next_cell().map_err(Into::into).transpose());
            let mut rows = rows(cells.map(|cell| cell.map(|cell| (cell.get_position(), text(cell.get_value())))));
            let mut head = rows.by_ref().take(HEADER_ROWS).collect::<Result<Vec<_>>>()?;
            let first_rows = Vec::from_iter(head.iter().map(|(_, row)| row.clone()));
            let Some(Header { place, columns, .. }) = Columns::find_header(&first_rows, &options, true) else {
                continue;
            };
            match columns.check(&options) {
                Ok(()) => {
                    has_posts = true;
                    sender.table(columns.typed(false), head.split_off(place + 1).into_iter().map(Ok).chain(rows))?;
                }
                Err(error) => drop(complaint.get_or_insert(error)),
            }
        }
        if has_posts { Ok(()) } else { Err(complaint.unwrap_or(anyhow!("the workbook is empty"))) }
    })
}

/// Gathers the cells that are not blank into rows.
fn rows(cells: impl Iterator<Item = Result<((u32, u32), String)>>) -> impl Iterator<Item = Result<Row>> {
    let mut cells = cells.filter(|cell| !matches!(cell, Ok((_, text)) if text.is_empty())).peekable();
    let rows = std::iter::from_fn(move || {
        let (number, mut row) = match cells.peek()? {
            Ok(((number, _), _)) => (*number, Vec::new()),
            Err(_) => return cells.next()?.err().map(Err),
        };
        while let Some(Ok(((_, column), text))) =
            cells.next_if(|cell| matches!(cell, Ok(((row, _), _)) if *row == number))
        {
            row.resize((column as usize).min(MOST_COLUMNS).max(row.len()), Value::Text("".into()));
            row.push(Value::Text(text.into()));
        }
        Some(Ok((number as usize + 1, row)))
    });
    rows.filter(|row| !matches!(row, Ok((_, cells)) if cells.iter().all(|cell| cell.as_str().trim().is_empty())))
}

fn text(cell: &DataRef) -> String {
    match cell {
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => text.clone(),
        DataRef::SharedString(text) => (*text).into(),
        DataRef::Int(number) => text(&DataRef::Float(*number as f64)),
        // A number cell keeps 15 digits.
        DataRef::Float(number) => id::of_number(*number, 1e15),
        DataRef::Bool(flag) => flag.to_string(),
        DataRef::DateTime(time) => {
            let (year, month, day, hour, minute, second, _) = time.to_ymd_hms_milli();
            format!("{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}")
        }
        DataRef::Error(_) | DataRef::Empty => String::new(),
    }
}
