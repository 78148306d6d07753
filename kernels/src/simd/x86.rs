//! Shuffles for AVX2 and AVX-512.

use std::arch::x86_64::*;

use bytemuck::cast;
use pulp::x86::{V3, V4};

use super::InstructionSet;

/// Transposes the 4 x 4 matrix in each 128-bit part of four vectors.
macro_rules! transpose_quads {
    ($rows:expr, $shuffle:ident) => {{
        let [a, b, c, d] = $rows;
        let (ab01, ab23) = ($shuffle::<0x44>(a, b), $shuffle::<0xee>(a, b));
        let (cd01, cd23) = ($shuffle::<0x44>(c, d), $shuffle::<0xee>(c, d));
        [
            $shuffle::<0x88>(ab01, cd01),
            $shuffle::<0xdd>(ab01, cd01),
            $shuffle::<0x88>(ab23, cd23),
            $shuffle::<0xdd>(ab23, cd23),
        ]
    }};
}

impl InstructionSet for V3 {
    // SAFETY: see the trait.
    const TOKEN: Self = unsafe { Self::new_unchecked() };

    #[inline(always)]
    fn truncate(lanes: Self::f32s) -> Self::f32s {
        Self::TOKEN.truncate_f32x8(lanes)
    }

    #[inline(always)]
    fn whole_numbers(lanes: Self::f32s) -> Self::u32s {
        cast(Self::TOKEN.avx._mm256_cvttps_epi32(cast(lanes)))
    }

    #[inline(always)]
    fn add_pairs(a: Self::f32s, b: Self::f32s) -> Self::f32s {
        let Self { avx, avx2, .. } = Self::TOKEN;
        let even = avx._mm256_shuffle_ps::<0x88>(cast(a), cast(b));
        let odd = avx._mm256_shuffle_ps::<0xdd>(cast(a), cast(b));
        cast(avx2._mm256_permute4x64_pd::<0xd8>(cast(avx._mm256_add_ps(even, odd))))
    }

    #[inline(always)]
    unsafe fn load_transposed(address: impl Fn(usize) -> *const f32) -> [Self::f32s; 4] {
        // SAFETY: `TOKEN` vouches for the instructions, and the caller for the addresses.
        unsafe {
            let mut rows = [_mm256_setzero_ps(); 4];
            for row in 0..4 {
                rows[row] = _mm256_loadu2_m128(address(row + 4), address(row));
            }
            cast(transpose_quads!(rows, _mm256_shuffle_ps))
        }
    }
}

impl InstructionSet for V4 {
    // SAFETY: see the trait.
    const TOKEN: Self = unsafe { Self::new_unchecked() };
    const WINDOW: usize = 34;

    #[inline(always)]
    fn truncate(lanes: Self::f32s) -> Self::f32s {
        cast(Self::TOKEN.avx512f._mm512_roundscale_ps::<0x0b>(cast(lanes)))
    }

    #[inline(always)]
    fn whole_numbers(lanes: Self::f32s) -> Self::u32s {
        cast(Self::TOKEN.avx512f._mm512_cvttps_epi32(cast(lanes)))
    }

    #[inline(always)]
    fn add_pairs(a: Self::f32s, b: Self::f32s) -> Self::f32s {
        const EVEN: [u32; 16] = [0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30];
        const ODD: [u32; 16] = [1, 3, 5, 7, 9, 11, 13, 15, 17, 19, 21, 23, 25, 27, 29, 31];
        let avx = Self::TOKEN.avx512f;
        let even = avx._mm512_permutex2var_ps(cast(a), cast(EVEN), cast(b));
        let odd = avx._mm512_permutex2var_ps(cast(a), cast(ODD), cast(b));
        cast(avx._mm512_add_ps(even, odd))
    }

    #[inline(always)]
    unsafe fn load_transposed(address: impl Fn(usize) -> *const f32) -> [Self::f32s; 4] {
        // SAFETY: `TOKEN` vouches for the instructions, and the caller for the addresses.
        unsafe {
            let mut rows = [_mm512_setzero_ps(); 4];
            for row in 0..4 {
                let mut quads = _mm512_castps128_ps512(_mm_loadu_ps(address(row)));
                quads = _mm512_insertf32x4::<1>(quads, _mm_loadu_ps(address(row + 4)));
                quads = _mm512_insertf32x4::<2>(quads, _mm_loadu_ps(address(row + 8)));
                rows[row] = _mm512_insertf32x4::<3>(quads, _mm_loadu_ps(address(row + 12)));
            }
            cast(transpose_quads!(rows, _mm512_shuffle_ps))
        }
    }

    #[inline(always)]
    fn taps(window: &[f32], offsets: Self::f32s) -> [Self::f32s; 4] {
        let avx = Self::TOKEN.avx512f;
        let window = &window[..Self::WINDOW];
        let at = avx._mm512_cvttps_epi32(cast(offsets));
        let next = avx._mm512_add_epi32(at, avx._mm512_set1_epi32(1));
        let mut taps = [avx._mm512_setzero_ps(); 4];
        for k in 0..4 {
            let [low, high]: [__m512; 2] = cast(window[k & 2..].as_chunks::<32>().0[0]);
            taps[k] = avx._mm512_permutex2var_ps(low, [at, next][k & 1], high);
        }
        cast(taps)
    }
}
