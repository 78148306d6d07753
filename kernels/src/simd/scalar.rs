//! Plain Rust with no intrinsics, four samples at a time.

use std::array::from_fn;

use super::{MAX_LANES, Vector};

#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Scalar([f32; 4]);

vector_basics!([] Scalar, |a, b| [
    a.zip(b, |a, b| a + b),
    a.zip(b, |a, b| a - b),
    a.zip(b, |a, b| a * b)
]);

impl Scalar {
    #[inline(always)]
    fn zip(self, other: Self, combine: impl Fn(f32, f32) -> f32) -> Self {
        Self(from_fn(|lane| combine(self.0[lane], other.0[lane])))
    }
}

impl Vector for Scalar {
    #[inline(always)]
    fn splat(value: f32) -> Self {
        Self([value; 4])
    }
    #[inline(always)]
    fn max(self, other: Self) -> Self {
        self.zip(other, f32::max)
    }
    #[inline(always)]
    fn abs(self) -> Self {
        Self(self.0.map(f32::abs))
    }
    #[inline(always)]
    fn trunc(self) -> Self {
        Self(self.0.map(|lane| lane as i32 as f32))
    }
    #[inline(always)]
    fn zero_beyond(self, limit: Self) -> Self {
        self.zip(limit, |lane, limit| if lane.abs() <= limit { lane } else { 0.0 })
    }
    #[inline(always)]
    fn add_pairs(self, other: Self) -> Self {
        let (a, b) = (self.0, other.0);
        Self([a[0] + a[1], a[2] + a[3], b[0] + b[1], b[2] + b[3]])
    }
    #[inline(always)]
    fn indices(self, last: u32) -> [u32; MAX_LANES] {
        from_fn(|lane| (self.0[lane % 4] as u32).min(last))
    }
    #[inline(always)]
    unsafe fn load_transposed(address: impl Fn(usize) -> *const f32) -> [Self; 4] {
        // SAFETY: the caller vouches for four floats at each address.
        from_fn(|k| Self(from_fn(|lane| unsafe { *address(lane).add(k) })))
    }
}
