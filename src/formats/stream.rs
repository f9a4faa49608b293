//! Bytes to text, handed on in chunks of whole records.

use std::io::{ErrorKind, Read};

use anyhow::{Result, ensure};
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Decoder, Encoding, UTF_8};

pub const READ_SIZE: usize = 256 << 10;
/// A page of an API's results is one record, so this is far above the longest post.
pub const LONGEST_RECORD: usize = 32 << 20;

pub struct Stream {
    source: Box<dyn Read + Send>,
    bytes: Vec<u8>,
    /// None while all has been ASCII, which says nothing of the encoding.
    decoder: Option<Decoder>,
    /// Text that has been read and not yet taken.
    pub pending: String,
    pub ended: bool,
    line: usize,
}

pub struct Chunk {
    pub text: String,
    pub first_line: usize,
}

impl Stream {
    pub fn new(source: Box<dyn Read + Send>) -> Self {
        Stream { source, bytes: vec![0; READ_SIZE], decoder: None, pending: String::new(), ended: false, line: 1 }
    }

    /// For bytes whose encoding may be known, and then needs no guess.
    pub fn in_encoding(self, encoding: Option<&'static Encoding>) -> Self {
        Stream { decoder: encoding.map(Encoding::new_decoder), ..self }
    }

    pub fn utf8(self) -> Self {
        self.in_encoding(Some(UTF_8))
    }

    /// A format's name, with the encoding if that is not the usual one.
    pub fn with_encoding(&self, format: &str) -> String {
        let encoding = self.decoder.as_ref().map(Decoder::encoding).filter(|&encoding| encoding != UTF_8);
        encoding.map_or_else(|| format.into(), |encoding| format!("{format} in {}", encoding.name()))
    }

    /// Whether all the text has been taken.
    pub fn is_used_up(&mut self) -> Result<bool> {
        while self.pending.is_empty() && !self.ended {
            self.read_more()?;
        }
        Ok(self.pending.trim().is_empty() && self.ended)
    }

    pub fn all(mut self) -> Result<String> {
        while !self.ended {
            self.read_more()?;
        }
        Ok(self.pending)
    }

    /// Reads once, so that a slow pipe is never waited on for more than it has.
    pub fn read_more(&mut self) -> Result<()> {
        let megabytes = LONGEST_RECORD >> 20;
        ensure!(
            self.pending.len() <= LONGEST_RECORD,
            "line {}: a record is over the limit of {megabytes} MB",
            self.line
        );
        let length = loop {
            match self.source.read(&mut self.bytes) {
                Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                outcome => break outcome?,
            }
        };
        let bytes = &self.bytes[..length];
        self.ended = bytes.is_empty();
        if self.decoder.is_none() && !bytes.is_ascii() {
            let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
            let telling = &bytes[Encoding::ascii_valid_up_to(bytes).saturating_sub(16)..];
            detector.feed(&telling[..telling.len().min(32 << 10)], false);
            self.decoder = Some(detector.guess(None, Utf8Detection::Allow).new_decoder());
        }
        let mut ascii = UTF_8.new_decoder_without_bom_handling();
        let decoder = self.decoder.as_mut().unwrap_or(&mut ascii);
        self.pending.reserve(3 * length + 16);
        let _ = decoder.decode_to_string(bytes, &mut self.pending, self.ended);
        Ok(())
    }

    /// Takes the first `length` bytes of what is pending.
    pub fn take(&mut self, length: usize) -> Chunk {
        let rest = self.pending.split_off(length);
        let chunk = Chunk { text: std::mem::replace(&mut self.pending, rest), first_line: self.line };
        self.line += line_breaks(&chunk.text);
        chunk
    }

    /// Reads until `whole`, given the pending text and whether that is all, finds some whole records.
    pub fn next_chunk(&mut self, mut whole: impl FnMut(&str, bool) -> usize) -> Result<Option<Chunk>> {
        loop {
            match whole(&self.pending, self.ended) {
                0 if self.ended => return Ok(None),
                0 => self.read_more()?,
                length => return Ok(Some(self.take(length))),
            }
        }
    }
}

/// All of a small file, as text.
pub fn decode(source: impl Read + Send + 'static) -> Result<String> {
    Stream::new(Box::new(source)).all()
}

/// The length of the whole lines at the start of `text`.
pub fn whole_lines(text: &str, ended: bool) -> usize {
    // A last CR may be half of a CRLF.
    let settled = text.strip_suffix('\r').unwrap_or(text).as_bytes();
    if ended { text.len() } else { memchr::memrchr2(b'\n', b'\r', settled).map_or(0, |at| at + 1) }
}

pub fn line_breaks(text: &str) -> usize {
    let bytes = text.as_bytes();
    let lone_returns = memchr::memchr_iter(b'\r', bytes).filter(|&at| bytes.get(at + 1) != Some(&b'\n'));
    memchr::memchr_iter(b'\n', bytes).count() + lone_returns.count()
}

/// The first line and the text after its LF, CRLF or CR.
pub fn split_line(text: &str) -> (&str, &str) {
    let (line, rest) = text.split_at(memchr::memchr2(b'\n', b'\r', text.as_bytes()).unwrap_or(text.len()));
    (line, rest.strip_prefix("\r\n").or(rest.get(1..)).unwrap_or(rest))
}

impl Chunk {
    /// Each line, with its number in the file.
    pub fn lines(&self) -> impl Iterator<Item = (usize, &str)> {
        (self.first_line..).zip(lines(&self.text))
    }
}

pub fn lines(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let (line, rest) = Some(text).filter(|text| !text.is_empty()).map(split_line)?;
        text = rest;
        Some(line)
    })
}
