//! What the `race` check remembers across launches and copies.

use std::sync::{LazyLock, Mutex};

use crate::check::{History, Past};

/// The work that the host has seen complete. All host threads count as one.
pub(super) static SEEN_BY_HOST: LazyLock<Mutex<Past>> = LazyLock::new(Mutex::default);

pub(super) static HISTORY: LazyLock<History> = LazyLock::new(History::default);
