//! What the writer of every format implements.

use std::io::Write;

use anyhow::Result;

use super::sheet::Row;

pub type Pages<'a> = &'a mut dyn Iterator<Item = Vec<u8>>;
pub type Out<'a> = &'a mut (dyn Write + Send);

pub trait Writer: Sync {
    fn spell(&self, row: &Row, page: &mut Vec<u8>);

    fn header(&self) -> Vec<u8> {
        Vec::new()
    }

    /// What the user should know of the rows that have been written.
    fn remark(&self) -> Option<String> {
        None
    }

    fn write(&self, pages: Pages, out: Out) -> Result<()> {
        Ok(std::iter::once(self.header()).chain(pages).try_for_each(|page| out.write_all(&page))?)
    }
}
