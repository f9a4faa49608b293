//! Cuts a JSON document into its records without parsing them, so that an array of any length streams.

use std::ops::Range;

/// Real records nest about ten deep.
pub const DEEPEST: usize = 100;

#[derive(Clone, Copy, Default)]
pub struct Cutter {
    in_array: bool,
}

impl Cutter {
    /// Where the whole records at the start of `text` are: objects at the top, or the items of an array there.
    pub fn cut(&mut self, text: &str, ended: bool) -> Vec<Range<usize>> {
        let mut records = Vec::new();
        let mut at = 0;
        let mut in_array = self.in_array;
        while let Some(&byte) = text.as_bytes().get(at) {
            match byte {
                b'[' if !in_array => in_array = true,
                b']' => in_array = false,
                b',' | b';' | b'}' | b' ' | b'\t' | b'\r' | b'\n' => {}
                _ => {
                    let Some(length) = measure(&text[at..]).0.or(ended.then_some(text.len() - at)) else { break };
                    records.push(at..at + length);
                    (at, self.in_array) = (at + length, in_array);
                    continue;
                }
            }
            at += 1;
        }
        records
    }
}

/// The length of the value that `text` starts with, unless it runs past the end, and how deep it nests.
pub fn measure(text: &str) -> (Option<usize>, usize) {
    let bytes = text.as_bytes();
    let mut at = 0;
    let mut depth = 0usize;
    let mut deepest = 0;
    while let Some(&byte) = bytes.get(at) {
        match byte {
            b'"' => match closing_quote(bytes, at) {
                Some(end) => at = end,
                None => break,
            },
            b',' | b']' | b'\n' if depth == 0 => return (Some(at), deepest),
            b'{' | b'[' => (depth, deepest) = (depth + 1, deepest.max(depth + 1)),
            b'}' | b']' if depth <= 1 => return (Some(at + 1), deepest),
            b'}' | b']' => depth -= 1,
            _ => {}
        }
        at += 1;
    }
    (None, deepest)
}

fn closing_quote(bytes: &[u8], mut at: usize) -> Option<usize> {
    loop {
        at += 1 + memchr::memchr2(b'"', b'\\', bytes.get(at + 1..)?)?;
        if bytes[at] == b'"' {
            return Some(at);
        }
        at += 1;
    }
}

/// Python writes a missing value as `NaN`, which is not JSON. Each becomes an empty string of the same length.
pub fn blank_out_nan(text: &mut String) {
    if memchr::memmem::find(text.as_bytes(), b"NaN").is_none() {
        return;
    }
    let mut bytes = std::mem::take(text).into_bytes();
    // No string goes on past its line, so a broken one spoils no other.
    for line in bytes.split_mut(|&byte| byte == b'\n') {
        let mut at = 0;
        while at < line.len() {
            if line[at] == b'"' {
                at = closing_quote(line, at).unwrap_or(line.len());
            } else if line[at..].starts_with(b"NaN") {
                line[at..][..3].copy_from_slice(b"\"\" ");
                at += 2;
            }
            at += 1;
        }
    }
    *text = String::from_utf8(bytes).expect("only ASCII has changed");
}
