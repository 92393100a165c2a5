//! The operations that have no vector instruction, each to within a few units in the last place.

use std::f32::consts::{FRAC_1_PI, FRAC_PI_2, LN_2, LOG2_E, PI};

use fearless_simd::{f32x16, i32x16, prelude::*, u32x16};

use crate::ir::GOLDEN;

/// Adding this leaves a small number's nearest integer in the low bits.
const ROUNDER: f32 = 12_582_912.0;
/// What `PI` falls short of pi by.
const PI_REST: f32 = -8.742_278e-8;

/// The polynomial with these coefficients, from the lowest power.
#[inline(always)]
fn polynomial<S: Simd, const N: usize>(x: f32x16<S>, coefficients: [f32; N]) -> f32x16<S> {
    let mut sum = f32x16::splat(x.simd, coefficients[N - 1]);
    for power in (0..N - 1).rev() {
        sum = sum.mul_add(x, coefficients[power]);
    }
    sum
}

/// The sine of `x - half_turns * pi`, negated where `odd` has its lowest bit set.
#[inline(always)]
fn reduced_sine<S: Simd>(x: f32x16<S>, half_turns: f32x16<S>, odd: u32x16<S>) -> f32x16<S> {
    let near = half_turns.mul_add(-PI_REST, half_turns.mul_add(-PI, x));
    // Past 2^22 half turns the reduction means nothing, and the result must still be a sine.
    let near = near.max(-FRAC_PI_2 - 0.01).min(FRAC_PI_2 + 0.01);
    let square = near * near;
    let tail = polynomial(square, [-0.166_666_57, 0.008_333_017, -1.980_661_5e-4, 2.600_055e-6]);
    f32x16::from_bits((tail * square).mul_add(near, near).to_bits() ^ (odd << 31))
}

#[inline(always)]
pub fn sin<S: Simd>(x: f32x16<S>) -> f32x16<S> {
    let rounded = x.mul_add(FRAC_1_PI, ROUNDER);
    reduced_sine(x, rounded - ROUNDER, rounded.to_bits())
}

#[inline(always)]
pub fn cos<S: Simd>(x: f32x16<S>) -> f32x16<S> {
    let rounded = x.mul_add(FRAC_1_PI, 0.5) + ROUNDER;
    reduced_sine(x, rounded - ROUNDER - 0.5, rounded.to_bits())
}

#[inline(always)]
pub fn exp2<S: Simd>(x: f32x16<S>) -> f32x16<S> {
    let x = x.max(-126.0).min(126.0);
    let rounded = x + ROUNDER;
    let rest = (x - (rounded - ROUNDER)) * LN_2;
    let series = polynomial(rest, [1.0, 1.0, 0.5, 1.0 / 6.0, 1.0 / 24.0, 1.0 / 120.0, 1.0 / 720.0]);
    series * f32x16::from_bits((rounded.to_bits() + 127) << 23)
}

#[inline(always)]
pub fn log2<S: Simd>(x: f32x16<S>) -> f32x16<S> {
    let bits = x.max(f32::MIN_POSITIVE).to_bits();
    // Splitting at the square root of a half centres the rest on 1.
    let exponent: i32x16<S> = (bits - 0x3f35_04f3).bitcast::<i32x16<S>>() >> 23;
    let rest = f32x16::from_bits(bits - (exponent << 23).bitcast::<u32x16<S>>());
    let ratio = (rest - 1.0) / (rest + 1.0);
    let series = polynomial(ratio * ratio, [2.0, 2.0 / 3.0, 2.0 / 5.0, 2.0 / 7.0, 2.0 / 9.0]);
    (series * ratio).mul_add(LOG2_E, exponent.to_float::<f32x16<S>>())
}

#[inline(always)]
pub fn atan2<S: Simd>(y: f32x16<S>, x: f32x16<S>) -> f32x16<S> {
    let (rise, run) = (y.abs(), x.abs());
    let slope = divide(rise.min(run), rise.max(run));
    // Halving the angle makes the series short.
    let half = slope / (slope.mul_add(slope, 1.0).sqrt() + 1.0);
    let terms =
        [2.0, -2.0 / 3.0, 2.0 / 5.0, -2.0 / 7.0, 2.0 / 9.0, -2.0 / 11.0, 2.0 / 13.0, -2.0 / 15.0];
    let angle = polynomial(half * half, terms) * half;
    let angle = run.simd_lt(rise).select(-angle + FRAC_PI_2, angle);
    let angle = x.simd_lt(0.0).select(-angle + PI, angle);
    y.simd_lt(0.0).select(-angle, angle)
}

#[inline(always)]
pub fn divide<S: Simd>(a: f32x16<S>, b: f32x16<S>) -> f32x16<S> {
    b.simd_eq(0.0).select(f32x16::splat(a.simd, 0.0), a / b)
}

#[inline(always)]
pub fn mix<S: Simd>(a: u32x16<S>, b: u32x16<S>) -> u32x16<S> {
    let x = a * GOLDEN + b;
    let x = (x ^ (x >> 16)) * 0x7feb_352d;
    let x = (x ^ (x >> 15)) * 0x846c_a68b;
    x ^ (x >> 16)
}

#[inline(always)]
pub fn unit<S: Simd>(bits: u32x16<S>) -> f32x16<S> {
    (bits >> 8).bitcast::<i32x16<S>>().to_float::<f32x16<S>>() * (1.0 / (1 << 24) as f32)
}
