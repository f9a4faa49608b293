//! A linear layer in 8-bit arithmetic, where nearly all of the encoder's time goes.

use anyhow::{Result, ensure};
use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix};
use rten_simd::{Isa, SimdOp};
use rten_vecmath::MinMax;

use super::weights::{Matrix, Weights};

/// Seven bits: without VNNI, x86 adds pairs of products in 16 bits, which full bytes would overflow.
const LARGEST_WEIGHT: f32 = 63.0;

pub struct Linear {
    packed: PackedBMatrix<i8>,
    pub inputs: usize,
    /// For each output: what one step of its weights is worth, their sum, and its bias.
    steps: Vec<f32>,
    sums: Vec<f32>,
    bias: Vec<f32>,
}

/// Buffers that outlive one product.
#[derive(Default)]
pub struct Scratch {
    gemm: GemmExecutor<u8, i8, i32>,
    bytes: Vec<u8>,
    /// For each row: its least value, and what one step of its bytes is worth.
    ranges: Vec<(f32, f32)>,
    products: Vec<i32>,
}

impl Linear {
    /// The layers `names` side by side, as one, each with its difference from `tuning` added.
    pub fn new(weights: &Weights, tuning: Option<&Weights>, names: &[String]) -> Result<Self> {
        let mut all = Matrix { columns: 1, values: Vec::new() };
        let mut bias = Vec::new();
        for name in names {
            let mut matrix = weights.matrix(&format!("{name}.weight"))?;
            if let Some([Ok(up), Ok(down)]) =
                tuning.map(|tuning| ["up", "down"].map(|part| tuning.matrix(&format!("{name}.{part}"))))
            {
                let add = GemmOptions { beta: 1.0, ..GemmOptions::default() };
                GemmExecutor::<f32>::new().gemm(
                    &mut matrix.values,
                    GemmInputA::Unpacked(up.view()),
                    GemmInputB::Unpacked(down.view()),
                    add,
                )?;
            }
            all.columns = matrix.columns;
            all.values.append(&mut matrix.values);
            bias.extend(weights.matrix(&format!("{name}.bias"))?.values);
        }
        ensure!(all.values.len() == bias.len() * all.columns, "the tensors of {} do not fit together", names[0]);

        let mut bytes = Vec::with_capacity(all.values.len());
        let mut steps = Vec::new();
        let mut sums = Vec::new();
        for row in all.values.chunks(all.columns) {
            let (least, most) = MinMax::new(row).dispatch();
            let step = most.max(-least).max(f32::MIN_POSITIVE) / LARGEST_WEIGHT;
            bytes.extend(row.iter().map(|weight| nearest_byte(weight / step) as i8));
            steps.push(step);
            sums.push(step * bytes[bytes.len() - row.len()..].iter().map(|&byte| i32::from(byte)).sum::<i32>() as f32);
        }
        let packed = Scratch::default()
            .gemm
            .prepack_b(rten_tensor::Matrix::from_data([bias.len(), all.columns], &bytes[..]).transposed());
        Ok(Linear { packed, inputs: all.columns, steps, sums, bias })
    }

    pub fn outputs(&self) -> usize {
        self.bias.len()
    }

    pub fn apply(&self, input: &[f32], output: &mut Vec<f32>, scratch: &mut Scratch) -> Result<()> {
        let (rows, Scratch { gemm, bytes, ranges, products }) = (input.len() / self.inputs, scratch);
        bytes.resize(input.len(), 0);
        ranges.clear();
        for (row, bytes) in input.chunks(self.inputs).zip(bytes.chunks_mut(self.inputs)) {
            let (least, most) = MinMax::new(row).dispatch();
            let per_step = 255.0 / (most - least).max(1e-20);
            ranges.push((least, per_step.recip()));
            vectorised(
                #[inline(always)]
                || bytes.iter_mut().zip(row).for_each(|(byte, value)| *byte = nearest_byte((value - least) * per_step)),
            );
        }

        products.resize(rows * self.outputs(), 0);
        let input = GemmInputA::Unpacked(rten_tensor::Matrix::from_data([rows, self.inputs], &bytes[..]));
        gemm.gemm(products, input, GemmInputB::Packed(&self.packed), GemmOptions::default())?;

        output.resize(products.len(), 0.0);
        for ((output, products), &(least, step)) in
            output.chunks_mut(self.outputs()).zip(products.chunks(self.outputs())).zip(&*ranges)
        {
            vectorised(
                #[inline(always)]
                || {
                    let columns = self.steps.iter().zip(&self.sums).zip(&self.bias);
                    for ((output, &product), ((weight_step, sum), bias)) in output.iter_mut().zip(products).zip(columns)
                    {
                        *output = product as f32 * step * weight_step + least * sum + bias;
                    }
                },
            );
        }
        Ok(())
    }
}

/// Adding 1.5 × 2²³ leaves the rounded number in the low bits. Unlike `as`, this vectorises.
#[inline(always)]
fn nearest_byte(value: f32) -> u8 {
    (value + 12_582_912.0).to_bits() as u8
}

/// Runs `work` compiled for the widest vector instructions that this CPU has.
#[inline(always)]
fn vectorised(work: impl FnOnce()) {
    struct Op<Work>(Work);
    impl<Work: FnOnce()> SimdOp for Op<Work> {
        type Output = ();

        #[inline(always)]
        fn eval<I: Isa>(self, _: I) {
            self.0();
        }
    }
    Op(work).dispatch();
}
