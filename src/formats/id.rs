//! Ids as files leave them.

use std::borrow::Cow;

use crate::text::stable_hash;

/// The id as it was meant, or nothing where digits of it are lost.
#[inline]
pub fn exact(written: Cow<str>) -> Cow<str> {
    // A column with gaps comes out of pandas as floats, which are exact to 15 digits.
    match written.strip_suffix(".0").filter(|digits| digits.parse::<u64>().is_ok()) {
        Some(digits) if digits.len() <= 15 => digits.to_owned().into(),
        None if !is_ruined(&written) => written,
        _ => "".into(),
    }
}

/// A number cell's text. From `rounded_from` on, the cell has lost digits, and its text shows that.
pub fn of_number(number: f64, rounded_from: f64) -> String {
    if number.abs() < rounded_from { number.to_string() } else { format!("{number:E}").replace('E', "E+") }
}

/// An id for a row that a labelling program has numbered. Several people's rows for one task share it.
pub fn of_numbered_row(number: &str, text: &str) -> String {
    format!("cc{:016x}", stable_hash([number, text].join("\0")))
}

/// Whether a spreadsheet has rounded the id, as in `5.70306E+17`: distinct posts then share it.
fn is_ruined(id: &str) -> bool {
    !id.bytes().all(|byte| byte.is_ascii_digit())
        && id.split_once(['e', 'E']).is_some_and(|(digits, exponent)| {
            (digits.contains(['.', ',']) || exponent.starts_with('+'))
                && digits.replace(',', ".").parse::<f64>().is_ok()
                && exponent.parse::<u8>().is_ok()
        })
}
