//! GPT-2 in plain Rust and `f64`, with no cache and no tiles.

use std::collections::HashMap;
use std::f64::consts::PI;

use gpt2::Config;

type Rows = Vec<Vec<f64>>;

pub(crate) struct Reference<'a> {
    pub(crate) config: Config,
    pub(crate) weights: &'a HashMap<String, Vec<f32>>,
}

impl Reference<'_> {
    /// Returns, for each token, the logits of the token after it.
    pub(crate) fn scores(&self, tokens: &[u32]) -> Rows {
        let (words, positions) = (
            self.rows("wte.weight", self.config.n_embd),
            self.rows("wpe.weight", self.config.n_embd),
        );
        let mut x = add(
            &Vec::from_iter(tokens.iter().map(|&token| words[token as usize].clone())),
            &positions,
        );
        for index in 0..self.config.n_layer {
            let name = |part| format!("h.{index}.{part}");
            let mixed =
                self.attention(&self.linear(&name("attn.c_attn"), &self.norm(&name("ln_1"), &x)));
            x = add(&x, &self.linear(&name("attn.c_proj"), &mixed));
            let mut hidden = self.linear(&name("mlp.c_fc"), &self.norm(&name("ln_2"), &x));
            for value in hidden.iter_mut().flatten() {
                *value *=
                    0.5 + 0.5 * ((2.0 / PI).sqrt() * (*value + 0.044715 * value.powi(3))).tanh();
            }
            x = add(&x, &self.linear(&name("mlp.c_proj"), &hidden));
        }
        self.norm("ln_f", &x)
            .iter()
            .map(|row| words.iter().map(|word| dot(row, word)).collect())
            .collect()
    }

    fn vector(&self, name: &str) -> Vec<f64> {
        self.weights[name].iter().copied().map(f64::from).collect()
    }

    fn rows(&self, name: &str, width: usize) -> Rows {
        self.vector(name).chunks(width).map(<[f64]>::to_vec).collect()
    }

    fn linear(&self, name: &str, x: &Rows) -> Rows {
        let bias = self.vector(&format!("{name}.bias"));
        let (weights, mut out) =
            (self.rows(&format!("{name}.weight"), bias.len()), vec![bias; x.len()]);
        for (sums, row) in out.iter_mut().zip(x) {
            for (value, weights) in row.iter().zip(&weights) {
                for (sum, weight) in sums.iter_mut().zip(weights) {
                    *sum += value * weight;
                }
            }
        }
        out
    }

    fn norm(&self, name: &str, x: &Rows) -> Rows {
        let (scale, bias) =
            (self.vector(&format!("{name}.weight")), self.vector(&format!("{name}.bias")));
        let normalise = |row: &Vec<f64>| {
            let mean = row.iter().sum::<f64>() / row.len() as f64;
            let variance = dot(row, row) / row.len() as f64 - mean * mean;
            let deviation = (variance + f64::from(self.config.layer_norm_epsilon)).sqrt();
            (0..row.len()).map(|i| (row[i] - mean) / deviation * scale[i] + bias[i]).collect()
        };
        x.iter().map(normalise).collect()
    }

    /// Each row has a query, a key and a value.
    fn attention(&self, rows: &Rows) -> Rows {
        let (width, size) = (self.config.n_embd, self.config.n_embd / self.config.n_head);
        let mut out = vec![Vec::new(); rows.len()];
        for (token, mixed) in out.iter_mut().enumerate() {
            for head in (0..width).step_by(size) {
                let (query, seen) = (&rows[token][head..head + size], &rows[..=token]);
                let weights =
                    Vec::from_iter(seen.iter().map(|row| {
                        (dot(query, &row[width + head..]) / (size as f64).sqrt()).exp()
                    }));
                for column in 2 * width + head..2 * width + head + size {
                    let values = Vec::from_iter(seen.iter().map(|row| row[column]));
                    mixed.push(dot(&weights, &values) / weights.iter().sum::<f64>());
                }
            }
        }
        out
    }
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn add(a: &Rows, b: &Rows) -> Rows {
    a.iter().zip(b).map(|(a, b)| a.iter().zip(b).map(|(a, b)| a + b).collect()).collect()
}
