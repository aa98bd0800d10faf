//! Writes the smallest shared library: one that has no code, and only gives names to addresses.

const MACHINE: u64 = if cfg!(target_arch = "x86_64") { 62 } else { 183 };

const HEADER: u64 = 64;
const SEGMENT: u64 = 56;
const SYMBOL: u64 = 24;
const DYNAMIC_ENTRY: u64 = 16;

#[derive(Default)]
struct Writer(Vec<u8>);

impl Writer {
    /// Each number comes with its size in bytes.
    fn fields(&mut self, fields: &[(u64, usize)]) {
        for &(value, size) in fields {
            self.0.extend(&value.to_le_bytes()[..size]);
        }
    }

    /// Appends a string and returns its offset.
    fn string(&mut self, text: &str) -> u64 {
        let offset = self.0.len() as u64;
        self.0.extend(text.bytes().chain([0]));
        offset
    }
}

/// A search for any other symbol goes on to the library that it `needs`.
pub(super) fn library(name: &str, needs: &str, functions: &[(&str, *const ())]) -> Vec<u8> {
    let (mut strings, mut symbols, mut hashes) =
        (Writer::default(), Writer::default(), Writer::default());
    let [_, name, needs] = ["", name, needs].map(|text| strings.string(text));
    let count = functions.len() as u64 + 1;

    // The first symbol is empty. All symbols are in one hash bucket, each chained to the one before it.
    symbols.fields(&[(0, 8); 3]);
    hashes.fields(&[(1, 4), (count, 4), (count - 1, 4), (0, 4)]);
    for (before, &(symbol, address)) in (0..).zip(functions) {
        let (global_function, absolute) = (0x12, 0xfff1);
        let (symbol, address) = (strings.string(symbol), address.expose_provenance() as u64);
        symbols.fields(&[(symbol, 4), (global_function, 2), (absolute, 2), (address, 8), (0, 8)]);
        hashes.fields(&[(before, 4)]);
    }

    let (dynamic_at, dynamic_len) = (HEADER + 3 * SEGMENT, 8 * DYNAMIC_ENTRY);
    let symbols_at = dynamic_at + dynamic_len;
    let hashes_at = symbols_at + symbols.0.len() as u64;
    let strings_at = hashes_at + hashes.0.len() as u64;
    let strings_len = strings.0.len() as u64;

    // 64 bits, little-endian, a shared object, with three segments and no sections.
    let mut file = Writer(b"\x7fELF\x02\x01\x01\0\0\0\0\0\0\0\0\0".to_vec());
    file.fields(&[(3, 2), (MACHINE, 2), (1, 4), (0, 8), (HEADER, 8), (0, 8), (0, 4)]);
    file.fields(&[(HEADER, 2), (SEGMENT, 2), (3, 2), (0, 6)]);

    // PT_LOAD, PT_DYNAMIC, and PT_GNU_STACK, without which the stack would become executable.
    let load = (1, 0, strings_at + strings_len, 1 << 16);
    for (kind, at, len, align) in [load, (2, dynamic_at, dynamic_len, 8), (0x6474_e551, 0, 0, 16)] {
        let read_and_write = 6;
        file.fields(&[(kind, 4), (read_and_write, 4)]);
        file.fields(&[at, at, at, len, len, align].map(|value| (value, 8)));
    }

    // DT_NEEDED, DT_SONAME, DT_HASH, DT_STRTAB, DT_SYMTAB, DT_STRSZ, DT_SYMENT and DT_NULL.
    let values = [needs, name, hashes_at, strings_at, symbols_at, strings_len, SYMBOL, 0];
    for (tag, value) in [1, 14, 4, 5, 6, 10, 11, 0].into_iter().zip(values) {
        file.fields(&[(tag, 8), (value, 8)]);
    }
    [file.0, symbols.0, hashes.0, strings.0].concat()
}
