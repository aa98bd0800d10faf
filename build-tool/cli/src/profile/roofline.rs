//! The roofline: the most that a card could do at each kernel's intensity, as SVG.

use std::fmt::Write;

use zigkernel_profile::KernelProfile;
use zigkernel_ptx::Arch;

/// A GPU's peak rates, from its data sheet: in TFLOP/s for `f64`, for `f32` and for dense `f16` on
/// tensor cores, and in TB/s.
pub(super) struct Card {
    pub(super) name: &'static str,
    doubles: f64,
    floats: f64,
    tensors: f64,
    bandwidth: f64,
}

/// Where a kernel is under the roof.
pub(super) struct Point {
    /// The kernel's number on the page.
    pub(super) number: usize,
    pub(super) intensity: f64,
    /// In TFLOP/s.
    pub(super) ceiling: f64,
    pub(super) is_bound_by_memory: bool,
}

/// The axis ranges, as powers of ten and then in pixels.
const INTENSITIES: [f64; 2] = [-2.0, 4.0];
const RATES: [f64; 2] = [-3.0, 3.5];
const ACROSS: [f64; 2] = [64.0, 740.0];
const UP: [f64; 2] = [310.0, 10.0];

/// The pixels between two labels.
const LABEL: f64 = 22.0;

fn pixel(value: f64, [least, most]: [f64; 2], [start, end]: [f64; 2]) -> f64 {
    start + (end - start) * (value.log10().clamp(least, most) - least) / (most - least)
}

fn x(intensity: f64) -> f64 {
    pixel(intensity, INTENSITIES, ACROSS)
}

fn y(rate: f64) -> f64 {
    pixel(rate, RATES, UP)
}

impl Card {
    /// A well-known card of about the same generation as `device`.
    pub(super) fn like(device: Arch) -> Self {
        let (name, doubles, floats, tensors, bandwidth) = match device.capability() {
            (..=7, _) => ("T4", 0.25, 8.1, 65.0, 0.32),
            (8, 9) | (12.., _) => ("RTX 4090", 1.29, 82.6, 165.0, 1.008),
            (8, _) => ("A100 80GB SXM", 9.7, 19.5, 312.0, 2.039),
            _ => ("H100 SXM", 34.0, 67.0, 989.0, 3.35),
        };
        Self { name, doubles, floats, tensors, bandwidth }
    }

    /// `None` for a kernel with no float arithmetic, or no global memory.
    pub(super) fn point(&self, number: usize, kernel: &KernelProfile) -> Option<Point> {
        let total = kernel.total();
        let intensity = total.intensity().filter(|&intensity| intensity > 0.0)?;
        // The kind of arithmetic that would take the kernel longest sets the roof.
        let kinds = [
            (total.double_operations, self.doubles),
            (total.float_operations - total.double_operations, self.floats),
            (total.tensor_operations, self.tensors),
        ];
        let longest = kinds
            .into_iter()
            .map(|(operations, peak)| operations as f64 / peak)
            .fold(0.0, f64::max);
        let peak = (total.float_operations + total.tensor_operations) as f64 / longest;
        let by_memory = intensity * self.bandwidth;
        Some(Point {
            number,
            intensity,
            ceiling: by_memory.min(peak),
            is_bound_by_memory: by_memory < peak,
        })
    }

    pub(super) fn plot(&self, points: &[Point]) -> String {
        let ([left, right], [bottom, top]) = (ACROSS, UP);
        let mut svg =
            String::from(r#"<svg viewBox="0 0 760 356" role="img" aria-label="Roofline">"#);
        for intensity in (-2..=4).map(|power| 10f64.powi(power)) {
            let x = x(intensity);
            _ = write!(
                svg,
                r#"<path class="grid" d="M{x:.0} {top}V{bottom}"/><text x="{x:.0}" y="328">{intensity}</text>"#
            );
        }
        for rate in (-3..=3).map(|power| 10f64.powi(power)) {
            let y = y(rate);
            _ = write!(
                svg,
                r#"<path class="grid" d="M{left} {y:.0}H{right}"/><text class="end" x="58" y="{y:.0}" dy="4">{rate}</text>"#
            );
        }
        svg += r#"<text x="402" y="350">Operations for each byte of global memory</text>"#;
        svg += r#"<text transform="translate(12 160) rotate(-90)">TFLOP/s</text>"#;

        let start = y(10f64.powf(INTENSITIES[0]) * self.bandwidth);
        for (peak, label) in
            [(self.doubles, "f64"), (self.floats, "f32"), (self.tensors, "f16 on tensor cores")]
        {
            let (ridge, level) = (x(peak / self.bandwidth), y(peak));
            _ = write!(
                svg,
                r#"<path class="roof" d="M{left} {start:.1}L{ridge:.1} {level:.1}H{right}"/>"#
            );
            _ = write!(
                svg,
                r#"<text class="end" x="{right}" y="{level:.0}" dy="-4">{label}</text>"#
            );
        }
        let mut taken = Vec::<[f64; 2]>::new();
        for Point { intensity, ceiling, .. } in points {
            let (x, roof) = (x(*intensity), y(*ceiling));
            // A label hangs below its point. If others are in its way, it goes further down, and then to the right.
            let rows = ((bottom - 12.0 - roof) / LABEL).max(1.0) as u32;
            let spot = |index: u32| {
                [x + LABEL * f64::from(index / rows), roof + LABEL * f64::from(1 + index % rows)]
            };
            let is_free = |[x, y]: &[f64; 2]| {
                taken.iter().all(|[left, top]| (left - x).hypot(top - y) > LABEL - 1.0)
            };
            let [label_x, label_y] = (0..).map(spot).find(is_free).unwrap_or([x, roof]);
            taken.push([label_x, label_y]);
            _ = write!(
                svg,
                r#"<path class="stem" d="M{x:.1} {roof:.1}L{label_x:.1} {label_y:.1}"/><circle cx="{x:.1}" cy="{roof:.1}" r="3.5"/>"#
            );
        }
        for (Point { number, .. }, [x, y]) in points.iter().zip(taken) {
            _ = write!(
                svg,
                r##"<a href="#kernel-{number}"><circle cx="{x:.1}" cy="{y:.1}" r="10"/>"##
            );
            _ = write!(
                svg,
                r#"<text class="label" x="{x:.1}" y="{y:.1}" dy="4">{number}</text></a>"#
            );
        }
        svg + "</svg>"
    }
}
