//! The exact files that we install. pip and uv refuse a download with any other hash.

/// Python wheels that are installed together.
pub(super) struct Bundle {
    pub(super) title: &'static str,
    /// Its name in the cache.
    pub(super) folder: &'static str,
    /// The program in it, without `.exe`.
    pub(super) program: &'static str,
    pub(super) wheels: &'static [Wheel],
}

pub(super) struct Wheel {
    pub(super) requirement: &'static str,
    /// One for each platform.
    pub(super) sha256: &'static [&'static str],
}

/// The Zig flags and IR that the build relies on are not stable, so only one minor version is
/// accepted.
pub(super) const ZIG_SERIES: &str = "0.17";
pub(super) const ZIG_VERSION: &str = "0.17.1";

pub(super) const ZIG: Bundle = Bundle {
    title: "Zig 0.17.1",
    folder: "zig-0.17.1",
    program: "ziglang/zig",
    wheels: &[Wheel {
        requirement: "ziglang==0.17.1",
        sha256: &[
            "09953b6af7f64168b915180a42774f520f92d86ef6331b28e33915c7e1f0bb23", // macOS, Arm
            "4e0b4b9c02b8d0d220e9948010f860b62ff11d96abb39762eca5fa2ef3f7bc97", // macOS, x86-64
            "ea6cc5d87b033cf0aedfbc8f9549a908cae6c50ac31f1698188fa48a74524b54", // Linux, x86-64
            "b7c5f02fccd40f89b999ee16a1f5ddced56e6182370f8affe494bcf8a28cf07e", // Linux, Arm
            "d3bf27478d4593f2df7daf5c59b616a543b8f9e2cc9235bef84d8e54862a4334", // Linux, POWER
            "69c3dfc3aff6a297ec4017aa904782c0e450eb988982d7f675d83edce27526fb", // Windows, x86-64
            "27a8da5f8eaa0e76ebbc7c2594130ed4646c1101ada2ce0aa86fe580c74154b9", // Windows, Arm
        ],
    }],
};

/// nvcc does not pin the wheels that it depends on, and their newest versions do not work with it.
pub(super) const NVIDIA: Bundle = Bundle {
    title: "NVIDIA's ptxas and nvcc 13.0",
    folder: "nvidia-13.0.88",
    program: "nvidia/cu13/bin/ptxas",
    wheels: &[
        Wheel {
            requirement: "nvidia-cuda-nvcc==13.0.88",
            sha256: &[
                "c7ff28f86a24effdc6c034fa15230c549a273e4771b10a7fec14996f8cf3307f", // Linux, Arm
                "56fe502eb77625a12f25172caa3cdddb4e4c8ba2c8c17dba44b164761b380f03", // Linux, x86-64
                "7c3a32c8ca9866addfd784da363ddee2f6874d560027a296f583e86a61f2d543", // Windows, x86-64
            ],
        },
        Wheel {
            requirement: "nvidia-nvvm==13.0.88",
            sha256: &[
                "c5f41ffeb6466944a026dfa5317d7d85355c119bbec279205d22f1869d1054e0", // Linux, x86-64
                "c4376a291d72d22a315d9d2f69bdae8f8cd83a627f75bad395cee49a0fe65dc1", // Linux, Arm
                "2ef0db7849e476d3b2fc3c09b27bdd79bd7ea8ce58cd9c86553d64ea40844ba0", // Windows, x86-64
            ],
        },
        Wheel {
            requirement: "nvidia-cuda-crt==13.0.88",
            sha256: &[
                "ee2ea2a97073e02ee62bb27841f437332be2c248e3eac013df07997ada39c003", // Linux, Arm
                "2c8043c7c9e02492716426e9919fc78d2c5b3b2a7a768a88e952676b08aa55a4", // Linux, x86-64
                "31e02c52916804ca15e31f272a96181d8fadaf40c4c82a77a6f78071a22eccf3", // Windows, x86-64
            ],
        },
        Wheel {
            requirement: "nvidia-cuda-runtime==13.0.96",
            sha256: &[
                "ef9bcbe90493a2b9d810e43d249adb3d02e98dd30200d86607d8d02687c43f55", // Linux, Arm
                "7f82250d7782aa23b6cfe765ecc7db554bd3c2870c43f3d1821f1d18aebf0548", // Linux, x86-64
                "f79298c8a098cec150a597c8eba58ecdab96e3bdc4b9bc4f9983635031740492", // Windows, x86-64
            ],
        },
        Wheel {
            requirement: "nvidia-cuda-cccl==13.0.85",
            sha256: &[
                "6f0203e29fed809ee2b7fe9b1344df66ecab990c37d6a2e0e189b26d6c97ed7c", // Linux, Arm
                "e0da7ad981f3a8aff08241b5bfc1af868742a63e2762f53a5171c492ef242649", // Linux, x86-64
                "e160c6f031687b913fbe6e82e43f1788c3dd2a2a6378d3a8b15a31934b3ab285", // Windows, x86-64
            ],
        },
    ],
};

/// Only the benchmark uses it.
pub(super) const DISASSEMBLER: Bundle = Bundle {
    title: "NVIDIA's nvdisasm 13.2",
    folder: "nvdisasm-13.2.86",
    program: "nvidia/cu13/bin/nvdisasm",
    wheels: &[Wheel {
        requirement: "nvidia-cuda-nvdisasm==13.2.86",
        sha256: &[
            "d02c627f7aecfcac4dd5e923e94adeaa6607c5fdae8df750b01ad948d38941d3", // Linux, Arm
            "53606e719ecae07a2335f95902d5a1393a0cc1c317499ee7ffcf628a44385f2c", // Linux, x86-64
            "6fd65b517fa232249a9f6fd4b26eff7203d8d8a95c0d7299eeb688dae461034c", // Windows, x86-64
        ],
    }],
};

/// Only the tests and the benchmark use these two.
pub(super) const CUTLASS: Bundle = Bundle {
    title: "NVIDIA's CUTLASS 4.2",
    folder: "cutlass-4.2.0.0",
    program: "cutlass_library/source/include/cutlass/cutlass.h",
    wheels: &[Wheel {
        requirement: "nvidia-cutlass==4.2.0.0",
        sha256: &["f9599ada45c7bcb6bf53f7d3f0a7d154183e53451c01bfa59eecd37dd4a693f6"],
    }],
};

pub(super) const TRITON: Bundle = Bundle {
    title: "Triton 3.9",
    folder: "triton-3.9.0",
    program: "triton/__init__.py",
    wheels: &[Wheel {
        requirement: "triton==3.9.0",
        sha256: &[
            "feaaec13578ca84301d561d034cb08b3ae293d7f0b7ab6b8ddbb2d6796363716", // Python 3.11, Arm
            "1622118a038b0c6e16fa4a0305da62c8b3c15904ee1cc4d4e65846a25969e41e", // Python 3.11, x86-64
            "5542f4328472fd827dbb1ec43873364c2894682cc3f5d1c74a643762900e243e", // Later, Arm
            "5e52ab4e2f1d64f0ac494c9aa723697b793f81a91c4cae4c36608ca0bc4267bf", // Later, x86-64
        ],
    }],
};
