//! Sentence vectors from a small BERT-family transformer, on the CPU.

mod bert;
mod known;
mod linear;
mod weights;

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use tokenizers::{EncodeOptions, Override, Tokenizer, TruncationParams};

use self::bert::{Bert, Config};
pub use self::known::{ENGLISH, Known, MULTILINGUAL, Name};
use self::weights::Weights;
use crate::parallel::map_in_order;

/// What a model's folder must hold.
pub const FILES: [&str; 3] = ["config.json", "tokenizer.json", "model.safetensors"];

/// The rest of a longer text is not read. A tweet has about 30.
const MOST_TOKENS: usize = 128;
/// So few that their states stay in the cache. With 16, encoding took a tenth longer.
const POSTS_IN_BATCH: usize = 6;

pub struct Encoder {
    tokenizer: Tokenizer,
    tokenizing: EncodeOptions,
    bert: Bert,
    prefix: &'static str,
}

/// Fails unless closecall can run the model with this `config.json`.
pub fn check_config(config: &[u8]) -> Result<()> {
    Config::parse(config).map(drop)
}

impl Encoder {
    pub fn load(name: Name, folder: &Path) -> Result<Self> {
        let load = || {
            let read = |file: &'static str| fs::read(folder.join(file)).context(file);
            let config = Config::parse(&read(FILES[0])?)?;
            let (tokenizer, model) = (read(FILES[1])?, read(FILES[2])?);
            let (fits, bert) = rayon::join(
                || name.fits(&model),
                || {
                    let tuning = name.known().map(|known| Weights::parse(known.tuning)).transpose()?;
                    Bert::new(config, &Weights::parse(&model).context(FILES[2])?, tuning.as_ref())
                },
            );
            ensure!(
                fits,
                "{} has other weights than it should; `closecall train --encoder={}` starts afresh with it",
                FILES[2],
                name.place
            );
            let bert = bert?;
            let tokenizer = tokenizers::from_bytes(tokenizer).map_err(|error| anyhow!("{}: {error}", FILES[1]))?;
            let mut truncation = TruncationParams::default();
            let mut tokenizing = EncodeOptions::default();
            truncation.max_length = MOST_TOKENS.min(bert.longest_input());
            (tokenizing.padding, tokenizing.truncation) = (Override::Off, truncation.into());
            // The e5 models were trained with this before every text.
            anyhow::Ok(Encoder {
                tokenizer,
                tokenizing,
                bert,
                prefix: if name.known().map_or(name.place, |known| known.name).contains("e5-") {
                    "query: "
                } else {
                    ""
                },
            })
        };
        load().with_context(|| format!("cannot load the encoder in {}", folder.display()))
    }

    /// The words that are one token to it.
    pub fn whole_words(&self) -> impl Iterator<Item = String> {
        self.tokenizer
            .get_vocab(false)
            .map(|(word, _)| word)
            .filter(|word| word.len() > 2 && word.bytes().all(|byte| byte.is_ascii_lowercase()))
    }

    /// Hands `sink` the vectors of `prompts`, a few at a time and in order.
    pub fn encode(
        &self,
        prompts: &[String],
        threads: usize,
        sink: impl FnMut(Vec<Vec<f32>>) -> Result<()> + Send,
    ) -> Result<()> {
        let worker = || {
            // A batch on each core is faster than every core on each small matrix product.
            let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build();
            move |batch: &[String]| {
                let texts = Vec::from_iter(batch.iter().map(|prompt| format!("{}{prompt}", self.prefix)));
                let encodings =
                    self.tokenizer.encode(texts, &self.tokenizing).wait().map_err(|error| anyhow!(error))?;
                let batch = Vec::from_iter(encodings.iter().map(|tokens| tokens.ids().to_vec()));
                one_thread.as_ref().map_err(|error| anyhow!("{error}"))?.install(|| self.bert.mean_states(&batch))
            }
        };
        map_in_order(threads, prompts.chunks(POSTS_IN_BATCH).map(Ok), worker, sink)
    }
}
