//! Excel and OpenDocument workbooks: every visible sheet that has posts.

use std::fs::File;
use std::io::{self, BufReader, Read};

use anyhow::{Context, Result, ensure};
use calamine::Reader as _;
use calamine::{Data, Ods, Sheet, SheetType, SheetVisible, Xls, Xlsx};

use super::archive::check_size;
use super::grid::{self, Row, Sender};
use super::reader::Reader;
use crate::formats::columns::{Columns, MOST_COLUMNS, STUDIED_ROWS, start};
use crate::formats::{ReadOptions, Role, Value, id};

/// Its shared strings are held in memory. A full sheet of posts unpacks to well under this.
const MOST_UNPACKED: u64 = 2 << 30;

/// A cell's row and column, and its value.
type Cell = Result<((u32, u32), Data)>;
type EachSheet<'a> = dyn FnMut(&str, &mut dyn Iterator<Item = Cell>) -> Result<()> + 'a;

pub fn xlsx(file: File, options: &ReadOptions) -> Result<Box<dyn Reader>> {
    check_zip(&file)?;
    let options = options.clone();
    grid::open("xlsx", move |sender| {
        let mut workbook = Xlsx::new(BufReader::new(file))?;
        send(sender, &options, |each| {
            visible(workbook.sheets_metadata()).iter().try_for_each(|name| {
                let mut cells = workbook.worksheet_cells_reader(name)?;
                let cells = std::iter::from_fn(|| cells.next_cell().map_err(Into::into).transpose());
                each(
                    name,
                    &mut cells.map(|cell| cell.map(|cell| (cell.get_position(), cell.get_value().clone().into()))),
                )
            })
        })
    })
}

pub fn ods(file: File, options: &ReadOptions) -> Result<Box<dyn Reader>> {
    check_zip(&file)?;
    let options = options.clone();
    grid::open("ods", move |sender| send_whole(sender, &options, Ods::new(BufReader::new(file))?))
}

pub fn xls(file: File, options: &ReadOptions) -> Result<Box<dyn Reader>> {
    let options = options.clone();
    grid::open("xls", move |sender| {
        let refusal = "this Office file is no xls workbook, or has a password: save it as xlsx or CSV";
        send_whole(sender, &options, Xls::new(BufReader::new(file)).context(refusal)?)
    })
}

fn check_zip(file: &File) -> Result<()> {
    let mut zip = zip::ZipArchive::new(file)?;
    let unpacked = zip.decompressed_size().and_then(|size| size.try_into().ok()).unwrap_or(0);
    check_size(file.metadata()?.len(), unpacked, MOST_UNPACKED)?;
    for at in 0..zip.len() {
        let member = zip.by_index(at)?;
        let size = member.size();
        let is_whole = io::copy(&mut member.take(size + 1), &mut io::sink()).is_ok_and(|copied| copied == size);
        ensure!(is_whole, "this workbook is damaged");
    }
    Ok(())
}

fn visible(sheets: &[Sheet]) -> Vec<String> {
    let is_shown = |sheet: &&Sheet| sheet.visible == SheetVisible::Visible && sheet.typ == SheetType::WorkSheet;
    sheets.iter().filter(is_shown).map(|sheet| sheet.name.clone()).collect()
}

/// For the formats whose sheets calamine reads only whole.
fn send_whole<Workbook>(sender: &Sender, options: &ReadOptions, mut workbook: Workbook) -> Result<()>
where
    Workbook: calamine::Reader<BufReader<File>, Error: std::error::Error + Send + Sync + 'static>,
{
    send(sender, options, |each| {
        visible(workbook.sheets_metadata()).iter().try_for_each(|name| {
            let sheet = workbook.worksheet_range(name)?;
            let (top, left) = sheet.start().unwrap_or_default();
            let cells = sheet.used_cells();
            each(
                name,
                &mut cells.map(|(row, column, value)| Ok(((top + row as u32, left + column as u32), value.clone()))),
            )
        })
    })
}

