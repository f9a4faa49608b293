//! Ids as files leave them.

use std::borrow::Cow;

use crate::text::stable_hash;

/// A number cell keeps this many digits.
const DIGITS_KEPT: usize = 15;

/// Ok with the id, less any `.0` that pandas added. Err with the text as written, if rounding has lost digits.
#[inline]
pub fn exact(written: Cow<str>) -> Result<Cow<str>, Cow<str>> {
    // A column with gaps comes out of pandas as floats.
    match written.strip_suffix(".0").filter(|digits| digits.parse::<u64>().is_ok()) {
        Some(digits) if digits.len() <= DIGITS_KEPT => Ok(digits.to_owned().into()),
        None if !is_ruined(&written) => Ok(written),
        _ => Err(written),
    }
}

/// Whether it is a long number with only zeros past the digits that a spreadsheet keeps. A few true ids are, too.
pub fn ends_as_if_rounded(id: &str) -> bool {
    id.len() > DIGITS_KEPT && id.bytes().skip(DIGITS_KEPT).all(|byte| byte == b'0') && id.parse::<u128>().is_ok()
}

/// Whether closecall made it up, for a post that brought no usable id.
pub fn is_derived(id: &str) -> bool {
    id.strip_prefix("cc")
        .and_then(|rest| rest.get(..16))
        .is_some_and(|hash| hash.bytes().all(|byte| byte.is_ascii_hexdigit()))
}

/// Whether two ids are the same, apart from what a spreadsheet may have done to either.
pub fn agree(first: &str, second: &str) -> bool {
    let numbers = as_number(first).zip(as_number(second));
    first == second || numbers.is_some_and(|((a, a_error), (b, b_error))| (a - b).abs() <= a_error.max(b_error))
}

/// Its value, and how far from the true id that may be.
fn as_number(id: &str) -> Option<(f64, f64)> {
    let written = id.replace(',', ".");
    let value: f64 = written.parse().ok()?;
    let digits = match written.split_once(['e', 'E']) {
        Some((mantissa, _)) => mantissa.bytes().filter(u8::is_ascii_digit).count().min(DIGITS_KEPT),
        None if value < 1e15 => return Some((value, 0.0)),
        None => DIGITS_KEPT,
    };
    Some((value, 10f64.powf(value.log10().floor() + 1.0 - digits as f64)))
}

/// A numeric cell as text. A number of `rounded_from` or more has lost digits, so it is written in scientific notation,
/// which `is_ruined` recognises.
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
