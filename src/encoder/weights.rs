//! The tensors of a safetensors checkpoint.

use anyhow::{Context, Result, bail};
use half::{bf16, f16};
use safetensors::{Dtype, SafeTensors};

pub struct Weights<'a>(SafeTensors<'a>);

/// Row after row. A vector is one row.
pub struct Matrix {
    pub columns: usize,
    pub values: Vec<f32>,
}

impl Matrix {
    pub fn rows(&self) -> usize {
        self.values.len() / self.columns
    }

    pub fn row(&self, row: usize) -> Option<&[f32]> {
        self.values.chunks(self.columns).nth(row)
    }

    pub fn view(&self) -> rten_tensor::Matrix<'_> {
        rten_tensor::Matrix::from_data([self.rows(), self.columns], &self.values[..])
    }
}

impl<'a> Weights<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Self> {
        Ok(Weights(SafeTensors::deserialize(bytes)?))
    }

    pub fn matrix(&self, name: &str) -> Result<Matrix> {
        // A checkpoint with a task's head keeps the encoder under a prefix, and old ones name norms' weights otherwise.
        let old_name = name.replace("LayerNorm.weight", "LayerNorm.gamma").replace("LayerNorm.bias", "LayerNorm.beta");
        let mut names =
            ["", "bert."].into_iter().flat_map(|prefix| [name, &old_name].map(|name| format!("{prefix}{name}")));
        let tensor =
            names.find_map(|name| self.0.tensor(&name).ok()).with_context(|| format!("it has no tensor {name}"))?;
        let halves = || tensor.data().as_chunks().0.iter().copied();
        let values = match tensor.dtype() {
            Dtype::F32 => tensor.data().as_chunks().0.iter().copied().map(f32::from_le_bytes).collect(),
            Dtype::F16 => halves().map(|bytes| f16::from_le_bytes(bytes).to_f32()).collect(),
            Dtype::BF16 => halves().map(|bytes| bf16::from_le_bytes(bytes).to_f32()).collect(),
            other => bail!("the tensor {name} holds {other}, not floats"),
        };
        Ok(Matrix { columns: tensor.shape().last().map_or(1, |&columns| columns.max(1)), values })
    }
}
