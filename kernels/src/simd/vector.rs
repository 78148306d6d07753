//! The operations that kernels are written in.

use std::ops::{Add, Mul, Sub};

use bytemuck::Pod;

/// Lanes in the widest vector, which is also a cache line.
pub(crate) const MAX_LANES: usize = 16;

const LANE_NUMBERS: [f32; MAX_LANES] =
    [0., 1., 2., 3., 4., 5., 6., 7., 8., 9., 10., 11., 12., 13., 14., 15.];

/// Makes a transparent wrapper round some floats `Pod`, and gives it `+`, `-` and `*`.
macro_rules! vector_basics {
    ([$($generics:tt)*] $Type:ty, |$a:ident, $b:ident| [$add:expr, $sub:expr, $mul:expr]) => {
        // SAFETY: the type holds floats and nothing else.
        unsafe impl<$($generics)*> bytemuck::Zeroable for $Type {}
        // SAFETY: as above.
        unsafe impl<$($generics)*> bytemuck::Pod for $Type {}
        vector_basics!([$($generics)*] $Type, Add::add, |$a, $b| $add);
        vector_basics!([$($generics)*] $Type, Sub::sub, |$a, $b| $sub);
        vector_basics!([$($generics)*] $Type, Mul::mul, |$a, $b| $mul);
    };
    ([$($generics:tt)*] $Type:ty, $Operator:ident::$method:ident, |$a:ident, $b:ident| $body:expr) => {
        impl<$($generics)*> std::ops::$Operator for $Type {
            type Output = Self;
            #[inline(always)]
            fn $method(self, $b: Self) -> Self {
                let $a = self;
                $body
            }
        }
    };
}

/// 4, 8 or 16 lanes of `f32`.
pub(crate) trait Vector:
    Pod + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self>
{
    const LANES: usize = size_of::<Self>() / size_of::<f32>();
    /// The samples that [`taps`](Self::taps) can look up in registers. Most back ends cannot.
    const WINDOW: usize = 0;

    fn splat(value: f32) -> Self;
    fn max(self, other: Self) -> Self;
    fn abs(self) -> Self;
    /// Drops the fraction of lanes that fit an `i32`.
    fn trunc(self) -> Self;
    /// Zeroes the lanes that are NaN or larger in magnitude than `limit`.
    fn zero_beyond(self, limit: Self) -> Self;
    /// The sums of neighbouring lanes: those of `self`, then those of `other`.
    fn add_pairs(self, other: Self) -> Self;
    /// Whole-number lanes as indices, none above `last` whatever the lanes hold.
    fn indices(self, last: u32) -> [u32; MAX_LANES];

    /// Reads four floats for each lane and transposes them: result `k` holds every lane's `k`th.
    ///
    /// # Safety
    /// `address(lane)` must be valid for reading four floats, for each lane.
    unsafe fn load_transposed(address: impl Fn(usize) -> *const f32) -> [Self; 4];

    /// `self * factor + addend`, fused where that is fast.
    #[inline(always)]
    fn mul_add(self, factor: Self, addend: Self) -> Self {
        self * factor + addend
    }

    /// `addend - self * factor`, fused where that is fast.
    #[inline(always)]
    fn neg_mul_add(self, factor: Self, addend: Self) -> Self {
        addend - self * factor
    }

    /// `window[offset + k]` for `k` in `0..4` and each lane's whole-number offset, all of which
    /// must lie within [`Self::WINDOW`].
    #[inline(always)]
    fn taps(_window: &[f32], _offsets: Self) -> [Self; 4] {
        unreachable!("this back end has no window")
    }

    /// The first four columns of `LANES` rows that lie `stride` apart.
    #[inline(always)]
    fn columns(rows: &[f32], stride: usize) -> [Self; 4] {
        Self::columns_of_few(rows, stride, Self::LANES)
    }

    /// As [`columns`](Self::columns), of only `count` rows. Spare lanes repeat the last.
    #[inline(always)]
    fn columns_of_few(rows: &[f32], stride: usize, count: usize) -> [Self; 4] {
        let last = count.clamp(1, Self::LANES) - 1;
        assert!(last.saturating_mul(stride).saturating_add(4) <= rows.len());
        // SAFETY: the last row's four floats end within `rows`, as just checked.
        unsafe {
            Self::load_transposed(
                #[inline(always)]
                |lane| rows.as_ptr().add(lane.min(last) * stride),
            )
        }
    }

    /// Swaps rows and columns of the first `LANES` vectors.
    #[inline(always)]
    fn transpose(rows: &[Self; MAX_LANES], columns: &mut [Self; MAX_LANES]) {
        let rows: &[f32] = bytemuck::cast_slice(rows);
        for first in (0..Self::LANES).step_by(4) {
            columns[first..first + 4].copy_from_slice(&Self::columns(&rows[first..], Self::LANES));
        }
    }

    #[inline(always)]
    fn zero() -> Self {
        Self::zeroed()
    }

    /// 0, 1, 2 and so on.
    #[inline(always)]
    fn lane_numbers() -> Self {
        Self::load(&LANE_NUMBERS)
    }

    #[inline(always)]
    fn lanes(&self) -> &[f32] {
        bytemuck::cast_slice(std::slice::from_ref(self))
    }

    #[inline(always)]
    fn lanes_mut(&mut self) -> &mut [f32] {
        bytemuck::cast_slice_mut(std::slice::from_mut(self))
    }

    #[inline(always)]
    fn load(samples: &[f32]) -> Self {
        let samples = &samples[..Self::LANES];
        // SAFETY: the slice is one vector long, and any bits are a valid vector.
        unsafe { samples.as_ptr().cast::<Self>().read_unaligned() }
    }

    #[inline(always)]
    fn store(self, samples: &mut [f32]) {
        let samples = &mut samples[..Self::LANES];
        // SAFETY: the slice is one vector long.
        unsafe { samples.as_mut_ptr().cast::<Self>().write_unaligned(self) }
    }

    /// Loads as many lanes as there are samples, and zeroes the rest.
    #[inline(always)]
    fn load_some(samples: &[f32]) -> Self {
        if samples.len() >= Self::LANES {
            return Self::load(samples);
        }
        let mut vector = Self::zero();
        vector.lanes_mut()[..samples.len()].copy_from_slice(samples);
        vector
    }

    /// Stores as many lanes as fit.
    #[inline(always)]
    fn store_some(self, samples: &mut [f32]) {
        if samples.len() >= Self::LANES {
            self.store(samples);
        } else {
            let spilled = self;
            samples.copy_from_slice(&spilled.lanes()[..samples.len()]);
        }
    }

    /// Silences NaN, infinity, and samples so large that sums of them could overflow.
    #[inline(always)]
    fn sanitized(self) -> Self {
        self.zero_beyond(Self::splat(1e15))
    }
}

