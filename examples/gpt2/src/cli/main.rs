//! Continues a text with GPT-2.

#![forbid(unsafe_code)]

mod config;
mod files;
mod weights;

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, ensure};
use clap::{Parser, ValueEnum};
use gpt2::{Float, Model};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use tokenizers::{DecodeOptions, EncodeOptions};
use zigkernel::half::{bf16, f16};

/// Continues a text with GPT-2, on a GPU or on the emulator.
#[derive(Parser)]
struct Options {
    /// The start of the text
    #[arg(default_value = "The best way to learn a new language is")]
    prompt: String,
    /// A folder with config.json, tokenizer.json and model.safetensors, or a model's name on
    /// Hugging Face
    #[arg(long, default_value = "distilbert/distilgpt2")]
    model: String,
    /// The type of the weights and the activations
    #[arg(long, value_enum, default_value = "f32")]
    float: FloatType,
    /// The most tokens to add
    #[arg(long, default_value_t = 20)]
    tokens: usize,
    /// The sampling temperature; 0 always takes the likeliest token
    #[arg(long, default_value_t = 0.0)]
    temperature: f32,
    /// The random seed for sampling
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Write the scores of each step to this file, as a JSON list of lists
    #[arg(long, value_name = "FILE")]
    logits: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum FloatType {
    F32,
    F16,
    Bf16,
}

fn main() -> Result<()> {
    let options = Options::parse();
    ensure!(
        (0.0..f32::INFINITY).contains(&options.temperature),
        "--temperature must be a number from 0 up"
    );
    match options.float {
        FloatType::F32 => generate::<f32>(&options),
        FloatType::F16 => generate::<f16>(&options),
        FloatType::Bf16 => generate::<bf16>(&options),
    }
}

fn generate<T: Float>(options: &Options) -> Result<()> {
    let stream = zigkernel::context(0)?.default_stream();
    let config = files::parse(&options.model, "config.json", |bytes| config::parse(&bytes))?;
    let tokenizer = files::parse(&options.model, "tokenizer.json", |bytes| {
        tokenizers::from_bytes(&bytes).map_err(|error| anyhow!(error))
    })?;

    let encoded = tokenizer
        .encode(options.prompt.as_str(), &EncodeOptions::default())
        .wait()
        .map_err(|error| anyhow!(error))?;
    let mut tokens = Vec::from_iter(encoded.iter().flat_map(|encoding| encoding.ids()).copied());
    if tokens.is_empty() {
        // Start an empty prompt with the end-of-text token, which preceded each text in training.
        tokens.push(config.eos_token_id);
    }
    let (len, most) = (tokens.len(), config.n_positions);
    ensure!(
        len.saturating_add(options.tokens) <= most,
        "the prompt's {len} tokens and {} more are over the model's limit of {most}; shorten the prompt or lower --tokens",
        options.tokens
    );

    let style = ProgressStyle::with_template("Writing {wide_bar} {pos}/{len} tokens, {eta} left")?;
    let mut model = files::parse(&options.model, "model.safetensors", |bytes| {
        Ok(Model::<T>::load(&stream, config, &mut weights::File::new(&bytes, &config)?)?)
    })?;
    let bar = ProgressBar::new(options.tokens as u64)
        .with_style(style)
        .with_finish(ProgressFinish::AndClear);
    bar.tick();

    let (mut generator, mut all_scores, mut read) =
        (fastrand::Rng::with_seed(options.seed), Vec::new(), 0);
    for _ in 0..options.tokens {
        let scores = model.read(&tokens[read..])?;
        ensure!(
            scores.iter().all(|score| score.is_finite()),
            "the model gives scores that are not finite; its weights are damaged, or too large for this --float"
        );
        let token = gpt2::sample(&scores, options.temperature, &mut generator);
        if options.logits.is_some() {
            all_scores.push(scores);
        }
        if token == config.eos_token_id {
            break;
        }
        read = tokens.len();
        tokens.push(token);
        bar.inc(1);
    }
    drop(bar);

    let added = tokenizer
        .decode(&tokens[len..], &DecodeOptions::default())
        .map_err(|error| anyhow!(error))?;
    writeln!(std::io::stdout(), "{}{added}", options.prompt)?;
    if let Some(path) = &options.logits {
        std::fs::write(path, serde_json::to_vec(&all_scores)?)
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(())
}
