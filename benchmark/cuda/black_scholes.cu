__device__ __forceinline__ float normal(float x) {
    float t = 1 / (1 + 0.2316419f * fabsf(x));
    float series = t * (0.31938153f + t * (-0.356563782f + t * (1.781477937f + t * (-1.821255978f + t * 1.330274429f))));
    float tail = 0.39894228f * expf(-0.5f * x * x) * series;
    return x > 0 ? 1 - tail : tail;
}

extern "C" __global__ void black_scholes(const float *__restrict__ spots, float2 *__restrict__ prices,
                                         const float *__restrict__ strikes, const float *__restrict__ years,
                                         float rate, float volatility, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    float spot = spots[i], strike = strikes[i], time = years[i];
    float spread = volatility * sqrtf(time);
    float d = (logf(spot / strike) + (rate + 0.5f * volatility * volatility) * time) / spread;
    float discounted = strike * expf(-rate * time);
    float call = spot * normal(d) - discounted * normal(d - spread);
    prices[i] = make_float2(call, call - spot + discounted);
}
