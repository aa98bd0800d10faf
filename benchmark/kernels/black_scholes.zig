const cuda = @import("zcuda_kernel");

/// The prices of a European call and a put, for each of `n` options.
export fn black_scholes(
    noalias spots: [*]const f32,
    noalias prices: [*]@Vector(2, f32),
    noalias strikes: [*]const f32,
    noalias years: [*]const f32,
    rate: f32,
    volatility: f32,
    n: u32,
) callconv(.kernel) void {
    const i = cuda.types.globalThreadIdx();
    if (i >= n) return;
    const spot, const strike, const time = .{ spots[i], strikes[i], years[i] };
    const spread = volatility * @sqrt(time);
    const d = (@log(spot / strike) + (rate + 0.5 * volatility * volatility) * time) / spread;
    const discounted = strike * @exp(-rate * time);
    const call = spot * normal(d) - discounted * normal(d - spread);
    prices[i] = .{ call, call - spot + discounted };
}

/// The normal distribution function, by formula 26.2.17 of Abramowitz and Stegun.
fn normal(x: f32) f32 {
    const t = 1 / (1 + 0.2316419 * @abs(x));
    const series = t * (0.31938153 + t * (-0.356563782 + t * (1.781477937 + t * (-1.821255978 + t * 1.330274429))));
    const tail = 0.39894228 * @exp(-0.5 * x * x) * series;
    return if (x > 0) 1 - tail else tail;
}
