//! An audit's frame: for every post, how densely it was sampled and what the model said of it at the draw.

use std::io::{Read, Write};

use anyhow::Result;
use flate2::Compression;
use flate2::read::ZlibDecoder;
use flate2::write::ZlibEncoder;
use serde::{Deserialize, Serialize};

use super::project::Seq;

/// Its fields are stored, so they never change. Both lists are by the posts' places in import order.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Frame {
    /// The audit's labels, and irrelevant.
    width: usize,
    /// Each post's planned sampling rate, which its entity and earlier audits set. 0 if the audit does not cover it.
    rates: Vec<f32>,
    /// Each label's chance in 255ths; all 0 for a post that had been read.
    predictions: Vec<u8>,
}

impl Frame {
    pub fn new(classes: usize) -> Self {
        Frame { width: classes + 1, ..Frame::default() }
    }

    fn make_room(&mut self, post: Seq) -> usize {
        self.rates.resize(self.rates.len().max(post as usize + 1), 0.0);
        self.predictions.resize(self.rates.len() * self.width, 0);
        post as usize
    }

    pub fn set_rate(&mut self, post: Seq, rate: f32) {
        let at = self.make_room(post);
        self.rates[at] = rate;
    }

    pub fn set_prediction(&mut self, post: Seq, chances: &[f64]) {
        let at = self.make_room(post);
        for (byte, chance) in self.predictions[at * self.width..][..self.width].iter_mut().zip(chances) {
            *byte = (255.0 * chance).round() as u8;
        }
    }

    /// Gives a post what `other`, which has the same labels, has of one of its own.
    pub fn copy_post(&mut self, post: Seq, other: &Frame, theirs: Seq) {
        let at = self.make_room(post);
        self.rates[at] = other.rate(theirs) as f32;
        self.predictions[at * self.width..]
            .iter_mut()
            .zip(other.bytes(theirs))
            .for_each(|(own, theirs)| *own = *theirs);
    }

    pub fn rate(&self, post: Seq) -> f64 {
        self.rates.get(post as usize).map_or(0.0, |&rate| rate.into())
    }

    pub fn covered(&self) -> impl Iterator<Item = Seq> {
        (0..self.rates.len() as Seq).filter(|&post| self.rate(post) > 0.0)
    }

    /// Empty for a post that came after the draw.
    fn bytes(&self, post: Seq) -> &[u8] {
        self.predictions.get(post as usize * self.width..(post as usize + 1) * self.width).unwrap_or_default()
    }

    /// False for a post that the audit does not cover.
    pub fn was_read(&self, post: Seq) -> bool {
        self.rate(post) > 0.0 && self.bytes(post).iter().all(|&byte| byte == 0)
    }

    /// For a covered post that had not been read.
    pub fn prediction(&self, post: Seq) -> impl Iterator<Item = f64> {
        let sum: f64 = self.bytes(post).iter().copied().map(f64::from).sum();
        self.bytes(post).iter().map(move |&byte| f64::from(byte) / sum)
    }

    /// Whether it fits this many posts and classes. A frame from a file must be checked before use.
    pub fn has_shape(&self, posts: usize, classes: usize) -> bool {
        (self.width, self.rates.len(), self.predictions.len()) == (classes + 1, posts, posts * (classes + 1))
            && self.rates.iter().all(|rate| (0.0..f32::MAX).contains(rate))
    }
}

/// Postcard in zlib, whose checksum shows any damage.
pub fn pack(value: &impl Serialize) -> Result<Vec<u8>> {
    let mut packer = ZlibEncoder::new(Vec::new(), Compression::fast());
    packer.write_all(&postcard::to_vec(value)?)?;
    Ok(packer.finish()?)
}

pub fn unpack<T: serde::de::DeserializeOwned>(packed: &[u8]) -> Result<T> {
    let mut bytes = Vec::new();
    ZlibDecoder::new(packed).read_to_end(&mut bytes)?;
    Ok(postcard::from_bytes(&bytes)?)
}
