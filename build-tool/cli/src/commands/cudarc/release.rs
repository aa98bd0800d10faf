//! CUDA releases. A release is a number here, as in cudarc's features: 12040 stands for 12.4.

use std::collections::BTreeSet;

use crate::commands::programs::answer;

/// The releases that even the oldest cudarc which we accept supports.
pub(super) const SURELY_KNOWN: [u32; 19] = [
    11040, 11050, 11060, 11070, 11080, 12000, 12010, 12020, 12030, 12040, 12050, 12060, 12080,
    12090, 13000, 13010, 13020, 13030, 13040,
];

/// The nvcc on PATH.
#[derive(Clone, Copy)]
pub(super) struct Nvcc {
    /// `None` if cudarc would not find a release in the output of `nvcc --version`.
    pub(super) release: Option<u32>,
}

impl Nvcc {
    pub(super) fn find() -> Option<Self> {
        Some(Self { release: release_in(&answer("nvcc", &["--version"])?.ok()?) })
    }

    pub(super) fn is_among(self, known: &[u32]) -> bool {
        self.release.is_some_and(|release| known.contains(&release))
    }
}

/// cudarc reads the fourth line, as in `Cuda compilation tools, release 12.6, V12.6.85`.
fn release_in(nvcc: &str) -> Option<u32> {
    let release = nvcc.lines().nth(3)?.split(", ").nth(1)?.split(' ').nth(1)?;
    let (major, minor) = release.split_once('.')?;
    Some(u32::from(major.parse::<u16>().ok()?) * 1000 + u32::from(minor.parse::<u16>().ok()?) * 10)
}

/// The releases that these features name, oldest first.
pub(super) fn releases(features: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<u32> {
    let named =
        features.into_iter().filter_map(|name| name.as_ref().strip_prefix("cuda-")?.parse().ok());
    Vec::from_iter(BTreeSet::from_iter(named))
}

/// The newest of `known` that is no newer than `release`, or else the oldest.
pub(super) fn nearest(known: &[u32], release: Option<u32>) -> Option<u32> {
    known
        .iter()
        .rfind(|&&each| release.is_none_or(|release| each <= release))
        .or(known.first())
        .copied()
}

pub(super) fn dotted(release: u32) -> String {
    format!("{}.{}", release / 1000, release % 1000 / 10)
}
