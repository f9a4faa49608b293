//! Opens a file, finds its format from its content, and gives its records in batches.

mod cells;
mod delimited;
mod json_lines;
mod lines;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use indicatif::ProgressBar;

use super::stream::{Stream, whole_lines};
use super::{LONGEST_POST, ReadOptions, Record, Role, Skip};

/// What every format implements.
trait Reader: Send {
    fn layout(&self) -> Layout;

    /// The next records, cut from the file but not parsed, so that any thread can parse them.
    fn next_rows(&mut self) -> Result<Option<Rows>>;
}

type Each<'a> = dyn FnMut(usize, Result<Record, Skip>) + 'a;
type Rows = Box<dyn FnOnce(&mut Each) + Send>;

/// How a file was understood.
#[derive(Clone, Debug, Default)]
pub struct Layout {
    pub format: String,
    pub taken: Vec<(Role, String)>,
    /// The order in which to keep the other columns.
    pub names: Vec<String>,
}

pub struct Batch {
    rows: Rows,
    text_optional: bool,
}

impl Batch {
    /// Calls `each` with the line of each record, and its post or the reason why it has none.
    pub fn read(self, mut each: impl FnMut(usize, Result<Record, Skip>)) {
        let check = |text: &str| match text {
            _ if text.len() > LONGEST_POST => Err(format!("the text is over the limit of {LONGEST_POST} bytes").into()),
            _ if text.trim_start().is_empty() && !self.text_optional => Err(Skip::from("no text")),
            _ => Ok(()),
        };
        (self.rows)(&mut |line, row| each(line, row.and_then(|record| check(&record.post.text).map(|()| record))));
    }
}

/// An open file of posts: an iterator of batches.
pub struct Input {
    pub name: String,
    reader: Box<dyn Reader>,
    text_optional: bool,
}

impl Input {
    /// Opens a file, or standard input for `-`. `progress` follows the bytes read.
    pub fn open(path: &Path, options: &ReadOptions, progress: &ProgressBar) -> Result<Input> {
        if path == Path::new("-") {
            return Input::from_reader("standard input", progress.wrap_read(io::stdin()), options);
        }
        let file = File::open(path).with_context(|| format!("cannot open {}", path.display()))?;
        if let Some(length) = file.metadata().ok().filter(|about| about.is_file()).map(|about| about.len()) {
            progress.set_length(length);
        }
        Input::from_reader(&path.display().to_string(), progress.wrap_read(file), options)
    }

    pub fn from_reader(name: &str, source: impl Read + Send + 'static, options: &ReadOptions) -> Result<Input> {
        let reader = open_text(name, Box::new(source), Arc::new(options.clone())).with_context(|| name.to_owned())?;
        Ok(Input { name: name.into(), reader, text_optional: options.text_optional })
    }

    /// Every record at once, with its line.
    pub fn all(self) -> Result<Vec<(usize, Result<Record<'static>, Skip>)>> {
        let mut rows = Vec::new();
        for batch in self {
            batch?.read(|line, row| rows.push((line, row.map(Record::into_owned))));
        }
        Ok(rows)
    }

    pub fn layout(&self) -> Layout {
        self.reader.layout()
    }
}

impl Iterator for Input {
    type Item = Result<Batch>;

    fn next(&mut self) -> Option<Result<Batch>> {
        let rows = self.reader.next_rows().with_context(|| self.name.clone()).transpose()?;
        Some(rows.map(|rows| Batch { rows, text_optional: self.text_optional }))
    }
}

fn open_text(name: &str, source: Box<dyn Read + Send>, options: Arc<ReadOptions>) -> Result<Box<dyn Reader>> {
    let mut source = io::BufReader::with_capacity(256 << 10, source);
    let is_json = io::BufRead::fill_buf(&mut source)?.trim_ascii_start().starts_with(b"{\"");
    let mut stream = Stream::new(Box::new(source));
    if is_json {
        stream = stream.utf8();
    }
    let head = loop {
        let head = stream.pending[..whole_lines(&stream.pending, stream.ended)].trim_start();
        match head {
            "" if stream.ended => bail!("the file is empty"),
            "" => stream.read_more()?,
            _ => break head,
        }
    };
    let controls = head.bytes().take(1000).filter(|byte| byte.is_ascii_control() && !byte.is_ascii_whitespace());
    ensure!(controls.count() <= 2 + head.len().min(1000) / 20, "this is not text: save it as CSV or JSON Lines");

    let named = |endings: &[&str]| endings.iter().any(|ending| name.to_lowercase().ends_with(ending));
    if json_lines::recognises(head) || named(&[".jsonl", ".ndjson"]) {
        return Ok(Box::new(json_lines::JsonLines::new(stream, options)?));
    }
    let must_be_table = named(&[".csv", ".tsv"]) || !options.columns.is_empty() || options.text_optional;
    Ok(match delimited::find_header(head, &options, must_be_table)? {
        Some(header) => Box::new(delimited::Delimited::new(stream, header)),
        None => Box::new(lines::Lines(stream)),
    })
}

/// A format's name, with the encoding if that is not the usual one.
fn format_name(name: &str, stream: &Stream) -> String {
    match stream.encoding().name() {
        "UTF-8" => name.into(),
        encoding => format!("{name} in {encoding}"),
    }
}
