//! GPU architectures, and which devices run code built for which.

use std::fmt;
use std::str::FromStr;

/// An architecture such as `sm_80`, `sm_90a` or `sm_100f`.
///
/// If a device can run two architectures, the one that compares greater is the better fit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Arch {
    number: u32,
    reach: Reach,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Reach {
    AllLater,
    Family,
    Exact,
}

impl Arch {
    /// The architecture of a device with this compute capability.
    pub const fn new(major: u32, minor: u32) -> Self {
        Self { number: major * 10 + minor, reach: Reach::AllLater }
    }

    /// The compute capability, as major and minor.
    pub const fn capability(self) -> (u32, u32) {
        (self.number / 10, self.number % 10)
    }

    /// Whether it has the suffix `a` or `f`.
    pub fn is_specific(self) -> bool {
        self.reach != Reach::AllLater
    }

    /// Whether a driver compiles PTX of this architecture for `device`.
    pub fn runs_on(self, device: Self) -> bool {
        let not_newer = self.number <= device.number;
        match self.reach {
            Reach::AllLater => not_newer,
            Reach::Family => not_newer && self.capability().0 == device.capability().0,
            Reach::Exact => self.number == device.number,
        }
    }
}

/// Text that does not name an [`Arch`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{0}` is not a GPU architecture such as `sm_80`")]
pub struct InvalidArch(String);

impl FromStr for Arch {
    type Err = InvalidArch;

    fn from_str(text: &str) -> Result<Self, InvalidArch> {
        let invalid = || InvalidArch(text.to_owned());
        let rest = text.strip_prefix("sm_").ok_or_else(invalid)?;
        let (digits, reach) = match (rest.strip_suffix('a'), rest.strip_suffix('f')) {
            (Some(digits), _) => (digits, Reach::Exact),
            (_, Some(digits)) => (digits, Reach::Family),
            _ => (rest, Reach::AllLater),
        };
        if !(2..=3).contains(&digits.len()) || !digits.bytes().all(|b| b.is_ascii_digit()) {
            return Err(invalid());
        }
        Ok(Self { number: digits.parse().map_err(|_| invalid())?, reach })
    }
}

impl fmt::Display for Arch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let suffix = match self.reach {
            Reach::AllLater => "",
            Reach::Family => "f",
            Reach::Exact => "a",
        };
        write!(f, "sm_{}{suffix}", self.number)
    }
}
