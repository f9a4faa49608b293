//! Excel and OpenDocument workbooks: every visible sheet that has posts.

use std::fs::File;
use std::io::{self, BufReader, Read};

use anyhow::{Context, Result, anyhow, ensure};
use calamine::Reader as _;
use calamine::{Data, Ods, Sheet, SheetType, SheetVisible, Xls, Xlsx};

use super::archive::check_size;
use super::grid::{self, Row, Sender};
use super::reader::Reader;
use crate::formats::columns::{MOST_COLUMNS, STUDIED_ROWS, start};
use crate::formats::{ReadOptions, Value, id};

/// Its shared strings are held in memory. A full sheet of posts unpacks to well under this.
const MOST_UNPACKED: u64 = 2 << 30;

/// A cell's row and column, and its value.
type Cell = Result<((u32, u32), Data)>;
type EachSheet<'a> = dyn FnMut(&mut dyn Iterator<Item = Cell>) -> Result<()> + 'a;

pub fn xlsx(file: File, options: &ReadOptions) -> Result<Box<dyn Reader>> {
    check_zip(&file)?;
    let options = options.clone();
    grid::open("xlsx", move |sender| {
        let mut workbook = Xlsx::new(BufReader::new(file))?;
        send(sender, &options, |each| {
            visible(workbook.sheets_metadata()).iter().try_for_each(|name| {
                let mut cells = workbook.worksheet_cells_reader(name)?;
                let cells = std::iter::from_fn(|| cells.next_cell().map_err(Into::into).transpose());
                each(&mut cells.map(|cell| cell.map(|cell| (cell.get_position(), cell.get_value().clone().into()))))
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
            each(&mut cells.map(|(row, column, value)| Ok(((top + row as u32, left + column as u32), value.clone()))))
        })
    })
}

/// Sends the sheets that have a text column by name. If none has, it sends the longest, to be read by its content:
/// the others are likely to be covers and notes.
fn send(sender: &Sender, options: &ReadOptions, mut sheets: impl FnMut(&mut EachSheet) -> Result<()>) -> Result<()> {
    let (mut has_sent, mut lengths) = (false, Vec::new());
    sheets(&mut |cells| {
        let sheet = Table::new(cells)?;
        lengths.push(sheet.head.len());
        let Some(header) = start::known_header(&sheet.head, options, true).filter(|header| header.rank.0) else {
            return Ok(());
        };
        has_sent = true;
        sheet.send(sender, Some(header.place), options)
    })?;
    if has_sent {
        return Ok(());
    }
    let longest = lengths.iter().max().filter(|&&rows| rows > 0).ok_or(anyhow!("the workbook is empty"))?;
    let mut places = (0..).map(|place| Some(place) == lengths.iter().position(|rows| rows == longest));
    sheets(&mut |cells| {
        if places.next() != Some(true) {
            return Ok(());
        }
        let sheet = Table::new(cells)?;
        let header = match start::known_header(&sheet.head, options, true) {
            Some(header) => Some(header.place),
            None => start::other_header(&sheet.head, options)?,
        };
        sheet.send(sender, header, options)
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

    fn send(self, sender: &Sender, header: Option<usize>, options: &ReadOptions) -> Result<()> {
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
