//! An Excel workbook. Ids and text are text cells, which are never rounded or run.

use std::borrow::Cow;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Result;
use rust_xlsxwriter::{Format, Workbook, Worksheet};

use super::typed::{self, Typed};
use super::{Out, Pages, Row, Sheet, Writer};
use crate::text::display::{count, thousands};

/// Under the header. More posts go on further sheets.
const ROWS_IN_SHEET: usize = 1_048_575;

/// In UTF-16 code units, as Excel counts.
const LONGEST_CELL: usize = 32_767;

pub struct Xlsx<'a> {
    sheet: &'a Sheet,
    cut_cells: AtomicUsize,
}

impl<'a> Xlsx<'a> {
    pub fn new(sheet: &'a Sheet) -> Self {
        Xlsx { sheet, cut_cells: AtomicUsize::new(0) }
    }

    /// A text that is too long ends in an ellipsis.
    fn fitted<'b>(&self, text: &'b str) -> Cow<'b, str> {
        if text.len() <= LONGEST_CELL || text.encode_utf16().count() <= LONGEST_CELL {
            return text.into();
        }
        self.cut_cells.fetch_add(1, Ordering::Relaxed);
        let mut units = 0;
        let fits = |sign: &char| {
            units += sign.len_utf16();
            units < LONGEST_CELL
        };
        text.chars().take_while(fits).chain(['…']).collect()
    }
}

impl Writer for Xlsx<'_> {
    fn spell(&self, row: &Row, page: &mut Vec<u8>) {
        typed::spell(self.sheet, row, page);
    }

    fn remark(&self) -> Option<String> {
        let cells = Some(self.cut_cells.load(Ordering::Relaxed)).filter(|&cells| cells > 0)?;
        let (cells, limit) = (count(cells, "cell"), thousands(LONGEST_CELL));
        Some(format!(
            "{cells} had to be cut to Excel's limit of {limit} characters. Every other format has the whole text."
        ))
    }

    fn write(&self, pages: Pages, out: Out) -> Result<()> {
        let mut workbook = Workbook::new();
        let names = self.sheet.flat_names();
        let mut written = 0;
        // With this format a cell stays text even when it is edited.
        let as_text = Format::new().set_num_format("@");
        let mut sheet = add_sheet(&mut workbook, &names)?;
        for page in pages {
            for cell in typed::cells(&page) {
                let post = written / names.len();
                let column = (written % names.len()) as u16;
                if post > 0 && post.is_multiple_of(ROWS_IN_SHEET) && column == 0 {
                    sheet = add_sheet(&mut workbook, &names)?;
                }
                let row = (post % ROWS_IN_SHEET + 1) as u32;
                match cell {
                    Typed::Text(text) => sheet.write_string_with_format(row, column, self.fitted(text), &as_text),
                    Typed::Flag(flag) => sheet.write_boolean(row, column, flag),
                    Typed::Number(number) => sheet.write_number(row, column, number),
                    Typed::Missing => Ok(&mut *sheet),
                }?;
                written += 1;
            }
        }
        Ok(workbook.save_to_writer(out)?)
    }
}

fn add_sheet<'a>(workbook: &'a mut Workbook, names: &[String]) -> Result<&'a mut Worksheet> {
    let sheet = workbook.add_worksheet_with_constant_memory()?.set_freeze_panes(1, 0)?;
    for (column, name) in (0..).zip(names) {
        let width = match name.as_str() {
            "text" => 90,
            "id" | "time" => 21,
            _ => 15,
        };
        sheet.set_column_width(column, width)?.write_string_with_format(0, column, name, &Format::new().set_bold())?;
    }
    Ok(sheet)
}
