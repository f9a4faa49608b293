//! JSON Lines, and JSON documents. What a record means is up to its shape.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use anyhow::{Result, anyhow};

use super::json_values::{Cutter, DEEPEST, blank_out_nan, measure};
use super::reader::{Layout, Reader, Rows};
use super::shapes::{self, Context, Flat};
use super::x_account::{self, Account};
use crate::formats::columns::{Columns, MOST_COLUMNS, STUDIED_ROWS};
use crate::formats::json::{Object, value};
use crate::formats::stream::{Chunk, Stream, line_breaks, lines, whole_lines};
use crate::formats::{ReadOptions, Skip, Value};
use crate::text::display::thousands;

#[derive(Clone, Copy, PartialEq)]
pub enum Framing {
    Lines,
    Document,
}

/// Whether `text` starts an array of objects or strings, an object on several lines, or an X archive's script.
pub fn starts_document(text: &str) -> bool {
    let text = text.trim_start();
    if outbox_length(text).is_some() {
        return true;
    }
    let after = text.get(1..).unwrap_or_default();
    let goes_on_below = after.trim_start_matches([' ', '\t']).starts_with(['\n', '\r']);
    match (text.bytes().next(), after.trim_start().bytes().next()) {
        (Some(b'['), Some(b'{' | b'"')) => true,
        (Some(b'{'), Some(b'"')) => {
            goes_on_below
                || lines(text).next().is_some_and(|line| line.trim_end().ends_with('[')) && text.contains('\n')
        }
        _ => text.starts_with(x_account::SCRIPT) && text.contains('='),
    }
}

/// The length of what a Mastodon archive has before its list of activities, which may be far too long for one record.
fn outbox_length(text: &str) -> Option<usize> {
    const LIST: &str = "\"orderedItems\":";
    let start = &text[..text.floor_char_boundary(10_000)];
    let (before, _) = start.split_once(LIST).filter(|_| text.trim_start().starts_with('{'))?;
    Some(before.len() + LIST.len())
}

pub fn has_lines(head: &str) -> bool {
    head.starts_with("{\"") || lines(head).take(3).any(|line| Object::default().parse(line).is_ok())
}

struct Json {
    stream: Stream,
    cutter: Option<Cutter>,
    context: Arc<Context>,
    layout: Layout,
    first: Option<Records>,
}

/// A chunk, with the places of its records unless each line is one.
struct Records(Chunk, Option<Vec<Range<usize>>>);

pub fn open(
    mut stream: Stream,
    framing: Framing,
    options: &ReadOptions,
    account: Arc<Account>,
) -> Result<Box<dyn Reader>> {
    stream.take(outbox_length(&stream.pending).unwrap_or(x_account::script_length(&stream.pending)?));
    let cutter = (framing == Framing::Document).then(Cutter::default);
    let context = Context { options: options.clone(), account };
    let mut json = Json { stream, cutter, context: Arc::new(context.clone()), layout: Layout::default(), first: None };
    json.first = json.next_records()?;

    let mut sample = FirstRecords::default();
    json.first.iter().for_each(|records| records.flatten(&context, STUDIED_ROWS, |line, flat| sample.add(line, flat)));
    let columns = match sample.fault {
        Some(fault) if sample.names.is_empty() && json.stream.is_used_up()? => return Err(fault),
        _ if sample.names.is_empty() => Columns::default(),
        _ => Columns::study(Some(&sample.names), &sample.rows, options)?,
    };
    let framing = if framing == Framing::Lines { "JSON Lines" } else { "JSON" };
    json.layout = match sample.shape {
        Some(shape) => {
            let layout = Layout::new(format!("{shape} ({framing})"), &columns);
            // A shape's own columns go without saying.
            if columns.found_by_content.is_empty() { Layout { taken: Vec::new(), ..layout } } else { layout }
        }
        None => Layout::new(framing.into(), &columns),
    };
    let remembered = [&options.remembered[..], &columns.found_by_content].concat();
    let options = ReadOptions { date_order: columns.date_order, remembered, ..options.clone() };
    json.context = Arc::new(Context { options, ..context });
    Ok(Box::new(json))
}

/// The first records, as one table.
#[derive(Default)]
struct FirstRecords {
    names: Vec<String>,
    rows: Vec<Vec<Value<'static>>>,
    shape: Option<&'static str>,
    fault: Option<anyhow::Error>,
}

impl FirstRecords {
    const MOST_NAMES: usize = 1000;

