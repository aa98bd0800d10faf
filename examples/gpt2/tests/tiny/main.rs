//! A tiny model with seeded weights, against plain Rust.

#![forbid(unsafe_code)]

mod reference;

use std::collections::HashMap;

use gpt2::{Config, Error, Float, Model, Weights};
use reference::Reference;
use zigkernel::half::{bf16, f16};

const CONFIG: Config = Config {
    vocab_size: 101,
    n_positions: 80,
    n_embd: 128,
    n_head: 2,
    n_layer: 2,
    layer_norm_epsilon: 1e-5,
    eos_token_id: 0,
};

/// Makes up each tensor when it is first read, and keeps it for the reference.
struct Seeded(fastrand::Rng, HashMap<String, Vec<f32>>);

impl Weights for Seeded {
    fn read(&mut self, name: &str, shape: &[usize]) -> Result<Vec<f32>, Error> {
        // Scaled so that each layer's output, and each score, has a magnitude of about 1.
        let is_scale = name.contains("ln_") && name.ends_with("weight");
        let value = |_| f32::from(is_scale) + 0.3 * (self.0.f32() - 0.5);
        let values = Vec::from_iter((0..shape.iter().product()).map(value));
        Ok(self.1.entry(name.to_owned()).or_insert(values).clone())
    }
}

fn load<T: Float>(weights: &mut Seeded) -> Result<Model<T>, Error> {
    Model::load(&zigkernel::context(0)?.default_stream(), CONFIG, weights)
}

/// Returns the largest error in any score. The text is read in chunks that are not multiples of a
/// tile, with single tokens between them.
fn largest_error<T: Float>(
    mut model: Model<T>,
    tokens: &[u32],
    expected: &[Vec<f64>],
) -> Result<f64, Error> {
    let mut largest = 0.0;
    for part in [0..67, 67..68, 68..69, 69..79, 79..80] {
        let scores = model.read(&tokens[part.clone()])?;
        assert_eq!(scores.len(), CONFIG.vocab_size);
        for (score, exact) in scores.into_iter().zip(&expected[part.end - 1]) {
            assert!(score.is_finite());
            largest = f64::max(largest, (f64::from(score) - exact).abs());
        }
    }
    Ok(largest)
}

#[test]
fn the_scores_are_right_in_each_type() -> Result<(), Error> {
    let mut weights = Seeded(fastrand::Rng::with_seed(1), HashMap::new());
    let tokens =
        Vec::from_iter((0..CONFIG.n_positions).map(|_| weights.0.u32(..CONFIG.vocab_size as u32)));
    let models =
        (load::<f32>(&mut weights)?, load::<f16>(&mut weights)?, load::<bf16>(&mut weights)?);
    let expected = Reference { config: CONFIG, weights: &weights.1 }.scores(&tokens);

    let errors = [
        largest_error(models.0, &tokens, &expected)?,
        largest_error(models.1, &tokens, &expected)?,
        largest_error(models.2, &tokens, &expected)?,
    ];
    // Allow several rounding errors of each 16-bit type. `f32` needs a wider margin, since tensor
    // cores round sums towards zero.
    let limits = [1e-4, 16.0 * f16::EPSILON.to_f64(), 16.0 * bf16::EPSILON.to_f64()];
    assert!(errors.iter().zip(limits).all(|(&error, limit)| error < limit), "{errors:?}");
    Ok(())
}

#[test]
fn tokens_that_the_model_cannot_read_are_refused() -> Result<(), Error> {
    let mut model = load::<f16>(&mut Seeded(fastrand::Rng::with_seed(2), HashMap::new()))?;
    for (tokens, message) in
        [(&[][..], "at least one"), (&[3, 101], "no token 101"), (&[0; 81], "has 81 tokens")]
    {
        let error = model.read(tokens).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
    Ok(())
}
