//! Small vectors and matrices, which Rust sees as types of its own. All are pure.

const target = @import("target.zig");

/// Two floats.
pub const Vec2 = extern struct {
    x: f32 = 0,
    y: f32 = 0,

    /// From its parts.
    pub inline fn init(x: f32, y: f32) Vec2 {
        return .{ .x = x, .y = y };
    }

    /// The sum.
    pub const add = Arithmetic(Vec2).add;
    /// The difference.
    pub const sub = Arithmetic(Vec2).sub;
    /// Each part times a factor.
    pub const scale = Arithmetic(Vec2).scale;
    /// The dot product.
    pub const dot = Arithmetic(Vec2).dot;
};

/// Three floats.
pub const Vec3 = extern struct {
    x: f32 = 0,
    y: f32 = 0,
    z: f32 = 0,

    /// From its parts.
    pub inline fn init(x: f32, y: f32, z: f32) Vec3 {
        return .{ .x = x, .y = y, .z = z };
    }

    /// The sum.
    pub const add = Arithmetic(Vec3).add;
    /// The difference.
    pub const sub = Arithmetic(Vec3).sub;
    /// Each part times a factor.
    pub const scale = Arithmetic(Vec3).scale;
    /// The dot product.
    pub const dot = Arithmetic(Vec3).dot;

    /// The cross product.
    pub inline fn cross(a: Vec3, b: Vec3) Vec3 {
        return init(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
    }
};

/// Four floats.
pub const Vec4 = extern struct {
    x: f32 = 0,
    y: f32 = 0,
    z: f32 = 0,
    w: f32 = 0,

    /// From its parts.
    pub inline fn init(x: f32, y: f32, z: f32, w: f32) Vec4 {
        return .{ .x = x, .y = y, .z = z, .w = w };
    }

    /// The sum.
    pub const add = Arithmetic(Vec4).add;
    /// The difference.
    pub const sub = Arithmetic(Vec4).sub;
    /// Each part times a factor.
    pub const scale = Arithmetic(Vec4).scale;
    /// The dot product.
    pub const dot = Arithmetic(Vec4).dot;
};

/// Two integers.
pub const Int2 = extern struct {
    x: i32 = 0,
    y: i32 = 0,

    /// From its parts.
    pub inline fn init(x: i32, y: i32) Int2 {
        return .{ .x = x, .y = y };
    }
};

/// Three integers.
pub const Int3 = extern struct {
    x: i32 = 0,
    y: i32 = 0,
    z: i32 = 0,

    /// From its parts.
    pub inline fn init(x: i32, y: i32, z: i32) Int3 {
        return .{ .x = x, .y = y, .z = z };
    }
};

/// 3 × 3 floats, row after row.
pub const Matrix3x3 = extern struct {
    data: [9]f32 = @splat(0),

    /// Ones on the diagonal.
    pub const identity = Square(Matrix3x3, 3).identity;
    /// Reads the element at a row and a column.
    pub const get = Square(Matrix3x3, 3).get;
    /// Writes the element at a row and a column.
    pub const set = Square(Matrix3x3, 3).set;
};

/// 4 × 4 floats, row after row.
pub const Matrix4x4 = extern struct {
    data: [16]f32 = @splat(0),

    /// Ones on the diagonal.
    pub const identity = Square(Matrix4x4, 4).identity;
    /// Reads the element at a row and a column.
    pub const get = Square(Matrix4x4, 4).get;
    /// Writes the element at a row and a column.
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

        /// An index that is plainly in bounds lets the matrix stay in registers.
        inline fn place(row: usize, column: usize) usize {
            const index = row * n + column;
            return if (@import("builtin").mode.runtimeSafety()) index else @min(index, n * n - 1);
        }
    };
}
