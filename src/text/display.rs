//! The one place where outside text is made safe to show.

use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

/// `text` with nothing that a terminal would obey, apart from tabs and line feeds.
pub fn defuse(text: &str) -> String {
    let harmless = |sign: char| match sign {
        '\n' | '\t' => Some(sign),
        // Terminals disagree on the width of U+FE0F, and the rest reorder what is around them.
        '\r' | '\u{fe0f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => None,
        '\u{2028}' | '\u{2029}' => Some('\n'),
        _ if sign.is_control() => Some(char::REPLACEMENT_CHARACTER),
        _ => Some(sign),
    };
    text.chars().filter_map(harmless).collect()
}

/// `text` defused, on one line and at most `cells` wide.
pub fn one_line(text: &str, cells: usize) -> String {
    let line = Vec::from_iter(defuse(text).split_whitespace()).join(" ");
    if line.width() <= cells {
        return line;
    }
    let mut used = 0;
    let fits = |grapheme: &&str| {
        used += grapheme.width();
        used < cells
    };
    line.graphemes(true).take_while(fits).chain((cells > 0).then_some("…")).collect()
}

/// `1234567` as `1,234,567`.
pub fn thousands(number: usize) -> String {
    indicatif::HumanCount(number as u64).to_string()
}

/// `1 post`, `2 posts`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{} {noun}{}", thousands(number), if number == 1 { "" } else { "s" })
}

/// `text` on one line, exactly `cells` wide.
pub fn padded(text: &str, cells: usize) -> String {
    let text = one_line(text, cells);
    let gap = cells.saturating_sub(text.width());
    text + &" ".repeat(gap)
}

/// The f64 with the same shortest spelling, so that 0.1 stays 0.1.
pub fn widened(number: f32) -> f64 {
    number.to_string().parse().unwrap_or_default()
}
