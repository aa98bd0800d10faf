//! A model's `config.json`.

use anyhow::{Result, ensure};
use gpt2::Config;
use serde_json::{Value, json};

/// Parses the file, and refuses options that these kernels do not implement.
pub(crate) fn parse(bytes: &[u8]) -> Result<Config> {
    let all: Value = serde_json::from_slice(bytes)?;
    let supported = [
        ("model_type", json!("gpt2")),
        ("activation_function", json!("gelu_new")),
        ("scale_attn_weights", json!(true)),
        ("scale_attn_by_inverse_layer_idx", json!(false)),
        ("tie_word_embeddings", json!(true)),
    ];
    for (key, value) in supported {
        ensure!(
            all[key].is_null() || all[key] == value,
            "`{key}` is {}, but only {value} is supported",
            all[key]
        );
    }
    let config: Config = serde_json::from_value(all)?;
    config.check()?;
    Ok(config)
}
