//! Tells a file's format from its first bytes.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use flate2::bufread::MultiGzDecoder;
use zip::ZipArchive;

use super::archive::{Archive, Limited, Members, Source};
use super::reader::{Empty, Reader};
use super::{delimited, fasttext, json, lines, not_posts, parquet, workbook, x_account, x_archive};
use crate::formats::ReadOptions;
use crate::formats::stream::{READ_SIZE, Stream, whole_lines};
use crate::progress::Reporter;

const GZIP: &[u8] = b"\x1f\x8b";
const OUTBOX: &str = "outbox.json";

pub fn path(path: &Path, options: &ReadOptions, progress: &Reporter) -> Result<Box<dyn Reader>> {
    if path.join(OUTBOX).is_file() {
        return self::path(&path.join(OUTBOX), options, progress);
    } else if path.is_dir() {
        return x_archive::open(Archive::Folder(path.into()), options);
    }
    let mut file = File::open(path)?;
    if path.is_file() {
        let mut start = Vec::new();
        (&file).take(64).read_to_end(&mut start)?;
        file.rewind()?;
        if let Some(open) = seeking_opener(&start) {
            return open(file, options);
        } else if start.starts_with(x_account::SCRIPT.as_bytes()) {
            return x_archive::open_script(path, options);
        }
    }
    let length = path.is_file().then_some(file.metadata()?.len());
    let stage = progress.stage(&format!("Reading {}", path.display()), length);
    stream(&path.to_string_lossy(), Box::new(stage.following(file)), options)
}

pub fn stream(name: &str, source: Source, options: &ReadOptions) -> Result<Box<dyn Reader>> {
    let buffered = |source: Source| BufReader::with_capacity(READ_SIZE, source);
    let mut source = buffered(source);
    if source.fill_buf()?.starts_with(GZIP) {
        source = buffered(Box::new(Limited::new(MultiGzDecoder::new(source))));
    }
    let start = Vec::from_iter(source.fill_buf()?.iter().take(64).copied());
    if let Some(open) = seeking_opener(&start) {
        let mut copy = tempfile::tempfile()?;
        io::copy(&mut source, &mut copy)?;
        copy.rewind()?;
        return open(copy, options);
    }
    let is_json = [&b"{\""[..], b"[{", x_account::SCRIPT.as_bytes()]
        .iter()
        .any(|opening| start.trim_ascii_start().starts_with(opening));
    let stream = Stream::new(Box::new(source)).in_encoding(options.encoding.or(is_json.then_some(encoding_rs::UTF_8)));
    text(name.to_lowercase().trim_end_matches(".gz"), stream, options)
}

type Opener = fn(File, &ReadOptions) -> Result<Box<dyn Reader>>;

/// The formats that need a whole file to seek in, by their first bytes.
const SEEKING: [(&[u8], Opener); 3] =
    [(b"PK\x03\x04", open_zip), (b"PAR1", parquet::open), (b"\xd0\xcf\x11\xe0", workbook::xls)];

fn seeking_opener(start: &[u8]) -> Option<Opener> {
    SEEKING.iter().find(|(magic, _)| start.starts_with(magic)).map(|&(_, open)| open)
}

fn open_zip(file: File, options: &ReadOptions) -> Result<Box<dyn Reader>> {
    let archive = Archive::Zip(ZipArchive::new(file.try_clone()?).context("the zip or xlsx is cut short or damaged")?);
    let mut names = archive.names();
    if names.iter().any(|name| name == "xl/workbook.xml") {
        return workbook::xlsx(file, options);
    } else if names.iter().any(|name| name == "content.xml") {
        return workbook::ods(file, options);
    } else if x_archive::recognises(&names) {
        return x_archive::open(archive, options);
    }
    // The rest of a Mastodon archive is its owner's profile, likes and bookmarks.
    if names.iter().any(|name| name == OUTBOX) {
        names = vec![OUTBOX.into()];
    }
    names.retain(|name| {
        [".csv", ".tsv", ".jsonl", ".ndjson", ".json"].iter().any(|ending| name.to_lowercase().ends_with(ending))
    });
    names.sort();
    ensure!(!names.is_empty(), "this zip is no archive of posts or workbook, and holds no CSV, TSV or JSON file");
    let options = options.clone();
    let open = move |name: &str, mut source: Source| {
        // A zip that holds itself would never end.
        let mut start = Vec::new();
        source.by_ref().take(4).read_to_end(&mut start)?;
        ensure!(
            !start.starts_with(b"PK\x03") && !start.starts_with(b"\x1f\x8b"),
            "it is packed again: unpack it first"
        );
        stream(name, Box::new(io::Cursor::new(start).chain(source)), &options)
    };
    Members::open(archive, names, "zip of", Box::new(open))
}

/// The text formats are tried from the most distinctive to the least. One post a line comes last, since it fits anything.
fn text(name: &str, mut stream: Stream, options: &ReadOptions) -> Result<Box<dyn Reader>> {
    let named = |endings: &[&str]| endings.iter().any(|ending| name.ends_with(ending));
    let head = loop {
        not_posts::refuse_markup(&stream.pending)?;
        // An array may be one line of any length.
        if json::starts_document(&stream.pending) {
            return json::open(stream, json::Framing::Document, options, Default::default());
        }
        let whole = &stream.pending[..whole_lines(&stream.pending, stream.ended)];
        // A tab in front of the first text stands for an empty cell.
        let blank = whole[..whole.len() - whole.trim_start().len()].trim_end_matches('\t').len();
        match if whole.trim_start().is_empty() { "" } else { &whole[blank..] } {
            "" if stream.ended => bail!(Empty),
            "" => stream.read_more()?,
            head if head.trim_end().len() == 1 && head.starts_with(['[', '{']) && !stream.ended => {
                stream.read_more()?
            }
            head => break head,
        }
    };
    let controls = head.bytes().take(1000).filter(|byte| byte.is_ascii_control() && !byte.is_ascii_whitespace());
    let is_text = controls.count() <= 2 + head.len().min(1000) / 20;
    ensure!(
        is_text,
        "this is not text, nor a workbook, Parquet, zip or gzip: save it as CSV or JSON Lines, or give --encoding"
    );

    if json::has_lines(head) || named(&[".jsonl", ".ndjson", ".json"]) {
        return json::open(stream, json::Framing::Lines, options, Default::default());
    } else if fasttext::recognises(head) {
        return Ok(Box::new(lines::Lines::new(stream, "fastText", fasttext::record, options)));
    }
    let must_be_table =
        named(&[".csv", ".tsv", ".dat"]) || !options.columns.is_empty() || options.text_optional || options.no_header;
    if let Some(table) = delimited::Table::find(head, options, must_be_table)? {
        return Ok(Box::new(delimited::Delimited::new(stream, table)));
    }
    not_posts::refuse_bare_values(head, options)?;
    Ok(Box::new(lines::Lines::new(stream, "one post a line", lines::record, options)))
}
