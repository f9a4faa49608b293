//! BERT's forward pass. A batch's tokens lie end to end, so no time goes on padding.

use anyhow::{Context, Result, ensure};
use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions};
use rten_simd::{SimdOp, SimdUnaryOp};
use rten_vecmath::{Gelu, Normalize, NormalizeOptions, Softmax, Sum, SumSquareSub};
use serde::Deserialize;

use super::linear::{Linear, Scratch};
use super::weights::{Matrix, Weights};
use crate::numbers::add_scaled;
use crate::parallel::map_all;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Config {
    model_type: String,
    hidden_act: String,
    position_embedding_type: Option<String>,
    num_hidden_layers: usize,
    num_attention_heads: usize,
    layer_norm_eps: f32,
}

impl Config {
    /// RoBERTa is left out because a few of its states are huge, which spoils its vectors in 8 bits.
    pub fn parse(json: &[u8]) -> Result<Config> {
        let config: Config = serde_json::from_slice(json).context("config.json is not that of a BERT model")?;
        let Config { model_type, hidden_act, position_embedding_type, .. } = &config;
        ensure!(model_type == "bert", "its model_type is {model_type:?}, and closecall runs only \"bert\"");
        let is_plain = hidden_act == "gelu" && position_embedding_type.as_ref().is_none_or(|kind| kind == "absolute");
        ensure!(is_plain, "closecall runs BERT only with gelu and absolute positions");
        ensure!(config.num_hidden_layers > 0 && config.layer_norm_eps > 0.0, "config.json lacks the model's sizes");
        Ok(config)
    }
}

pub struct Bert {
    words: Matrix,
    /// With the one token type added.
    positions: Matrix,
    norm: Norm,
    layers: Vec<Layer>,
    heads: usize,
}

struct Layer {
    queries_keys_values: Linear,
    attention_output: Linear,
    attention_norm: Norm,
    feed_forward_up: Linear,
    feed_forward_down: Linear,
    norm: Norm,
}

struct Norm {
    scale: Vec<f32>,
    shift: Vec<f32>,
    epsilon: f32,
}

impl Bert {
    pub fn new(config: Config, weights: &Weights, tuning: Option<&Weights>) -> Result<Self> {
        let heads = config.num_attention_heads;
        let words = weights.matrix("embeddings.word_embeddings.weight")?;
        let width = words.columns;
        let norm = |name: &str| {
            let [scale, shift] = ["weight", "bias"].map(|part| weights.matrix(&format!("{name}.LayerNorm.{part}")));
            let norm = Norm { scale: scale?.values, shift: shift?.values, epsilon: config.layer_norm_eps };
            ensure!(norm.scale.len() == width && norm.shift.len() == width, "{name} has the wrong size");
            Ok(norm)
        };
        let layer = |layer| {
            let name = |part: &str| format!("encoder.layer.{layer}.{part}");
            let linear =
                |parts: &[&str]| Linear::new(weights, tuning, &Vec::from_iter(parts.iter().map(|part| name(part))));
            let layer = Layer {
                queries_keys_values: linear(&["attention.self.query", "attention.self.key", "attention.self.value"])?,
                attention_output: linear(&["attention.output.dense"])?,
                attention_norm: norm(&name("attention.output"))?,
                feed_forward_up: linear(&["intermediate.dense"])?,
                feed_forward_down: linear(&["output.dense"])?,
                norm: norm(&name("output"))?,
            };
            let fits = layer.queries_keys_values.outputs() == 3 * width && width.checked_rem(heads) == Some(0);
            ensure!(fits, "{} has the wrong size", name("attention"));
            Ok(layer)
        };

        let mut positions = weights.matrix("embeddings.position_embeddings.weight")?;
        let token_type = weights.matrix("embeddings.token_type_embeddings.weight")?;
        positions.values.chunks_mut(width).for_each(|row| add_scaled(row, &token_type.values, 1.0));
        let layers = map_all(0..config.num_hidden_layers, layer)?;
        Ok(Bert { words, positions, norm: norm("embeddings")?, layers, heads })
    }

    pub fn longest_input(&self) -> usize {
        self.positions.rows()
    }