    fn add(&mut self, line: usize, flat: Result<Flat, Skip>) {
        let Flat { object, shape, .. } = match flat {
            Ok(flat) if self.rows.len() < STUDIED_ROWS => flat,
            Err(skip) if skip.is_fault => {
                self.fault.get_or_insert(anyhow!("line {line}: {skip}"));
                return;
            }
            _ => return,
        };
        self.shape = self.shape.or(shape);
        let mut row = Vec::new();
        for (name, value) in object.names.iter().zip(&object.values).take(Self::MOST_NAMES) {
            let at = self.names.iter().position(|known| known == name).unwrap_or(self.names.len());
            if at < Self::MOST_NAMES {
                self.names.extend((at == self.names.len()).then(|| name.to_string()));
                row.resize(row.len().max(at + 1), Value::Json("null"));
                row[at] = Value::Text(value.as_str().to_owned().into());
            }
        }
        self.rows.push(row);
    }
}

impl Json {
    fn next_records(&mut self) -> Result<Option<Records>> {
        let mut places = None;
        let chunk = self.stream.next_chunk(|text, ended| match &mut self.cutter {
            Some(cutter) => places.insert(cutter.cut(text, ended)).last().map_or(0, |last| last.end),
            None => whole_lines(text, ended),
        })?;
        Ok(chunk.map(|mut chunk| {
            blank_out_nan(&mut chunk.text);
            Records(chunk, places)
        }))
    }
}

impl Records {
    /// Gives `each` the posts of the first `most` records, as flat objects.
    fn flatten<'a>(&'a self, context: &Context, most: usize, mut each: impl FnMut(usize, Result<Flat<'a, '_>, Skip>)) {
        let mut object = Object::default();
        let mut read = |line: usize, mut text: &'a str| {
            // Captures of a stream may have two objects on a line.
            while !text.trim_start_matches([' ', '\t', '\r', '\n', ',']).is_empty() {
                match parse(&mut object, text) {
                    Ok(rest) => text = rest,
                    Err(skip) => return each(line, Err(skip)),
                }
                shapes::flatten(&mut object, context, &mut |flat| each(line, flat));
            }
        };
        let Records(chunk, Some(places)) = self else {
            return self.0.lines().take(most).for_each(|(line, text)| read(line, text));
        };
        let (mut line, mut counted) = (chunk.first_line, 0);
        for place in places.iter().take(most) {
            line += line_breaks(&chunk.text[std::mem::replace(&mut counted, place.start)..place.start]);
            read(line, &chunk.text[place.clone()]);
        }
    }
}

/// Reads one record into `object`, and returns the text after it. A bare string is a post.
fn parse<'a>(object: &mut Object<'a>, text: &'a str) -> Result<&'a str, Skip> {
    if text.starts_with('"') && serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok() {
        *object = Object { names: vec![Cow::from("text")], values: vec![value(text.trim_end())] };
        return Ok("");
    }
    let rest = object.parse(text).map_err(|error| match error.classify() {
        serde_json::error::Category::Eof => Skip::fault("the JSON is cut short"),
        serde_json::error::Category::Data => Skip::fault("not a JSON object"),
        _ => Skip::fault(format!("not valid JSON: {}", error.to_string().split(" at line").next().unwrap_or_default())),
    })?;
    let is_too_deep = |value: &Value| matches!(value, Value::Json(written) if written.len() > DEEPEST && measure(written).1 >= DEEPEST);
    if object.names.len() > MOST_COLUMNS {
        *object = Object::default();
        Err(Skip::fault(format!("it has more fields than the limit of {}", thousands(MOST_COLUMNS))))
    } else if object.values.iter().any(is_too_deep) {
        Err(Skip::fault(format!("it nests deeper than the limit of {DEEPEST}")))
    } else {
        Ok(rest)
    }
}

impl Reader for Json {
    fn layout(&self) -> Layout {
        self.layout.clone()
    }

    fn next_rows(&mut self) -> Result<Option<Rows>> {
        let Some(records) = self.first.take().map_or_else(|| self.next_records(), |first| Ok(Some(first)))? else {
            return Ok(None);
        };
        let context = self.context.clone();
        Ok(Some(Box::new(move |each| {
            // Each record is read by its own names, and most have those of the one before.
            let mut known = Vec::<(Vec<_>, bool, Columns)>::new();
            records.flatten(&context, usize::MAX, |line, flat| {
                let record = flat.and_then(|Flat { object, about, is_decoded, .. }| {
                    let at = known
                        .iter()
                        .position(|known| known.0 == object.names && known.1 == is_decoded)
                        .unwrap_or_else(|| {
                            known.truncate(16);
                            known.push((
                                object.names.clone(),
                                is_decoded,
                                Columns::find(&object.names, &context.options).typed(is_decoded),
                            ));
                            known.len() - 1
                        });
                    known[at].2.record(&mut object.values).map(|record| about.add_to(record))
                });
                each(line, record);
            });
        })))
    }
}
