//! The instruction sets that are detected at run time, through `pulp`.

use super::{MAX_LANES, Vector};

/// A `pulp` instruction set, with the shuffles that `pulp` lacks. See [`Vector`] for each.
pub(crate) trait InstructionSet: pulp::Simd {
    /// Claims that the CPU has this set. Only `dispatch!` names an implementor, and only for a
    /// `Simd` value, which exists only once its set was detected.
    const TOKEN: Self;
    const WINDOW: usize = 0;

    fn truncate(lanes: Self::f32s) -> Self::f32s;
    fn whole_numbers(lanes: Self::f32s) -> Self::u32s;
    fn add_pairs(a: Self::f32s, b: Self::f32s) -> Self::f32s;
    unsafe fn load_transposed(address: impl Fn(usize) -> *const f32) -> [Self::f32s; 4];

    #[inline(always)]
    fn taps(_window: &[f32], _offsets: Self::f32s) -> [Self::f32s; 4] {
        unreachable!("this set has no window")
    }
}

#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Dispatched<S: InstructionSet>(S::f32s);

vector_basics!([S: InstructionSet] Dispatched<S>, |a, b| [
    Self(S::TOKEN.add_f32s(a.0, b.0)),
    Self(S::TOKEN.sub_f32s(a.0, b.0)),
    Self(S::TOKEN.mul_f32s(a.0, b.0))
]);

impl<S: InstructionSet> Vector for Dispatched<S> {
    const WINDOW: usize = S::WINDOW;

    #[inline(always)]
    fn splat(value: f32) -> Self {
        Self(S::TOKEN.splat_f32s(value))
    }
    #[inline(always)]
    fn mul_add(self, factor: Self, addend: Self) -> Self {
        Self(S::TOKEN.mul_add_f32s(self.0, factor.0, addend.0))
    }
    #[inline(always)]
    fn neg_mul_add(self, factor: Self, addend: Self) -> Self {
        Self(S::TOKEN.negate_mul_add_f32s(self.0, factor.0, addend.0))
    }
    #[inline(always)]
    fn max(self, other: Self) -> Self {
        Self(S::TOKEN.max_f32s(self.0, other.0))
    }
    #[inline(always)]
    fn abs(self) -> Self {
        Self(S::TOKEN.abs_f32s(self.0))
    }
    #[inline(always)]
    fn trunc(self) -> Self {
        Self(S::truncate(self.0))
    }
    #[inline(always)]
    fn zero_beyond(self, limit: Self) -> Self {
        let within = S::TOKEN.less_than_or_equal_f32s(self.abs().0, limit.0);
        // This changes no lane that is kept. Without it, work in place is compiled to masked
        // stores, which are several times slower on some CPUs.
        let kept = self.max(Self::zero() - limit);
        Self(S::TOKEN.select_f32s(within, kept.0, Self::zero().0))
    }
    #[inline(always)]
    fn add_pairs(self, other: Self) -> Self {
        Self(S::add_pairs(self.0, other.0))
    }
    #[inline(always)]
    fn indices(self, last: u32) -> [u32; MAX_LANES] {
        let clamped = [S::TOKEN.min_u32s(S::whole_numbers(self.0), S::TOKEN.splat_u32s(last))];
        let mut indices = [0; MAX_LANES];
        indices[..Self::LANES].copy_from_slice(bytemuck::cast_slice(&clamped));
        indices
    }
    #[inline(always)]
    unsafe fn load_transposed(address: impl Fn(usize) -> *const f32) -> [Self; 4] {
        // SAFETY: the caller's promise is passed on.
        bytemuck::cast(unsafe { S::load_transposed(address) })
    }
    #[inline(always)]
    fn taps(window: &[f32], offsets: Self) -> [Self; 4] {
        bytemuck::cast(S::taps(window, offsets.0))
    }
}
