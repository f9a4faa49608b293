//! Keeps a spreadsheet from running a cell as a formula, in a way that can be taken back.

/// Whether a cell needs an apostrophe in front. One that looks guarded already gets another, so
/// that taking one off always gives the text back.
pub fn needs_guard(cell: &str) -> bool {
    let bare = cell.trim_start_matches(['\'', ' ', '\n']);
    let is_number = || bare.bytes().all(|byte| b"+-.0123456789e".contains(&byte)) && bare.parse::<f64>().is_ok();
    bare.starts_with(['=', '+', '-', '@', '\t', '\r']) && !is_number()
}

pub fn unguard(cell: &str) -> Option<&str> {
    cell.strip_prefix('\'').filter(|rest| needs_guard(rest))
}
