use std::f64::consts::TAU;
use std::ops::{Add, Mul, Sub};

use crate::simd::Vector;

/// A vector of real parts, then a vector of imaginary parts, so that products need no shuffle.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub(crate) struct Complex<T> {
    pub re: T,
    pub im: T,
}

impl Complex<f32> {
    /// The point `turns` of the way round the unit circle.
    pub fn unit(turns: f64) -> Self {
        let (sin, cos) = (turns * TAU).sin_cos();
        Self { re: cos as f32, im: sin as f32 }
    }
}

impl<V: Vector> Complex<V> {
    #[inline(always)]
    pub fn zero() -> Self {
        Self { re: V::zero(), im: V::zero() }
    }

    #[inline(always)]
    pub fn splat(value: Complex<f32>) -> Self {
        Self { re: V::splat(value.re), im: V::splat(value.im) }
    }

    /// `self * factor + sum`.
    #[inline(always)]
    pub fn mul_add(self, factor: Self, sum: Self) -> Self {
        Self {
            re: self.im.neg_mul_add(factor.im, self.re.mul_add(factor.re, sum.re)),
            im: self.im.mul_add(factor.re, self.re.mul_add(factor.im, sum.im)),
        }
    }

    /// `self` times the conjugate of `factor`.
    #[inline(always)]
    pub fn mul_conjugate(self, factor: Self) -> Self {
        Self {
            re: self.im.mul_add(factor.im, self.re * factor.re),
            im: self.re.neg_mul_add(factor.im, self.im * factor.re),
        }
    }
}

impl<V: Vector> Add for Complex<V> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { re: self.re + other.re, im: self.im + other.im }
    }
}

impl<V: Vector> Sub for Complex<V> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { re: self.re - other.re, im: self.im - other.im }
    }
}

impl<V: Vector> Mul for Complex<V> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: Self) -> Self {
        Self {
            re: self.im.neg_mul_add(factor.im, self.re * factor.re),
            im: self.im.mul_add(factor.re, self.re * factor.im),
        }
    }
}
