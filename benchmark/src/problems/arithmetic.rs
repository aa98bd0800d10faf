//! The kernels whose time is dominated by floating-point arithmetic.

use std::f64::consts::TAU;

use super::{Argument, Expected, Problem, Scale, Words};

/// Uses many small systems, since a single system larger than the L2 cache would take minutes.
pub(super) fn nbody(scale: Scale) -> Problem {
    const BODIES: usize = 512;
    let systems = scale.bytes.div_ceil(32 * BODIES);
    let bodies = Words::floats(1, 4 * BODIES * systems, [0.0, 1.0]);
    let arguments = vec![bodies.input(), Argument::zeros(bodies.0.len()), Argument::count(BODIES)];
    let problem = Problem::new(arguments, [BODIES / 256, systems], [256, 1], move |i| {
        let (own, axis) = (i / 4, i % 4);
        if axis == 3 {
            return Expected::Exactly(0);
        }
        let pull = |other: usize| {
            let apart = [0, 1, 2].map(|k| bodies.float(4 * other + k) - bodies.float(4 * own + k));
            let square = 0.01 + apart.iter().map(|d| d * d).sum::<f64>();
            apart[axis] * bodies.float(4 * other + 3) / (square * square.sqrt())
        };
        Expected::sum((own / BODIES * BODIES..).take(BODIES).map(pull), 5e-6)
    });
    // Each pair takes three subtractions, three multiplications, six FMAs and a square root.
    Problem { operations: Some(19 * BODIES * BODIES * systems), ..problem }
}

pub(super) fn black_scholes(scale: Scale) -> Problem {
    let (len, rate, volatility) = (scale.bytes / 20 + 1, 0.02, 0.3);
    let spots = Words::floats(1, len, [10.0, 40.0]);
    let strikes = Words::floats(2, len, [10.0, 40.0]);
    let years = Words::floats(3, len, [0.5, 10.0]);
    let mut arguments =
        vec![spots.input(), Argument::zeros(2 * len), strikes.input(), years.input()];
    arguments.extend([Argument::float(rate), Argument::float(volatility), Argument::count(len)]);
    Problem::new(arguments, [len.div_ceil(256), 1], [256, 1], move |i| {
        let [spot, strike, time] = [&spots, &strikes, &years].map(|words| words.float(i / 2));
        let discounted = strike * (-f64::from(rate) * time).exp();
        let spread = f64::from(volatility) * time.sqrt();
        let d = (spot / discounted).ln() / spread + spread / 2.0;
        let sign = if i % 2 == 0 { 1.0 } else { -1.0 };
        let price = sign * (spot * normal(sign * d) - discounted * normal(sign * (d - spread)));
        Expected::Near(price, 5e-7 * (spot + strike))
    })
}

/// The normal CDF, computed by its series so that it is independent of the kernels' approximation.
fn normal(x: f64) -> f64 {
    let terms = (1..150).scan(x, |term, k| {
        *term *= x * x / f64::from(2 * k + 1);
        Some(*term)
    });
    0.5 + (x + terms.sum::<f64>()) * (-x * x / 2.0).exp() / TAU.sqrt()
}
