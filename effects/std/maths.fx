// Maths. Unless a function says otherwise, it works on numbers and on each component of a vector.
// A function with an empty body is built into the compiler.

// Half a turn, in radians.
let pi = 3.141592653589793

// A whole turn, in radians.
let tau = 6.283185307179586

// A `life` that never ends.
let forever = 1e30

// The absolute value: `x` without its sign.
fn abs(x) {}

// The least of two or more values.
fn min(a, b) {}

// The greatest of two or more values.
fn max(a, b) {}

// `x`, clamped between `low` and `high`.
fn clamp(x, low, high) { min(max(x, low), high) }

// `x`, clamped between 0 and 1.
fn saturate(x) { clamp(x, 0, 1) }

// From `a` where `share` is 0 to `b` where it is 1.
fn mix(a, b, share) { a + (b - a) * share }

// 0 below `edge`, else 1.
fn step(edge, x) {}

// From 0 at `low` to 1 at `high`, easing in and out. The edges may be either way round; equal ones give 0.
fn smoothstep(low, high, x) {
    let share = saturate((x - low) * (1 / (high - low)))
    share * share * (3 - 2 * share)
}

// Rounds down.
fn floor(x) {}

// Rounds up.
fn ceil(x) { -floor(-x) }

// The nearest whole number; a tie goes to the even one.
fn round(x) {}

// The fractional part, `x - floor(x)`: -0.25 gives 0.75.
fn fract(x) { x - floor(x) }

// The remainder of `a / b`, with the sign of `b`. A zero `b` gives `a`.
fn mod(a, b) { a - b * floor(a / b) }

// -1, 0 or 1, as `x` is negative, zero or positive.
fn sign(x) { step(0, x) - step(x, 0) }

// The square root; 0 below zero.
fn sqrt(x) {}

// 2 to the power `x`, which is clamped between -126 and 126.
fn exp2(x) {}

// The logarithm to base 2; -126 at zero and below.
fn log2(x) {}

// e to the power `x`.
fn exp(x) { exp2(x * 1.4426950408889634) }

// The natural logarithm; about -87.3 at zero and below.
fn log(x) { log2(x) * 0.6931471805599453 }

// `x` to the power `y`. A negative `x` gives 0 unless `y` is whole; a zero `x` gives 0 unless `y` is 0, which gives 1.
fn pow(x, y) {
    let if_negative = step(fract(y), 0) * (1 - 4 * fract(y * 0.5))
    let if_zero = step(abs(y), 0)
    let factor = _choose(x, if_negative, if_zero, 1)
    exp2(log2(abs(x)) * y) * factor
}

// The second, third or fourth argument, as `x` is negative, zero or positive.
fn _choose(x, negative, zero, positive) {}

// How many components `v` has.
fn _width(v) {}

// The sine of an angle.
fn sin(x) {}

// The cosine of an angle.
fn cos(x) {}

// The tangent of an angle.
fn tan(x) { sin(x) / cos(x) }

// The angle of the point (x, y), from -pi to pi; 0 at the origin.
fn atan2(y, x) {}

// The angle whose sine is `x`.
fn asin(x) { atan2(x, sqrt(1 - x * x)) }

// The angle whose cosine is `x`.
fn acos(x) { atan2(sqrt(1 - x * x), x) }

// The sum of the products of two vectors' components.
fn dot(a, b) {}

// How long a vector is.
fn length(v) { sqrt(dot(v, v)) }

// How far apart two points are.
fn distance(a, b) { length(a - b) }

// `v` at length 1; zero stays zero.
fn normalize(v) { v * (1 / length(v)) }

// The cross product: a vec3 at right angles to both `a` and `b`.
fn cross(a, b) { a.yzx * b.zxy - a.zxy * b.yzx }

// `v` mirrored off a surface with this unit `normal`.
fn reflect(v, normal) { v - normal * (2 * dot(v, normal)) }

// `x` mapped from one range to another, without clamping.
fn remap(x, from_low, from_high, to_low, to_high) {
    mix(to_low, to_high, (x - from_low) * (1 / (from_high - from_low)))
}

// A vec2 turned anticlockwise `by` an angle, or a vec3 turned about `axis`.
fn rotate(v, by, axis = (0, 1, 0)) {
    if _width(v) == 2 {
        v * cos(by) + (-v.y, v.x) * sin(by)
    } else {
        if _width(by) == 3 { _turn(v, axis, normalize(by)) } else { _turn(v, by, normalize(axis)) }
    }
}

fn _turn(v, by, axis) {
    let along_axis = axis * dot(v, axis)
    along_axis + (v - along_axis) * cos(by) + cross(axis, v) * sin(by)
}

// A vec3 turned by a `rotation`, which is an axis times an angle.
fn rotate_by(v, rotation) { _turn(v, length(rotation), normalize(rotation)) }

// The `rotation` that turns +Y to `direction`, such as a mesh's to its `velocity`.
fn aim(direction) {
    let axis = (direction.z, 0, -direction.x)
    let unit_axis = if dot(axis, axis) > 0 { normalize(axis) } else { (1, 0, 0) }
    unit_axis * atan2(length(axis), direction.y)
}

// From 0 to 1 as `x` goes from 0 to 1, starting slowly.
fn ease_in(x) { saturate(x) * saturate(x) * saturate(x) }

// From 0 to 1 as `x` goes from 0 to 1, ending slowly.
fn ease_out(x) { 1 - ease_in(1 - x) }

// From 0 to 1 as `x` goes from 0 to 1, starting and ending slowly.
fn ease_in_out(x) { 0.5 * (ease_in(2 * x) + ease_out(2 * x - 1)) }

// Like `ease_out`, but it overshoots by a tenth and comes back.
fn ease_out_back(x) {
    let left = saturate(x) - 1
    1 + left * left * (2.70158 * left + 1.70158)
}

// 0 at both ends of 0..1. It rises until `rise` and falls over the last `fall`: `alpha = fade(t)`. With a `rise` of 0 it starts at 1.
fn fade(x, rise = 0.1, fall = 0.5) {
    step(0, x) * (1 - smoothstep(rise, 0, x)) * smoothstep(0, max(fall, 1e-6), 1 - x)
}

// The colour with this hue (0 to 1 is once round, from red), saturation and value, in linear light.
fn hsv(hue, saturation = 1, value = 1) {
    let pure = saturate(abs(fract(hue + (0, 2 / 3, 1 / 3)) * 6 - 3) - 1)
    mix(1, pure, saturation) * value
}

// Linear between its keys and level past the ends: `curve(t, 0: a, 0.3: b, 1: c)`.
fn curve(x, keys) {}

// The value for the current tier: `tier(ultra: 3, low: 1)`. A tier that is not named uses the value of the nearest better tier that is, or else of the nearest worse one.
fn tier(values) {}

// The exact derivative of the number `d` with respect to `position`, or to the name `p`.
fn gradient(d, p = position) {}
