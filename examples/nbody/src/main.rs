//! A disc of stars under its own gravity. `Particle` and `Physics` are written once, in Zig.

#![forbid(unsafe_code)]

use kernels::nbody::{self, Particle, Physics};
use zigkernel::{Error, Launch};

mod kernels {
    zigkernel::include_kernels!();
}

fn main() -> Result<(), Error> {
    let (stars, physics) = (disc(300), Physics { softening: 0.2, ..Physics::default() });
    let later = simulate(&stars, physics, 0.01, 50)?;
    println!(
        "energy {:.6} before, and {:.6} after",
        energy(&stars, physics),
        energy(&later, physics)
    );
    Ok(())
}

fn simulate(
    particles: &[Particle],
    physics: Physics,
    dt: f32,
    steps: u32,
) -> Result<Vec<Particle>, Error> {
    let ctx = zigkernel::context(0)?;
    let stream = ctx.default_stream();
    let nbody = nbody::load(&ctx)?;
    nbody.globals().physics().set(&stream, physics)?;

    let mut from = stream.clone_htod(particles)?;
    let mut to = stream.alloc_zeros(particles.len())?;
    for _ in 0..steps {
        nbody.step(&stream, Launch::for_elements(particles.len()), &from, &mut to, dt)?;
        std::mem::swap(&mut from, &mut to);
    }
    Ok(stream.clone_dtoh(&from)?)
}

/// A spinning disc with a radius and a total mass of 1.
fn disc(count: u16) -> Vec<Particle> {
    let golden_angle = std::f32::consts::PI * (3.0 - 5f32.sqrt());
    let star = |index: u16| {
        let radius = (f32::from(index) / f32::from(count)).sqrt();
        let (sin, cos) = (f32::from(index) * golden_angle).sin_cos();
        Particle {
            position: [radius * cos, radius * sin, 0.0].into(),
            velocity: [-radius * sin, radius * cos, 0.0].into(),
            mass: 1.0 / f32::from(count),
        }
    };
    (0..count).map(star).collect()
}

fn energy(particles: &[Particle], Physics { gravity, softening }: Physics) -> f64 {
    let squared =
        |vector: [f32; 3]| vector.iter().map(|&part| f64::from(part).powi(2)).sum::<f64>();
    let mut total = 0.0;
    for (index, a) in particles.iter().enumerate() {
        total += f64::from(a.mass) * squared(a.velocity.0) / 2.0;
        for b in &particles[..index] {
            let apart = squared([0, 1, 2].map(|axis| a.position.0[axis] - b.position.0[axis]));
            total -= f64::from(gravity * a.mass * b.mass)
                / (apart + f64::from(softening).powi(2)).sqrt();
        }
    }
    total
}

#[test]
fn the_disc_moves_and_keeps_its_energy() -> Result<(), Error> {
    let (stars, physics) = (disc(150), Physics { softening: 0.2, gravity: 2.0 });
    let later = simulate(&stars, physics, 0.01, 20)?;
    assert!((energy(&later, physics) / energy(&stars, physics) - 1.0).abs() < 1e-3);
    assert!(stars.iter().zip(&later).all(|(before, after)| before.velocity != after.velocity));
    Ok(())
}

/// Two unit masses 2 apart orbit each other at speed 1/2, so they swap places after a time of 2π.
#[test]
fn two_stars_circle_as_newton_says() -> Result<(), Error> {
    let star = |side: f32| Particle {
        position: [side, 0.0, 0.0].into(),
        velocity: [0.0, side / 2.0, 0.0].into(),
        ..Particle::default()
    };
    let physics = Physics { softening: 1e-3, ..Physics::default() };
    let [x, y, _] =
        simulate(&[star(1.0), star(-1.0)], physics, std::f32::consts::TAU / 200.0, 200)?[0]
            .position
            .0;
    assert!((x + 1.0).abs() < 1e-2 && y.abs() < 1e-2, "{x}, {y}");
    Ok(())
}