    /// For each text, the mean of its tokens' last states.
    pub fn mean_states(&self, texts: &[Vec<u32>]) -> Result<Vec<Vec<f32>>> {
        let width = self.words.columns;
        let (mut states, mut change) = (Vec::new(), Vec::new());
        for (position, &token) in texts.iter().flat_map(|tokens| tokens.iter().enumerate()) {
            states.extend_from_slice(self.words.row(token as usize).context("the tokenizer does not fit the model")?);
            change.extend_from_slice(self.positions.row(position).context("the tokenizer does not fit the model")?);
        }
        self.norm.add_and_apply(&mut states, &change);

        let mut wide = Vec::new();
        let mut attended = vec![0.0; states.len()];
        let mut scratch = Scratch::default();
        for layer in &self.layers {
            layer.queries_keys_values.apply(&states, &mut wide, &mut scratch)?;
            for (start, length) in spans(texts) {
                self.attend(
                    &wide[3 * width * start..][..3 * width * length],
                    &mut attended[width * start..][..width * length],
                )?;
            }
            layer.attention_output.apply(&attended, &mut change, &mut scratch)?;
            layer.attention_norm.add_and_apply(&mut states, &change);
            layer.feed_forward_up.apply(&states, &mut wide, &mut scratch)?;
            Gelu {}.map_mut(&mut wide);
            layer.feed_forward_down.apply(&wide, &mut change, &mut scratch)?;
            layer.norm.add_and_apply(&mut states, &change);
        }

        let mean = |(start, length): (usize, usize)| {
            let mut mean = vec![0.0; width];
            states
                .chunks(width)
                .skip(start)
                .take(length)
                .for_each(|state| add_scaled(&mut mean, state, (length as f32).recip()));
            mean
        };
        Ok(spans(texts).map(mean).collect())
    }

    /// One text's attention. Each token has its query, key and value side by side.
    fn attend(&self, tokens: &[f32], attended: &mut [f32]) -> Result<()> {
        let width = self.words.columns;
        let head_width = self.words.columns / self.heads;
        let gemm = GemmExecutor::<f32>::new();
        let length = attended.len() / width;
        let (mut scores, mut mixed) = (vec![0.0; length * length], vec![0.0; length * head_width]);
        for head in (0..width).step_by(head_width) {
            let part = |part: usize| {
                rten_tensor::Matrix::from_slice_with_strides(
                    [length, head_width],
                    &tokens[part * width + head..],
                    [3 * width, 1],
                )
            };
            let scaled = GemmOptions { alpha: (head_width as f32).sqrt().recip(), ..GemmOptions::default() };
            gemm.gemm(
                &mut scores,
                GemmInputA::Unpacked(part(0)?),
                GemmInputB::Unpacked(part(1)?.transposed()),
                scaled,
            )?;
            for row in scores.chunks_mut(length) {
                Softmax::new_mut(row).dispatch();
            }
            let attention = GemmInputA::Unpacked(rten_tensor::Matrix::from_data([length, length], &scores[..]));
            gemm.gemm(&mut mixed, attention, GemmInputB::Unpacked(part(2)?), GemmOptions::default())?;
            attended
                .chunks_mut(width)
                .zip(mixed.chunks(head_width))
                .for_each(|(row, mixed)| row[head..][..head_width].copy_from_slice(mixed));
        }
        Ok(())
    }
}

/// The first token and the length of each text.
fn spans(texts: &[Vec<u32>]) -> impl Iterator<Item = (usize, usize)> {
    texts.iter().scan(0, |start, tokens| Some((std::mem::replace(start, *start + tokens.len()), tokens.len())))
}

impl Norm {
    fn add_and_apply(&self, states: &mut [f32], change: &[f32]) {
        add_scaled(states, change, 1.0);
        for state in states.chunks_mut(self.scale.len()) {
            let mean = Sum::new(state).dispatch() / state.len() as f32;
            let variance = SumSquareSub::new(state, mean).dispatch() / state.len() as f32;
            let element_scale = Some(&self.scale[..]);
            let element_bias = Some(&self.shift[..]);
            let scale = (variance + self.epsilon).sqrt().recip();
            Normalize::new_mut(
                state,
                NormalizeOptions { pre_scale_bias: mean, scale, element_scale, bias: 0.0, element_bias },
            )
            .dispatch();
        }
    }
}
