//! What every CPU of the target has (SSE2, wasm SIMD), through `wide`.

use std::array::from_fn;

use wide::f32x4;

use super::{MAX_LANES, Vector};

#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Baseline(f32x4);

vector_basics!([] Baseline, |a, b| [Self(a.0 + b.0), Self(a.0 - b.0), Self(a.0 * b.0)]);

impl Vector for Baseline {
    #[inline(always)]
    fn splat(value: f32) -> Self {
        Self(f32x4::splat(value))
    }
    #[inline(always)]
    fn max(self, other: Self) -> Self {
        Self(self.0.fast_max(other.0))
    }
    #[inline(always)]
    fn abs(self) -> Self {
        Self(self.0.abs())
    }
    #[inline(always)]
    fn trunc(self) -> Self {
        Self(self.0.fast_trunc_int().round_float())
    }
    #[inline(always)]
    fn zero_beyond(self, limit: Self) -> Self {
        Self(self.0 & self.0.abs().simd_le(limit.0))
    }
    #[inline(always)]
    fn add_pairs(self, other: Self) -> Self {
        let (a, b) = (self.0.to_array(), other.0.to_array());
        Self(f32x4::from([a[0], a[2], b[0], b[2]]) + f32x4::from([a[1], a[3], b[1], b[3]]))
    }
    #[inline(always)]
    fn indices(self, last: u32) -> [u32; MAX_LANES] {
        let whole = self.0.fast_trunc_int().to_array();
        from_fn(|lane| (whole[lane % 4] as u32).min(last))
    }
    #[inline(always)]
    unsafe fn load_transposed(address: impl Fn(usize) -> *const f32) -> [Self; 4] {
        // SAFETY: the caller vouches for four floats at each address.
        let rows = from_fn(|lane| unsafe { address(lane).cast::<f32x4>().read_unaligned() });
        f32x4::transpose(rows).map(Self)
    }
}
