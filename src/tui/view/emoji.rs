//! Terminals disagree on the width of an emoji that has several characters, and tmux leaves parts of one on the screen.

use ratatui::buffer::Buffer;

const FLAG_LETTERS: std::ops::RangeInclusive<char> = '🇦'..='🇿';
/// From the miscellaneous symbols on, apart from the scripts and compatibility forms in between.
const PICTURES: [std::ops::RangeInclusive<char>; 2] = ['\u{2600}'..='\u{2bff}', '\u{1f000}'..='\u{1faff}'];

/// Shows a flag as its country's two letters, and any other sequence as its first emoji. Both fit the same cells.
pub fn simplify(buffer: &mut Buffer) {
    let as_letter = |sign: char| char::from(b'A' + (sign as u32 - *FLAG_LETTERS.start() as u32) as u8);
    let cells = &mut buffer.content;
    for at in 0..cells.len() {
        let mut signs = cells[at].symbol().chars();
        match (signs.next(), signs.next()) {
            (Some(first), second) if FLAG_LETTERS.contains(&first) => {
                cells[at].set_char(as_letter(first));
                if let Some(second) = second.filter(|second| FLAG_LETTERS.contains(second) && at + 1 < cells.len()) {
                    cells[at + 1] = cells[at].clone();
                    cells[at + 1].set_char(as_letter(second));
                }
            }
            (Some(first), Some(second))
                if second == '\u{20e3}'
                    || is_skin_tone(second)
                    || PICTURES.iter().any(|pictures| pictures.contains(&first)) =>
            {
                cells[at].set_char(first);
            }
            (Some(tone), None) if is_skin_tone(tone) => {
                cells[at].set_char(' ');
            }
            _ => {}
        }
    }
}

fn is_skin_tone(sign: char) -> bool {
    ('\u{1f3fb}'..='\u{1f3ff}').contains(&sign)
}
