//! Run `cargo zigkernel watch run -p mandelbrot`, change anything below, and save.

const cuda = @import("zcuda_kernel");

const center = [2]f32{ -0.65, 0 };
/// The height of the view in the complex plane.
const span = 2.4;
const rounds = 200;

const palette = [_]Color{
    .{ 8, 14, 48 },
    .{ 32, 107, 203 },
    .{ 237, 255, 255 },
    .{ 255, 170, 0 },
    .{ 120, 30, 20 },
};

const Color = @Vector(3, f32);

/// Draws the Mandelbrot set, with four samples to a pixel.
/// @safe
/// @requires pixels.len == width * height and grid.y * block.y >= height
export fn draw(pixels: [*][3]u8, width: u32, height: u32) callconv(.kernel) void {
    const x = cuda.blockIdx().x * cuda.blockDim().x + cuda.threadIdx().x;
    const y = cuda.blockIdx().y * cuda.blockDim().y + cuda.threadIdx().y;
    if (x >= width or y >= height) return;

    const step = span / float(height);
    var sum: Color = @splat(0);
    for ([_][2]f32{ .{ 0.25, 0.25 }, .{ 0.75, 0.25 }, .{ 0.25, 0.75 }, .{ 0.75, 0.75 } }) |sample| {
        sum += shade(
            center[0] + (float(x) + sample[0] - float(width) / 2) * step,
            center[1] - (float(y) + sample[1] - float(height) / 2) * step,
        );
    }
    const color: @Vector(3, u8) = @intFromFloat(sum / @as(Color, @splat(4)));
    pixels[@as(usize, y) * width + x] = color;
}

fn shade(re: f32, im: f32) Color {
    var a: f32 = 0;
    var b: f32 = 0;
    for (0..rounds) |round| {
        const squared = a * a + b * b;
        // Use the overshoot past the escape radius to smooth the colour bands between rounds.
        if (squared > 16) return gradient((float(round) + @sqrt(16 / squared) * 4 / 3) / 12);
        const next = a * a - b * b + re;
        b = 2 * a * b + im;
        a = next;
    }
    return @splat(0);
}

fn gradient(position: f32) Color {
    const index: u32 = @intFromFloat(position);
    const from = palette[index % palette.len];
    const to = palette[(index + 1) % palette.len];
    return from + (to - from) * @as(Color, @splat(position - float(index)));
}

fn float(value: anytype) f32 {
    return @floatFromInt(value);
}