/// Sends the sheets that have a text column by name, or posts with labels. If none has, it sends the longest: the
/// others are likely to be covers and notes.
fn send(sender: &Sender, options: &ReadOptions, mut sheets: impl FnMut(&mut EachSheet) -> Result<()>) -> Result<()> {
    let (mut with_posts, mut others) = (Vec::new(), Vec::new());
    sheets(&mut |name, cells| {
        match Table::new(cells)? {
            sheet if sheet.head.is_empty() => {}
            sheet if sheet.has_posts(options) => with_posts.push(name.to_owned()),
            sheet => others.push((sheet.head.len(), name.to_owned())),
        }
        Ok(())
    })?;
    if with_posts.is_empty() {
        others.sort_by_key(|&(rows, _)| std::cmp::Reverse(rows));
        ensure!(!others.is_empty(), "the workbook is empty");
        with_posts.push(others.remove(0).1);
    }
    others.into_iter().for_each(|(_, name)| sender.leave_out_sheet(name));
    sheets(&mut |name, cells| match with_posts.iter().any(|wanted| wanted == name) {
        true => Table::new(cells)?.send(sender, options),
        false => Ok(()),
    })
}

/// A sheet whose first rows have been read.
struct Table<'a> {
    numbers: Vec<usize>,
    head: Vec<Vec<Value<'static>>>,
    rest: Box<dyn Iterator<Item = Result<Row>> + 'a>,
}

impl<'a> Table<'a> {
    fn new(cells: &'a mut dyn Iterator<Item = Cell>) -> Result<Self> {
        let mut rest = Box::new(rows(cells.map(|cell| cell.map(|(position, value)| (position, text(value))))));
        let (numbers, head) = rest.by_ref().take(STUDIED_ROWS).collect::<Result<_>>()?;
        Ok(Table { numbers, head, rest })
    }

    fn header(&self, options: &ReadOptions) -> Result<Option<usize>> {
        match start::known_header(&self.head, options, true) {
            Some(header) => Ok(Some(header.place)),
            None => start::other_header(&self.head, options),
        }
    }

    fn has_posts(&self, options: &ReadOptions) -> bool {
        // Whether labels are ignored must not change which posts there are.
        let options = &ReadOptions { ignore_labels: false, ..options.clone() };
        let columns = self.header(options).and_then(|header| {
            let names = header.map(|place| Vec::from_iter(self.head[place].iter().map(Value::as_str)));
            Columns::study(names.as_deref(), &self.head[header.map_or(0, |place| place + 1)..], options)
        });
        start::known_header(&self.head, options, true).is_some_and(|header| header.rank.0)
            || columns.is_ok_and(|columns| columns.of(Role::Text).and(columns.of(Role::Label)).is_some())
    }

    fn send(self, sender: &Sender, options: &ReadOptions) -> Result<()> {
        let header = self.header(options)?;
        let names = header.map(|place| self.head[place].clone());
        let names = names.as_ref().map(|names| Vec::from_iter(names.iter().map(Value::as_str)));
        let mut last = header.map_or(self.numbers[0] - 1, |place| self.numbers[place]);
        let head = self.numbers.into_iter().zip(self.head).skip(header.map_or(0, |place| place + 1));
        let with_empty_ones_above = |row: Result<Row>| {
            let number = row.as_ref().map_or(last, |row| row.0);
            (std::mem::replace(&mut last, number) + 1..number).map(|empty| Ok((empty, Vec::new()))).chain([row])
        };
        sender.table(names.as_deref(), head.map(Ok).chain(self.rest).flat_map(with_empty_ones_above), options)
    }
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

fn text(cell: Data) -> String {
    match cell {
        Data::String(text) | Data::DateTimeIso(text) => text,
        // OpenDocument has a time of day as the time since midnight.
        Data::DurationIso(written) => {
            let clock = |since: jiff::SignedDuration| jiff::civil::Time::midnight().checked_add(since).ok();
            written.parse().ok().and_then(clock).map_or(written, |clock| clock.to_string())
        }
        Data::Int(number) => text(Data::Float(number as f64)),
        // A number cell keeps 15 digits.
        Data::Float(number) => id::of_number(number, 1e15),
        Data::Bool(flag) => flag.to_string(),
        Data::DateTime(time) => {
            let (year, month, day, hour, minute, second, _) = time.to_ymd_hms_milli();
            format!("{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}")
        }
        Data::Error(_) | Data::Empty => String::new(),
    }
}
