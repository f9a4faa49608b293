//! An Excel workbook. Ids and text are text cells, which are never rounded or run.

use anyhow::{Context, Result};
use rust_xlsxwriter::{Format, Workbook, Worksheet};

use super::typed::{self, Typed};
use super::{Out, Pages, Row, Sheet, Writer};

/// Under the header. More posts go on further sheets.
const ROWS_IN_SHEET: usize = 1_048_575;

pub struct Xlsx<'a>(pub &'a Sheet);

impl Writer for Xlsx<'_> {
    fn spell(&self, row: &Row, page: &mut Vec<u8>) {
        typed::spell(self.0, row, page);
    }

    fn write(&self, pages: Pages, out: Out) -> Result<()> {
        let (mut workbook, names, mut written) = (Workbook::new(), self.0.flat_names(), 0);
        // With this format a cell stays text even when it is edited.
        let as_text = Format::new().set_num_format("@");
        let mut sheet = add_sheet(&mut workbook, &names)?;
        for page in pages {
            for cell in typed::cells(&page) {
                let (post, column) = (written / names.len(), (written % names.len()) as u16);
                if post > 0 && post % ROWS_IN_SHEET == 0 && column == 0 {
                    sheet = add_sheet(&mut workbook, &names)?;
                }
                let row = (post % ROWS_IN_SHEET + 1) as u32;
                let outcome = match cell {
                    Typed::Text(text) => sheet.write_string_with_format(row, column, text, &as_text),
                    Typed::Flag(flag) => sheet.write_boolean(row, column, flag),
                    Typed::Number(number) => sheet.write_number(row, column, number),
                };
                outcome
                    .with_context(|| format!("post {} does not fit in xlsx; export to CSV or JSON Lines", post + 1))?;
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
