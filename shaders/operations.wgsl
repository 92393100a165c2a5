// The operations that WGSL leaves undefined for some operands, made to agree with the CPU.

fn divide(a: f32, b: f32) -> f32 {
    return select(a / b, 0.0, b == 0.0);
}

// WGSL guarantees the accuracy of `sin` and `cos` only from -pi to pi.
fn wrap_angle(angle: f32) -> f32 {
    return clamp(angle - round(angle * 0.15915494) * 6.2831855, -3.2, 3.2);
}

fn safe_atan2(y: f32, x: f32) -> f32 {
    let upright = select(atan2(y, x), sign(y) * 1.5707964, x == 0.0);
    return select(upright, select(0.0, 3.1415927, x < 0.0), y == 0.0);
}

fn hash(a: u32, b: u32) -> u32 {
    var x = a * 0x9e3779b1u + b;
    x = (x ^ (x >> 16u)) * 0x7feb352du;
    x = (x ^ (x >> 15u)) * 0x846ca68bu;
    return x ^ (x >> 16u);
}

// Maps random bits to a number from 0 up to 1.
fn unit(bits: u32) -> f32 {
    return f32(bits >> 8u) * 5.9604645e-8;
}

// A number's bits for hashing, the same for 0 and -0.
fn bits_of(number: f32) -> u32 {
    return select(bitcast<u32>(number), 0u, number == 0.0);
}

// A number's bits, or 0 for infinity and NaN. It tests the bits because a driver may assume that
// NaN never occurs.
fn finite(number: f32) -> u32 {
    let bits = bitcast<u32>(number);
    return select(bits, 0u, (bits & 0x7f800000u) == 0x7f800000u);
}
