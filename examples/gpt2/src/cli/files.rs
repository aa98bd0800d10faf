//! A model's files, from a folder or from Hugging Face.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use anyhow::{Context, Result, ensure};
use etcetera::BaseStrategy;
use indicatif::{ProgressBar, ProgressStyle};
use ureq::tls::{RootCerts, TlsConfig};

/// Reads one file of `model`, and names it in any error.
pub(crate) fn parse<T>(
    model: &str,
    file: &str,
    parse: impl FnOnce(Vec<u8>) -> Result<T>,
) -> Result<T> {
    let path = locate(model, file)?;
    let bytes = fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
    parse(bytes).with_context(|| format!("cannot load {}", path.display()))
}

fn locate(model: &str, file: &str) -> Result<PathBuf> {
    if Path::new(model).is_dir() {
        return Ok(Path::new(model).join(file));
    }
    let is_word = |part: &str| {
        part.starts_with(char::is_alphanumeric)
            && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    ensure!(
        model.split('/').count() <= 2 && model.split('/').all(is_word),
        "`{model}` is neither a folder nor a name such as `distilbert/distilgpt2`"
    );

    let folder = etcetera::choose_base_strategy()
        .context("there is no cache folder; pass a folder as --model")?
        .cache_dir()
        .join("zigkernel-gpt2")
        .join(model);
    let path = folder.join(file);
    if !path.is_file() {
        let hub = env::var("HF_ENDPOINT").unwrap_or_else(|_| "https://huggingface.co".to_owned());
        let url = format!("{}/{model}/resolve/main/{file}", hub.trim_end_matches('/'));
        download(&url, &folder, file)
            .with_context(|| format!("`{model}` is not a folder, and {url} cannot be fetched"))?;
    }
    Ok(path)
}

/// Downloads to a temporary file and then renames it, so that a partial download is never used.
fn download(url: &str, folder: &Path, file: &str) -> Result<()> {
    // Use the system's certificates, so that downloads work behind a corporate proxy.
    let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build();
    let body = ureq::get(url).config().tls_config(tls).build().call()?.into_body();
    let style = ProgressStyle::with_template("{msg} {wide_bar} {bytes}/{total_bytes}, {eta} left")?;
    let bar = ProgressBar::new(body.content_length().unwrap_or(0))
        .with_style(style)
        .with_message(file.to_owned());

    fs::create_dir_all(folder)?;
    let mut partial = tempfile::NamedTempFile::new_in(folder)?;
    io::copy(&mut bar.wrap_read(body.into_reader()), &mut partial)?;
    partial.persist(folder.join(file))?;
    bar.finish_and_clear();
    Ok(())
}
