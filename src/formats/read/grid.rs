//! Tables whose library hands out rows one by one, from a thread of its own.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, SyncSender, sync_channel};
use std::thread;

use anyhow::{Context, Result, anyhow, bail};

use super::reader::{Layout, Reader, Rows};
use crate::formats::columns::{Columns, STUDIED_ROWS};
use crate::formats::{ReadOptions, Skip, Value};

/// The libraries panic on some damaged files. On a thread of this name that is an error like any other.
pub const READER_THREAD: &str = "reader";
const ROWS_IN_BATCH: usize = 1000;

/// A row's number, and its cells. An empty row has none.
pub type Row = (usize, Vec<Value<'static>>);

type Message = Result<(Arc<Columns>, Vec<Row>)>;

pub struct Sender {
    messages: SyncSender<Message>,
    sheets_left_out: mpsc::Sender<String>,
}

impl Sender {
    /// To be called before the first table.
    pub fn leave_out_sheet(&self, name: String) {
        let _ = self.sheets_left_out.send(name);
    }

    /// `header` is None for a table that has none.
    pub fn table(
        &self,
        header: Option<&[&str]>,
        mut rows: impl Iterator<Item = Result<Row>>,
        options: &ReadOptions,
    ) -> Result<()> {
        let mut next_batch = || rows.by_ref().take(ROWS_IN_BATCH).collect::<Result<Vec<_>>>();
        let mut batch = next_batch()?;
        let first_rows = Vec::from_iter(batch.iter().take(STUDIED_ROWS).map(|row| row.1.clone()));
        let columns = Arc::new(Columns::study(header, &first_rows, options)?.typed(false));
        while !batch.is_empty() {
            self.messages.send(Ok((columns.clone(), batch))).map_err(|_| anyhow!("nobody is reading"))?;
            batch = next_batch()?;
        }
        Ok(())
    }
}

struct Grid {
    layout: Layout,
    messages: std::iter::Chain<std::iter::Once<Message>, <Receiver<Message> as IntoIterator>::IntoIter>,
}

pub fn open(
    format: &'static str,
    read: impl FnOnce(&Sender) -> Result<()> + Send + 'static,
) -> Result<Box<dyn Reader>> {
    let ((sender, messages), (sheets_left_out, left_out)) = (sync_channel(2), mpsc::channel());
    thread::Builder::new().name(READER_THREAD.into()).spawn(move || {
        let sender = Sender { messages: sender, sheets_left_out };
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| read(&sender)));
        if let Err(error) = outcome.unwrap_or_else(|_| bail!("this {format} file is damaged")) {
            let _ = sender.messages.send(Err(error));
        }
    })?;
    let (columns, rows) = messages.recv().ok().with_context(|| format!("no posts in it, read as {format}"))??;
    let layout = Layout { sheets_left_out: left_out.try_iter().collect(), ..Layout::new(format.into(), &columns) };
    Ok(Box::new(Grid { layout, messages: std::iter::once(Ok((columns, rows))).chain(messages) }))
}

impl Reader for Grid {
    fn layout(&self) -> Layout {
        self.layout.clone()
    }

    fn next_rows(&mut self) -> Result<Option<Rows>> {
        let Some((columns, rows)) = self.messages.next().transpose()? else { return Ok(None) };
        Ok(Some(Box::new(move |each| {
            for (number, mut row) in rows {
                each(number, if row.is_empty() { Err(Skip::EMPTY) } else { columns.record(&mut row) });
            }
        })))
    }
}
