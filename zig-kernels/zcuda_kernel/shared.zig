//! Small vectors and matrices, which become Rust types too. All functions are pure.

const target = @import("target.zig");

/// A vector of two `f32`.
pub const Vec2 = extern struct {
    /// The x component.
    x: f32 = 0,
    /// The y component.
    y: f32 = 0,

    /// Makes a vector from its components.
    pub inline fn init(x: f32, y: f32) Vec2 {
        return .{ .x = x, .y = y };
    }

    /// `a.add(b)` is the sum of two vectors.
    pub const add = Arithmetic(Vec2).add;
    /// `a.sub(b)` is the vector `a` minus the vector `b`.
    pub const sub = Arithmetic(Vec2).sub;
    /// `a.scale(factor)` multiplies each component by an `f32`.
    pub const scale = Arithmetic(Vec2).scale;
    /// `a.dot(b)` is the dot product of two vectors.
    pub const dot = Arithmetic(Vec2).dot;
};

/// A vector of three `f32`.
pub const Vec3 = extern struct {
    /// The x component.
    x: f32 = 0,
    /// The y component.
    y: f32 = 0,
    /// The z component.
    z: f32 = 0,

    /// Makes a vector from its components.
    pub inline fn init(x: f32, y: f32, z: f32) Vec3 {
        return .{ .x = x, .y = y, .z = z };
    }

    /// `a.add(b)` is the sum of two vectors.
    pub const add = Arithmetic(Vec3).add;
    /// `a.sub(b)` is the vector `a` minus the vector `b`.
    pub const sub = Arithmetic(Vec3).sub;
    /// `a.scale(factor)` multiplies each component by an `f32`.
    pub const scale = Arithmetic(Vec3).scale;
    /// `a.dot(b)` is the dot product of two vectors.
    pub const dot = Arithmetic(Vec3).dot;

    /// The cross product of `a` and `b`.
    pub inline fn cross(a: Vec3, b: Vec3) Vec3 {
        return init(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
    }
};

/// A vector of four `f32`.
pub const Vec4 = extern struct {
    /// The x component.
    x: f32 = 0,
    /// The y component.
    y: f32 = 0,
    /// The z component.
    z: f32 = 0,
    /// The w component.
    w: f32 = 0,

    /// Makes a vector from its components.
    pub inline fn init(x: f32, y: f32, z: f32, w: f32) Vec4 {
        return .{ .x = x, .y = y, .z = z, .w = w };
    }

    /// `a.add(b)` is the sum of two vectors.
    pub const add = Arithmetic(Vec4).add;
    /// `a.sub(b)` is the vector `a` minus the vector `b`.
    pub const sub = Arithmetic(Vec4).sub;
    /// `a.scale(factor)` multiplies each component by an `f32`.
    pub const scale = Arithmetic(Vec4).scale;
    /// `a.dot(b)` is the dot product of two vectors.
    pub const dot = Arithmetic(Vec4).dot;
};

/// A vector of two `i32`.
pub const Int2 = extern struct {
    /// The x component.
    x: i32 = 0,
    /// The y component.
    y: i32 = 0,

    /// Makes a vector from its components.
    pub inline fn init(x: i32, y: i32) Int2 {
        return .{ .x = x, .y = y };
    }
};

/// A vector of three `i32`.
pub const Int3 = extern struct {
    /// The x component.
    x: i32 = 0,
    /// The y component.
    y: i32 = 0,
    /// The z component.
    z: i32 = 0,

    /// Makes a vector from its components.
    pub inline fn init(x: i32, y: i32, z: i32) Int3 {
        return .{ .x = x, .y = y, .z = z };
    }
};

/// A 3 × 3 matrix of `f32`.
pub const Matrix3x3 = extern struct {
    /// The elements, in row-major order.
    data: [9]f32 = @splat(0),

    /// `identity()` returns the identity matrix.
    pub const identity = Square(Matrix3x3, 3).identity;
    /// `matrix.get(row, column)` reads an element.
    pub const get = Square(Matrix3x3, 3).get;
    /// `matrix.set(row, column, value)` writes an element.
    pub const set = Square(Matrix3x3, 3).set;
};

/// A 4 × 4 matrix of `f32`.
pub const Matrix4x4 = extern struct {
    /// The elements, in row-major order.
    data: [16]f32 = @splat(0),

    /// `identity()` returns the identity matrix.
    pub const identity = Square(Matrix4x4, 4).identity;
    /// `matrix.get(row, column)` reads an element.
    pub const get = Square(Matrix4x4, 4).get;
    /// `matrix.set(row, column, value)` writes an element.
    pub const set = Square(Matrix4x4, 4).set;
};

fn Arithmetic(comptime V: type) type {
    return struct {
        const axes = @typeInfo(V).@"struct".field_names;

        inline fn add(a: V, b: V) V {
            target.spareQuota();
            var sum: V = undefined;
            inline for (axes) |axis| @field(sum, axis) = @field(a, axis) + @field(b, axis);
            return sum;
        }

        inline fn sub(a: V, b: V) V {
            return add(a, scale(b, -1));
        }

        inline fn scale(a: V, factor: f32) V {
            target.spareQuota();
            var product: V = undefined;
            inline for (axes) |axis| @field(product, axis) = @field(a, axis) * factor;
            return product;
        }

        inline fn dot(a: V, b: V) f32 {
            target.spareQuota();
            var sum = a.x * b.x;
            inline for (axes[1..]) |axis| sum += @field(a, axis) * @field(b, axis);
            return sum;
        }
    };
}

fn Square(comptime M: type, comptime n: u32) type {
    return struct {
        inline fn identity() M {
            var matrix: M = .{};
            inline for (0..n) |index| set(&matrix, index, index, 1);
            return matrix;
        }

        inline fn get(matrix: M, row: usize, column: usize) f32 {
            return matrix.data[place(row, column)];
        }

        inline fn set(matrix: *M, row: usize, column: usize, value: f32) void {
            matrix.data[place(row, column)] = value;
        }

        /// An index that is provably in bounds lets the matrix stay in registers.
        inline fn place(row: usize, column: usize) usize {
            const index = row * n + column;
            return if (@import("builtin").mode.runtimeSafety()) index else @min(index, n * n - 1);
        }
    };
}
