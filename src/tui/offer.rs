//! Offers the encoder once, and remembers the user's answer for their other projects.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;

use super::app::App;
use super::config::folder;
use super::keys::Command;
use crate::review::encode::megabytes_to_download;

/// A shorter queue is reviewed before an encoder could save much.
const FEWEST_POSTS: usize = 500;
/// To make this many decisions without taking the offer is to say no.
const DECISIONS_TO_DECLINE: usize = 20;

/// What is on offer, and how many more decisions it stays for.
pub struct Offer {
    /// None if nothing has to be downloaded.
    pub megabytes: Option<usize>,
    decisions_left: usize,
}

fn file() -> Option<PathBuf> {
    Some(folder()?.join("encoder"))
}

/// A failure to save the answer is ignored: the offer just comes again.
fn remember(answer: &str) {
    let _ = folder().map(fs::create_dir_all);
    let _ = file().map(|file| fs::write(file, format!("{answer}\n")));
}

impl App {
    /// A user who has said yes gets the encoder unasked.
    pub(super) fn offer_encoder(&mut self) -> Result<()> {
        let answer = file().and_then(|file| fs::read_to_string(file).ok());
        let is_wanted = answer.as_ref().is_none_or(|answer| answer.trim() == "yes");
        if !is_wanted || self.session.counts().queued() < FEWEST_POSTS || self.session.project().declines_encoder()? {
            return Ok(());
        }
        match (self.session.encoder_to_get()?, answer) {
            (Some(encoder), Some(_)) => self.session.get_encoder(encoder),
            (Some(encoder), None) => {
                let megabytes = megabytes_to_download(encoder);
                self.offer = Some(Offer { megabytes, decisions_left: DECISIONS_TO_DECLINE });
                let key = self.keys.hint(Command::Encoder).0;
                self.remark(match megabytes {
                    Some(size) => {
                        format!("For fewer reviews, press {key}: it downloads a model of {size} MB while you go on")
                    }
                    None => format!("For fewer reviews, press {key} to use the encoder"),
                });
            }
            (None, _) => {}
        }
        Ok(())
    }

    pub(super) fn accept_encoder(&mut self) -> Result<()> {
        self.offer = None;
        match self.session.encoder_to_get()? {
            Some(encoder) => {
                remember("yes");
                self.session.get_encoder(encoder);
                self.remark("Getting the encoder. Your next projects will use it too");
            }
            None => self.remark("This project has an encoder already, or a model that takes none"),
        }
        Ok(())
    }

    pub(super) fn count_decision_against_offer(&mut self) {
        if let Some(offer) = &mut self.offer {
            offer.decisions_left -= 1;
            if offer.decisions_left == 0 {
                self.offer = None;
                remember("no");
            }
        }
    }
}
