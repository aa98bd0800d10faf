//! Turns the words that shim.c passes into the typed arguments of a Rust function.
//!
//! The pointer types here are safe to use because only `dispatch` can create them, and its caller
//! promises that they meet the driver API's requirements.

use std::ffi::CStr;

use super::status::{Result, Status};

pub(crate) type Words = [usize; 12];

pub(super) type Entry = Box<dyn Fn(&Words) -> Result + Send + Sync>;

/// `function` may take fewer arguments than its caller passes.
pub(super) fn entry<Arguments>(function: impl Function<Arguments>) -> Entry {
    Box::new(move |words| function.call(words))
}

pub(super) trait Function<Arguments>: Send + Sync + 'static {
    fn call(&self, words: &Words) -> Result;
}

macro_rules! functions {
    ($(($($T:ident $index:tt)*))*) => {$(
        impl<Fun: Fn($($T),*) -> Result + Send + Sync + 'static, $($T: Argument),*> Function<($($T,)*)> for Fun {
            fn call(&self, _words: &Words) -> Result {
                self($($T::from_word(Word(_words[$index]))),*)
            }
        }
    )*};
}

functions! {
    () (A 0) (A 0 B 1) (A 0 B 1 C 2) (A 0 B 1 C 2 D 3) (A 0 B 1 C 2 D 3 E 4)
    (A 0 B 1 C 2 D 3 E 4 F 5)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10 L 11)
}

/// Proof that a value came from the driver API's caller.
pub(super) struct Word(usize);

pub(super) trait Argument {
    fn from_word(word: Word) -> Self;
}

macro_rules! integers {
    ($($ty:ty),*) => {$(
        impl Argument for $ty {
            fn from_word(word: Word) -> Self {
                word.0 as Self
            }
        }
    )*};
}

integers!(u8, i32, u32, u64, usize);

/// The caller's pointer to one or more `T`s. Each driver function's contract says how many.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(super) struct Pointer<T>(*mut T);

impl<T> Argument for Pointer<T> {
    fn from_word(word: Word) -> Self {
        Self(std::ptr::with_exposed_provenance_mut(word.0))
    }
}

impl<T> Pointer<T> {
    pub(super) fn get(&self) -> Result<*mut T> {
        if self.0.is_null() { Err(Status::InvalidValue) } else { Ok(self.0) }
    }

    pub(super) fn read(&self) -> Result<T>
    where
        T: Copy,
    {
        // SAFETY: see the module's comment.
        self.get().map(|pointer| unsafe { pointer.read() })
    }

    pub(super) fn read_at(&self, index: usize) -> Result<T>
    where
        T: Copy,
    {
        Self(self.get()?.wrapping_add(index)).read()
    }

    pub(super) fn set(&self, value: T) -> Result {
        // SAFETY: see the module's comment.
        self.get().map(|pointer| unsafe { pointer.write(value) })
    }

    /// Writes an optional result, which the caller may decline by passing null.
    pub(super) fn offer(&self, value: T) {
        _ = self.set(value);
    }
}

/// The caller's C string.
pub(super) struct Text(Pointer<std::ffi::c_char>);

impl Argument for Text {
    fn from_word(word: Word) -> Self {
        Self(Pointer::from_word(word))
    }
}

impl Text {
    pub(super) fn get(&self) -> Result<std::borrow::Cow<'_, str>> {
        // SAFETY: see the module's comment.
        self.0.get().map(|pointer| unsafe { CStr::from_ptr(pointer) }.to_string_lossy())
    }
}

/// Writes as much of `text` as fits, and a NUL terminator. Returns the length without the
/// terminator.
///
/// # Safety
///
/// `buffer` must have room for `capacity` bytes.
pub(super) unsafe fn write_text(text: &str, buffer: *mut u8, capacity: usize) -> usize {
    let Some(room) = capacity.checked_sub(1) else { return 0 };
    let len = text.floor_char_boundary(room);
    // SAFETY: `len + 1` is within the capacity.
    unsafe {
        buffer.copy_from_nonoverlapping(text.as_ptr(), len);
        buffer.add(len).write(0);
    }
    len
}
