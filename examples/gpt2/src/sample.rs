//! Chooses the next token.

/// Samples a token with the probabilities `softmax(scores / temperature)`. A temperature of 0 picks
/// the highest score.
pub fn sample(scores: &[f32], temperature: f32, generator: &mut fastrand::Rng) -> u32 {
    // The Gumbel-max trick: the argmax after adding Gumbel noise has exactly those probabilities.
    let mut noise = || -(-generator.f64().max(f64::MIN_POSITIVE).ln()).ln();
    let noisy = scores.iter().map(|&score| f64::from(score) + f64::from(temperature) * noise());
    noisy.zip(0..).max_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |(_, token)| token)
}

#[test]
fn tokens_come_as_often_as_the_softmax_says() {
    let (scores, mut generator) = ([0.0, 2.0 * 3f32.ln()], fastrand::Rng::with_seed(1));
    let mut seconds =
        |temperature| (0..4000).map(|_| sample(&scores, temperature, &mut generator)).sum::<u32>();
    assert_eq!(seconds(0.0), 4000);
    assert!((2900..3100).contains(&seconds(2.0)));
}
