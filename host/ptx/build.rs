//! Gives this crate its `FINGERPRINT`.

fn main() -> std::io::Result<()> {
    zigkernel_fingerprint::of_sources()
}
