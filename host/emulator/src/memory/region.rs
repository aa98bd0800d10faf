//! A stretch of addresses, with the host memory behind it.

use std::fmt;
use std::ops::Range;

use super::{Access, Bytes, Effect, Kind};
use crate::fault::Cause;

/// Its host memory is aligned as its start is.
#[derive(Clone, Copy)]
pub(crate) struct Region<'a> {
    pub(super) start: u64,
    pub(super) len: u64,
    pub(super) host: *mut u8,
    bytes: &'a Bytes,
    name: Name<'a>,
}

#[derive(Clone, Copy)]
pub(super) enum Name<'a> {
    Global(&'a Kind),
    Shared(&'a str),
    Frame(&'a str),
    Params,
}

/// Which threads can both reach and change a region.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sharing {
    Grid,
    Block,
    None,
}

/// An offset in a region, for a message.
#[derive(Clone, Debug)]
pub(crate) struct Place {
    offset: i64,
    region: String,
    size: u64,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "offset {} of {}, which has {} bytes", self.offset, self.region, self.size)
    }
}

impl Place {
    pub(super) fn in_freed(offset: u64, size: u64) -> Self {
        Self { offset: offset as i64, region: "a buffer".to_owned(), size }
    }
}

impl<'a> Region<'a> {
    pub(super) fn whole(start: u64, bytes: &'a Bytes, name: Name<'a>) -> Self {
        Self { start, len: bytes.len() as u64, host: bytes.as_ptr(), bytes, name }
    }

    pub(super) fn part(
        start: u64,
        bytes: &'a Bytes,
        range: Range<usize>,
        name: Name<'a>,
    ) -> Option<Self> {
        let host = bytes.as_ptr().wrapping_add(range.start);
        (range.end <= bytes.len()).then_some(Self {
            start,
            len: range.len() as u64,
            host,
            bytes,
            name,
        })
    }

    pub(crate) fn sharing(&self) -> Sharing {
        match self.name {
            Name::Global(_) => Sharing::Grid,
            Name::Shared(_) => Sharing::Block,
            Name::Frame(_) | Name::Params => Sharing::None,
        }
    }

    /// Whether every lane has this same memory at these addresses.
    pub(super) fn is_common(&self) -> bool {
        !matches!(self.name, Name::Frame(_))
    }

    #[inline(always)]
    pub(super) fn permits(&self, access: Access) -> bool {
        access.effect == Effect::Read
            || !matches!(
                self.name,
                Name::Params | Name::Global(Kind::Variable { is_const: true, .. })
            )
    }

    /// Where `access` at `address` is in the host.
    #[inline(always)]
    pub(super) fn check(&self, address: u64, access: Access) -> Result<*mut u8, Cause> {
        let (offset, size) = (address.wrapping_sub(self.start), u64::from(access.size));
        let fits = offset < self.len && size <= self.len - offset;
        match (self.permits(access), fits, offset & (size - 1) == 0) {
            (true, true, true) => Ok(self.host.wrapping_add(offset as usize)),
            (false, ..) => Err(Cause::ReadOnly { access, region: self.describe() }),
            (_, false, _) => Err(Cause::OutOfBounds { access, place: self.place_at(offset) }),
            _ => Err(Cause::Misaligned { access, place: self.place_at(offset) }),
        }
    }

    pub(crate) fn place(&self, host: *mut u8) -> Place {
        self.place_at((host.addr() - self.host.addr()) as u64)
    }

    #[cold]
    fn place_at(&self, offset: u64) -> Place {
        Place { offset: offset as i64, region: self.describe(), size: self.len }
    }

    #[cold]
    fn describe(&self) -> String {
        match self.name {
            Name::Global(Kind::Variable { name, .. }) => format!("the variable `{name}`"),
            Name::Global(_) => "a buffer".to_owned(),
            Name::Shared("") => "dynamic shared memory".to_owned(),
            Name::Shared(name) => format!("the shared variable `{name}`"),
            Name::Frame(function) => format!("the stack frame of `{function}`"),
            Name::Params => "the kernel's parameters".to_owned(),
        }
    }

    /// One byte is enough: the others may be a struct's padding.
    pub(crate) fn is_written(&self, host: *mut u8, len: usize) -> bool {
        self.bytes.is_any_written(self.bytes.range_at(host, len))
    }

    pub(crate) fn mark_written(&self, host: *mut u8, len: usize, is_written: bool) {
        self.bytes.mark_written(self.bytes.range_at(host, len), is_written);
    }
}
