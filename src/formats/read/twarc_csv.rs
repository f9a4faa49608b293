//! twarc-csv writes a line break as `\n`, and a retweet as its original's text.

use crate::formats::columns::Columns;
use crate::formats::{Role, Value};

#[derive(Clone, Copy)]
pub struct TwarcCsv {
    text: usize,
    retweeted_author: Option<usize>,
}

impl TwarcCsv {
    pub fn find(columns: &Columns) -> Option<Self> {
        let is_twarc = !columns.is_export && columns.names.iter().any(|name| name.starts_with("__twarc."));
        let retweeted_author = columns.names.iter().position(|name| name == "retweeted_username");
        Some(TwarcCsv { text: columns.of(Role::Text).filter(|_| is_twarc)?, retweeted_author })
    }

    pub fn mend(self, row: &mut [Value]) {
        let Some(mut text) = row.get(self.text).map(|text| text.as_str().replace("\\n", "\n")) else { return };
        let author = self.retweeted_author.and_then(|at| row.get(at)).map_or("", Value::as_str);
        if !author.is_empty() && !text.starts_with(&format!("RT @{author}:")) {
            text = format!("RT @{author}: {text}");
        }
        row[self.text] = Value::Text(text.into());
    }
}
