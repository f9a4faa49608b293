//! One JSON object a line.

use std::sync::Arc;

use anyhow::{Result, bail};

use super::{Layout, Reader, Rows};
use crate::formats::columns::Columns;
use crate::formats::json::Object;
use crate::formats::stream::{Stream, lines, whole_lines};
use crate::formats::{DateOrder, ReadOptions, Role, Skip};

pub struct JsonLines {
    stream: Stream,
    options: Arc<ReadOptions>,
    /// From every name in the first records. Each record is read by its own names.
    columns: Columns,
}

pub fn recognises(head: &str) -> bool {
    lines(head).take(3).any(|line| Object::default().parse(line).is_ok())
}

impl JsonLines {
    pub fn new(stream: Stream, options: Arc<ReadOptions>) -> Result<Self> {
        let (mut object, mut names, mut times) = (Object::default(), Vec::new(), Vec::new());
        let mut columns = Columns::default();
        for line in lines(&stream.pending).take(200) {
            if object.parse(line).is_ok() {
                let known = names.len();
                for name in &object.names {
                    if !names.contains(name) && names.len() < 1000 {
                        names.push(name.clone());
                    }
                }
                if names.len() > known {
                    columns = Columns::find(&names, &options);
                }
                let time =
                    columns.of(Role::Time).and_then(|at| object.names.iter().position(|name| *name == names[at]));
                times.extend(time.map(|at| object.values[at].as_str().to_owned()));
            }
        }
        if names.is_empty() {
            bail!("this is not JSON Lines: each line should be an object, such as {{\"text\": \"…\"}}");
        }
        columns.check(&options)?;
        let date_order = options.date_order.or(DateOrder::shown_by(times.iter().map(String::as_str)));
        Ok(JsonLines { stream, options: Arc::new(ReadOptions { date_order, ..(*options).clone() }), columns })
    }
}

impl Reader for JsonLines {
    fn layout(&self) -> Layout {
        Layout { format: "JSON Lines".into(), taken: self.columns.taken(), names: self.columns.names.clone() }
    }

    fn next_rows(&mut self) -> Result<Option<Rows>> {
        let Some(chunk) = self.stream.next_chunk(whole_lines)? else { return Ok(None) };
        let options = self.options.clone();
        Ok(Some(Box::new(move |each| {
            let (mut object, mut known) = (Object::default(), Vec::<(Vec<_>, Columns)>::new());
            for (number, mut line) in chunk.lines() {
                // Captures of a stream may have two objects on a line.
                while !line.trim_start().is_empty() {
                    match object.parse(line) {
                        Ok(rest) => line = rest,
                        Err(error) => {
                            each(number, Err(broken(&error)));
                            break;
                        }
                    }
                    let at = known.iter().position(|(names, _)| *names == object.names).unwrap_or_else(|| {
                        known.truncate(16);
                        known.push((object.names.clone(), Columns::find(&object.names, &options).unguarded()));
                        known.len() - 1
                    });
                    each(number, known[at].1.record(&mut object.values));
                }
            }
        })))
    }
}

fn broken(error: &serde_json::Error) -> Skip {
    match error.classify() {
        serde_json::error::Category::Eof => "the JSON is cut short".into(),
        serde_json::error::Category::Data => "not a JSON object".into(),
        _ => format!("not valid JSON: {}", error.to_string().replace(" line 1 ", " ")).into(),
    }
}