/// A stretch of some samples for each of `N` frames, checked against their bounds a vector at a
/// time.
pub(crate) struct Stretches<'a, const N: usize> {
    samples: &'a [f32],
    starts: [u32; N],
    len: usize,
}

impl<'a, const N: usize> Stretches<'a, N> {
    #[inline(always)]
    pub fn new(samples: &'a [f32], len: usize) -> Self {
        assert!(len <= samples.len());
        Self { samples, starts: [0; N], len }
    }

    /// Sets a vector of `starts`, which are whole numbers, from `frame` on. One that is too late is
    /// moved back to fit.
    #[inline(always)]
    pub fn set<V: Vector>(&mut self, frame: usize, starts: V) {
        let starts = starts.indices((self.samples.len() - self.len) as u32);
        self.starts[frame..][..V::LANES].copy_from_slice(&starts[..V::LANES]);
    }

    #[inline(always)]
    pub fn of(&self, frame: usize) -> &'a [f32] {
        let start = self.starts[frame] as usize;
        // SAFETY: `new` and `set` leave every start at least `len` from the end.
        unsafe { self.samples.get_unchecked(start..start + self.len) }
    }

    /// The first four samples of a vector of stretches, from `frame` on, transposed.
    #[inline(always)]
    pub fn columns<V: Vector>(&self, frame: usize) -> [V; 4] {
        assert!(self.len >= 4 && frame <= N - V::LANES);
        // SAFETY: each stretch has four floats, as just checked.
        unsafe {
            V::load_transposed(
                #[inline(always)]
                |lane| self.of(frame + lane).as_ptr(),
            )
        }
    }
}

/// Replaces each vector of `output` with `step(input, output)`, in order.
#[inline(always)]
pub(crate) fn update_from<V: Vector>(
    input: &[f32],
    output: &mut [f32],
    mut step: impl FnMut(V, V) -> V,
) {
    update_each_from(
        input,
        [output],
        #[inline(always)]
        |input, [output]| [step(input, output)],
    );
}

/// As [`update_from`], for several outputs at once.
#[inline(always)]
pub(crate) fn update_each_from<V: Vector, const N: usize>(
    input: &[f32],
    outputs: [&mut [f32]; N],
    mut step: impl FnMut(V, [V; N]) -> [V; N],
) {
    for output in &outputs {
        assert_eq!(input.len(), output.len(), "input and output differ in length");
    }
    let (mut vectors, whole) = ([V::zero(); N], input.len() / V::LANES * V::LANES);
    for start in (0..input.len() / V::LANES).map(|vector| vector * V::LANES) {
        // SAFETY: every slice is as long as `input`, which has a whole vector from `start` on.
        unsafe {
            for n in 0..N {
                vectors[n] = V::load(outputs[n].get_unchecked(start..start + V::LANES));
            }
            vectors = step(V::load(input.get_unchecked(start..start + V::LANES)), vectors);
            for n in 0..N {
                vectors[n].store(outputs[n].get_unchecked_mut(start..start + V::LANES));
            }
        }
    }
    if whole < input.len() {
        for n in 0..N {
            vectors[n] = V::load_some(&outputs[n][whole..]);
        }
        vectors = step(V::load_some(&input[whole..]), vectors);
        for n in 0..N {
            vectors[n].store_some(&mut outputs[n][whole..]);
        }
    }
}

/// Replaces each vector of `samples` with `step` of it, in order.
#[inline(always)]
pub(crate) fn update<V: Vector>(samples: &mut [f32], mut step: impl FnMut(V) -> V) {
    let (whole, last) = samples.split_at_mut(samples.len() / V::LANES * V::LANES);
    for samples in whole.chunks_exact_mut(V::LANES) {
        step(V::load(samples)).store(samples);
    }
    if !last.is_empty() {
        step(V::load_some(last)).store_some(last);
    }
}

// SAFETY: two fields of one `Pod` type, laid out in order, leave no padding.
unsafe impl<V: Vector> bytemuck::Zeroable for crate::fft::Complex<V> {}
// SAFETY: as above.
unsafe impl<V: Vector> Pod for crate::fft::Complex<V> {}
