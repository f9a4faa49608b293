//! Tables whose library hands out rows one by one, from a thread of its own.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::thread;

use anyhow::{Context, Result, anyhow, bail};

use super::reader::{Layout, Reader, Rows};
use crate::formats::Value;
use crate::formats::columns::Columns;

/// The libraries panic on some damaged files. On a thread of this name that is an error like any other.
pub const READER_THREAD: &str = "reader";
const ROWS_IN_BATCH: usize = 1000;

/// A row's number, and its cells.
pub type Row = (usize, Vec<Value<'static>>);

type Message = Result<(Arc<Columns>, Vec<Row>)>;

pub struct Sender(SyncSender<Message>);

impl Sender {
    pub fn table(&self, mut columns: Columns, mut rows: impl Iterator<Item = Result<Row>>) -> Result<()> {
        let mut next_batch = || rows.by_ref().take(ROWS_IN_BATCH).collect::<Result<Vec<_>>>();
        let mut batch = next_batch()?;
        columns.learn_date_order(batch.iter().map(|row| &row.1[..]));
        let columns = Arc::new(columns);
        while !batch.is_empty() {
            self.0.send(Ok((columns.clone(), batch))).map_err(|_| anyhow!("nobody is reading"))?;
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
    let (sender, messages) = sync_channel(2);
    thread::Builder::new().name(READER_THREAD.into()).spawn(move || {
        let sender = Sender(sender);
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| read(&sender)));
        if let Err(error) = outcome.unwrap_or_else(|_| bail!("this {format} file is damaged")) {
            let _ = sender.0.send(Err(error));
        }
    })?;
    let (columns, rows) = messages.recv().ok().with_context(|| format!("no posts in it, read as {format}"))??;
    let layout = Layout::new(format.into(), &columns);
    Ok(Box::new(Grid { layout, messages: std::iter::once(Ok((columns, rows))).chain(messages) }))
}

impl Reader for Grid {
    fn layout(&self) -> Layout {
        self.layout.clone()
    }

    fn next_rows(&mut self) -> Result<Option<Rows>> {
        let Some((columns, rows)) = self.messages.next().transpose()? else { return Ok(None) };
        Ok(Some(Box::new(move |each| {
            rows.into_iter().for_each(|(number, mut row)| each(number, columns.record(&mut row)))
        })))
    }
}
