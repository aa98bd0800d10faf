//! Draws in the terminal until Ctrl-C, or with an argument saves a PNG of that name.
//!
//! Under `cargo zigkernel watch run`, saving the kernel changes the picture. This needs no code
//! here: the program just launches the same kernel again and again.

use std::error::Error;
use std::fmt::Write as _;
use std::io::Write;
use std::sync::Arc;
use std::time::Duration;

use terminal_size::{Height, Width, terminal_size};
use zigkernel::Launch;
use zigkernel::cudarc::driver::CudaStream;

mod kernels {
    zigkernel::include_kernels!();
}

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

struct Painter {
    stream: Arc<CudaStream>,
    module: kernels::mandelbrot::Module,
}

fn main() -> Outcome {
    let painter = Painter::new()?;
    if let Some(path) = std::env::args().nth(1) {
        let png = painter.png(960, 540)?;
        return std::fs::write(&path, png)
            .map_err(|error| format!("cannot write {path}: {error}").into());
    }

    let mut shown = String::new();
    loop {
        // The lowest rows are left for what `watch` prints.
        let (Width(columns), Height(rows)) = terminal_size().unwrap_or((Width(80), Height(32)));
        let picture = painter.text(columns.max(1).into(), rows.saturating_sub(8).max(1).into())?;
        if picture != shown {
            let mut terminal = std::io::stdout().lock();
            write!(terminal, "\x1b[H{picture}\x1b[J")?;
            terminal.flush()?;
            shown = picture;
        }
        std::thread::sleep(Duration::from_millis(30));
    }
}

impl Painter {
    fn new() -> Outcome<Self> {
        let ctx = zigkernel::context(0)?;
        Ok(Self { stream: ctx.default_stream(), module: kernels::mandelbrot::load(&ctx)? })
    }

    fn pixels(&self, width: u32, height: u32) -> Outcome<Vec<[u8; 3]>> {
        let (columns, rows) = (width as usize, height as usize);
        let mut pixels = self.stream.alloc_zeros(columns * rows)?;
        self.module.draw(
            &self.stream,
            Launch::for_elements_2d(columns, rows),
            &mut pixels,
            width,
            height,
        )?;
        Ok(self.stream.clone_dtoh(&pixels)?)
    }

    /// Renders two pixels per character: `▀` shows the upper one, and its background the lower one.
    fn text(&self, columns: u32, rows: u32) -> Outcome<String> {
        let mut text = String::new();
        for row in self.pixels(columns, 2 * rows)?.chunks(2 * columns as usize) {
            let (upper, lower) = row.split_at(columns as usize);
            for ([r, g, b], [red, green, blue]) in upper.iter().zip(lower) {
                write!(text, "\x1b[38;2;{r};{g};{b};48;2;{red};{green};{blue}m▀")?;
            }
            text += "\x1b[0m\n";
        }
        Ok(text)
    }

    fn png(&self, width: u32, height: u32) -> Outcome<Vec<u8>> {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, width, height);
        encoder.set_color(png::ColorType::Rgb);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(self.pixels(width, height)?.as_flattened())?;
        writer.finish()?;
        Ok(bytes)
    }
}

#[test]
fn the_set_is_black_and_symmetric_in_both_forms() -> Outcome {
    let painter = Painter::new()?;
    let mut reader = png::Decoder::new(std::io::Cursor::new(painter.png(48, 24)?)).read_info()?;
    let mut bytes = vec![0; 48 * 24 * 3];
    reader.next_frame(&mut bytes)?;
    let rows: Vec<_> = bytes
        .as_chunks::<3>()
        .0
        .chunks(48)
        .map(|row| Vec::from_iter(row.iter().map(|pixel| *pixel == [0; 3])))
        .collect();
    assert!(rows.iter().eq(rows.iter().rev()));
    // A pixel is 0.1 wide: 0 and -1 are in the set, and 0.5 is not.
    assert_eq!([30, 20, 35].map(|column| rows[12][column]), [true, true, false]);

    let text = painter.text(48, 12)?;
    assert_eq!((text.lines().count(), text.matches('▀').count()), (12, 48 * 12));
    Ok(())
}
