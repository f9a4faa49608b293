//! Sentence vectors from a small BERT-family transformer, on the CPU.

mod bert;
mod linear;
mod weights;

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, anyhow};
use tokenizers::{Tokenizer, TruncationParams};

use self::bert::Bert;
use self::weights::Weights;
use crate::parallel::map_in_order;

pub const DEFAULT: &str = "intfloat/e5-small-v2";
/// What a model's folder must hold.
pub const FILES: [&str; 3] = ["config.json", "tokenizer.json", "model.safetensors"];

/// A low-rank difference to the default model, and heads on its vectors, tuned on public labels.
const TUNING: &[u8] = include_bytes!("../../assets/e5-small-v2.safetensors");
const MOST_TOKENS: usize = 128;
const POSTS_IN_BATCH: usize = 16;

pub struct Encoder {
    tokenizer: Tokenizer,
    bert: Bert,
    prefix: &'static str,
}

/// The starter's weights on the vectors of the encoder `name`, if it has any: for sentiment and then
/// for reputation, each class's weights and bias.
pub fn starter_heads(name: &str) -> Option<Vec<(Vec<f32>, f32)>> {
    let tuning = Weights::parse(TUNING).ok().filter(|_| name == DEFAULT)?;
    let (weights, biases) = (tuning.matrix("heads.weight").ok()?, tuning.matrix("heads.bias").ok()?);
    Some(weights.values.chunks(weights.columns).map(Vec::from).zip(biases.values).collect())
}

impl Encoder {
    pub fn load(name: &str, folder: &Path) -> Result<Self> {
        let load = || {
            let [config, tokenizer, model] = FILES.map(|file| fs::read(folder.join(file)).context(file));
            let tuning = (name == DEFAULT).then(|| Weights::parse(TUNING)).transpose()?;
            let config = serde_json::from_slice(&config?).context("config.json is not that of a BERT-family model")?;
            let bert = Bert::new(config, &Weights::parse(&model?).context(FILES[2])?, tuning.as_ref())?;
            let mut tokenizer = Tokenizer::from_bytes(tokenizer?).map_err(|error| anyhow!("{}: {error}", FILES[1]))?;
            let truncation =
                TruncationParams { max_length: MOST_TOKENS.min(bert.longest_input()), ..TruncationParams::default() };
            tokenizer.with_padding(None).with_truncation(Some(truncation)).map_err(|error| anyhow!(error))?;
            // The e5 models were trained with this before every text.
            anyhow::Ok(Encoder { tokenizer, bert, prefix: if name.contains("e5-") { "query: " } else { "" } })
        };
        load().with_context(|| format!("cannot load the encoder in {}", folder.display()))
    }

    /// The words that are one token to it.
    pub fn whole_words(&self) -> impl Iterator<Item = String> {
        self.tokenizer
            .get_vocab(false)
            .into_keys()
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
                let ids = |prompt| {
                    self.tokenizer
                        .encode_fast(format!("{}{prompt}", self.prefix), true)
                        .map(|tokens| tokens.get_ids().to_vec())
                };
                let batch = batch.iter().map(ids).collect::<Result<Vec<_>, _>>().map_err(|error| anyhow!(error))?;
                one_thread.as_ref().map_err(|error| anyhow!("{error}"))?.install(|| self.bert.mean_states(&batch))
            }
        };
        map_in_order(threads, prompts.chunks(POSTS_IN_BATCH).map(Ok), worker, sink)
    }
}
