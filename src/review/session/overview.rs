//! What the background makes for Browse, when that first wants it.

use crate::review::browse::Index;
use crate::store::Seq;

#[derive(Default)]
pub struct Overview {
    pub index: Wanted<Index>,
    pub suspects: Wanted<Vec<Seq>>,
}

#[derive(Default)]
pub enum Wanted<T> {
    #[default]
    NotYet,
    Coming,
    Here(T),
}

impl<T> Wanted<T> {
    /// Whether it has to be asked for, which the caller then does.
    pub fn is_first_wanted(&mut self) -> bool {
        let is_first = matches!(self, Wanted::NotYet);
        if is_first {
            *self = Wanted::Coming;
        }
        is_first
    }

    pub fn get(&self) -> Option<&T> {
        if let Wanted::Here(made) = self { Some(made) } else { None }
    }
}
