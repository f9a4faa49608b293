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
        let (mut records, mut at, mut in_array) = (Vec::new(), 0, self.in_array);
        while let Some(&byte) = text.as_bytes().get(at) {
            match byte {
                b'[' if !in_array => in_array = true,
                b']' => in_array = false,
                b',' | b';' | b' ' | b'\t' | b'\r' | b'\n' => {}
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
    let (bytes, mut at, mut depth, mut deepest) = (text.as_bytes(), 0, 0usize, 0);
    while let Some(&byte) = bytes.get(at) {
        match byte {
            b'"' => loop {
                let Some(skip) = bytes.get(at + 1..).and_then(|rest| memchr::memchr2(b'"', b'\\', rest)) else {
                    return (None, deepest);
                };
                at += 1 + skip;
                if bytes[at] == b'"' {
                    break;
                }
                at += 1;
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
