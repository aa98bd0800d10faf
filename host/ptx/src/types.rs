//! PTX's fundamental types and state spaces.

macro_rules! types {
    ($($variant:ident $name:literal $bits:literal,)*) => {
        /// A fundamental type, as in `.u32`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Type {
            $(#[doc = concat!("`.", $name, "`")] $variant,)*
        }

        impl Type {
            /// The type that `name`, without its dot, stands for.
            pub fn from_name(name: &str) -> Option<Self> {
                match name {
                    $($name => Some(Self::$variant),)*
                    _ => None,
                }
            }

            /// The width in bits.
            pub const fn bits(self) -> u32 {
                match self {
                    $(Self::$variant => $bits,)*
                }
            }
        }
    };
}

types! {
    Pred "pred" 1,
    B8 "b8" 8, B16 "b16" 16, B32 "b32" 32, B64 "b64" 64, B128 "b128" 128,
    U8 "u8" 8, U16 "u16" 16, U32 "u32" 32, U64 "u64" 64,
    S8 "s8" 8, S16 "s16" 16, S32 "s32" 32, S64 "s64" 64,
    F16 "f16" 16, F16x2 "f16x2" 32, Bf16 "bf16" 16, Bf16x2 "bf16x2" 32,
    F32 "f32" 32, F32x2 "f32x2" 64, F64 "f64" 64,
    U16x2 "u16x2" 32, S16x2 "s16x2" 32,
}

impl Type {
    /// The size in bytes.
    pub const fn size(self) -> u32 {
        self.bits().div_ceil(8)
    }

    /// For a packed pair, the type of each half; otherwise this type itself.
    pub const fn element(self) -> Self {
        match self {
            Self::F16x2 => Self::F16,
            Self::Bf16x2 => Self::Bf16,
            Self::F32x2 => Self::F32,
            Self::U16x2 => Self::U16,
            Self::S16x2 => Self::S16,
            _ => self,
        }
    }

    /// Whether this is a signed integer.
    pub const fn is_signed(self) -> bool {
        matches!(self, Self::S8 | Self::S16 | Self::S32 | Self::S64)
    }

    /// Whether this is a float, or a pair of them.
    pub const fn is_float(self) -> bool {
        matches!(self.element(), Self::F16 | Self::Bf16 | Self::F32 | Self::F64)
    }
}

/// Where a variable lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Space {
    /// A thread's registers.
    Reg,
    /// The arguments of a kernel or of a call.
    Param,
    /// A thread's stack.
    Local,
    /// Memory that a block shares.
    Shared,
    /// Device memory.
    Global,
    /// Device memory that kernels only read.
    Const,
}

impl Space {
    /// The space that `name`, without its dot, stands for.
    pub fn from_name(name: &str) -> Option<Self> {
        Some(match name {
            "reg" => Self::Reg,
            "param" | "param::entry" | "param::func" => Self::Param,
            "local" => Self::Local,
            "shared" | "shared::cta" => Self::Shared,
            "global" => Self::Global,
            "const" => Self::Const,
            _ => return None,
        })
    }
}
