//! The last passes of a transform, on 16 vectors at a time.
//!
//! Passes *down* the vectors leave one residue of 16 points for each lane. A transpose gives each
//! residue a lane, a twist makes their moduli equal, and passes *across* finish them all at once.
//! Each vector then lies within one sixteenth of the circle of frequencies.

use std::array;
use std::sync::LazyLock;

use super::Complex;
use super::butterfly::{Butterfly, root_turns};
use crate::buffer::Aligned;
use crate::simd::Vector;

pub(crate) const TILE_VECTORS: usize = 16;
/// One tile of the narrowest vectors.
pub(crate) const MIN_BINS: usize = 4 * TILE_VECTORS;
/// Bands are equally wide, and run from 0 Hz to Nyquist.
pub(crate) const BANDS: usize = 4;
pub(crate) const BAND_VECTORS: usize = TILE_VECTORS / BANDS;

pub(crate) type Tile<V> = [Complex<V>; TILE_VECTORS];
/// A tile's bins in one band, and in its mirror image past Nyquist.
pub(crate) type Band<V> = [Complex<V>; BAND_VECTORS];
/// A transformed tile.
pub(crate) type Spectrum<V> = [Band<V>; BANDS];
/// Where each band of a tile goes among some [`Band`]s, if it is wanted.
pub(crate) type Places = [Option<usize>; BANDS];

/// The twists for 4, 8 and 16 lanes. One copy serves every transform, and so stays in the cache.
static TWISTS: LazyLock<[Aligned; 3]> = LazyLock::new(|| [4, 8, 16].map(twists));

fn twists(lanes: usize) -> Aligned {
    let mut twists = Aligned::zeroed(2 * lanes * TILE_VECTORS);
    for (point, twists) in twists.chunks_exact_mut(2 * lanes).enumerate() {
        for lane in 0..lanes {
            let turns = (root_at(lane, lanes) * point) as f64 / (lanes * TILE_VECTORS) as f64;
            Complex { re: twists[lane], im: twists[lanes + lane] } = Complex::unit(turns);
        }
    }
    twists
}

/// Which of its `residues` roots a [`TwoPasses`] leaves at `position`.
#[inline(always)]
fn root_at(position: usize, residues: usize) -> usize {
    position / 4 + residues / 4 * (position % 4)
}

/// The transform of one tile.
#[derive(Debug)]
pub(super) struct TileFft {
    down: TwoPasses,
    across: TwoPasses,
    twists: &'static Aligned,
}

impl TileFft {
    /// For a tile modulo `x^n - c`, where `c` is `turns` round the unit circle.
    pub fn new(turns: f64, lanes: usize) -> Self {
        Self {
            down: TwoPasses::new(turns, lanes),
            across: TwoPasses::new(root_turns(turns, lanes, 0), TILE_VECTORS),
            twists: &TWISTS[lanes / 8],
        }
    }

    /// Leaves `tile` spoilt.
    #[inline(always)]
    pub fn forward<V: Vector>(&self, tile: &mut Tile<V>, bands: &mut [Band<V>], places: &Places) {
        let twists = &self.twists.view::<Tile<V>>()[0];
        let mut x = *tile;
        self.down.apply::<V, false>(V::LANES, &mut x);
        *tile = x;
        four_times(
            #[inline(always)]
            |quad| {
                let (vector, lane) = (4 * quad / V::LANES, 4 * quad % V::LANES);
                let points = columns(&tile[vector..], lane, TILE_VECTORS / V::LANES);
                for k in 0..4 {
                    x[4 * quad + k] = points[k] * twists[4 * quad + k];
                }
            },
        );
        self.across.apply::<V, false>(TILE_VECTORS, &mut x);
        for band in 0..BANDS {
            if let Some(place) = places[band] {
                for vector in 0..BAND_VECTORS {
                    bands[place][vector] = x[position_of(band * BAND_VECTORS + vector)];
                }
            }
        }
    }

    /// Takes a [`Spectrum`] back in place, with a gain of its number of bins.
    #[inline(always)]
    pub fn inverse<V: Vector>(&self, tile: &mut Tile<V>) {
        let twists = &self.twists.view::<Tile<V>>()[0];
        let mut x = *tile;
        for vector in 0..TILE_VECTORS {
            x[position_of(vector)] = tile[vector];
        }
        self.across.apply::<V, true>(TILE_VECTORS, &mut x);
        for point in 0..TILE_VECTORS {
            tile[point] = x[point].mul_conjugate(twists[point]);
        }
        four_times(
            #[inline(always)]
            |quad| {
                let (vector, lane) = (4 * quad / V::LANES, 4 * quad % V::LANES);
                let rows = columns(&tile[vector * V::LANES..], lane, 1);
                for k in 0..4 {
                    x[(lane + k) * (TILE_VECTORS / V::LANES) + vector] = rows[k];
                }
            },
        );
        self.down.apply::<V, true>(V::LANES, &mut x);
        *tile = x;
    }
}

/// Where the passes across leave a vector of a [`Spectrum`].
#[inline(always)]
fn position_of(vector: usize) -> usize {
    // Swapping two digits is its own inverse.
    root_at(sixteenth_of(vector), TILE_VECTORS)
}

/// Which sixteenth of the circle a vector of a [`Spectrum`] lies in.
#[inline(always)]
fn sixteenth_of(vector: usize) -> usize {
    [vector / 2, TILE_VECTORS - 1 - vector / 2][vector % 2]
}

/// How many of a [`Spectrum`]'s bins are lower in frequency than one lane of one vector.
#[inline(always)]
pub(super) fn rank_of(vector: usize, lane: usize, lanes: usize) -> usize {
    sixteenth_of(vector) * lanes + root_at(lane, lanes)
}

/// Four lanes, from `lane` on, of vectors that lie `stride` apart, each as a vector.
#[inline(always)]
fn columns<V: Vector>(rows: &[Complex<V>], lane: usize, stride: usize) -> [Complex<V>; 4] {
    let floats: &[f32] = bytemuck::cast_slice(rows);
    let re = V::columns(&floats[lane..], 2 * V::LANES * stride);
    let im = V::columns(&floats[V::LANES + lane..], 2 * V::LANES * stride);
    let mut columns = [Complex::zero(); 4];
    for k in 0..4 {
        columns[k] = Complex { re: re[k], im: im[k] };
    }
    columns
}

/// Splits a tile into 4, 8 or 16 residues: by radix 1, 2 or 4, and then by radix 4.
#[derive(Debug)]
struct TwoPasses {
    first: Butterfly,
    second: [Butterfly; 4],
}

impl TwoPasses {
    fn new(turns: f64, residues: usize) -> Self {
        let radix = residues / 4;
        let second = |root| match root < radix {
            true => Butterfly::new(root_turns(turns, radix, root), 4),
            false => Butterfly::default(),
        };
        Self { first: Butterfly::new(turns, radix), second: array::from_fn(second) }
    }

    #[inline(always)]
    fn apply<V: Vector, const INVERSE: bool>(&self, residues: usize, x: &mut Tile<V>) {
        let radix = residues / 4;
        let (len, stride) = (TILE_VECTORS / radix, TILE_VECTORS / residues);
        if !INVERSE {
            self.first_pass::<V, false>(radix, x);
        }
        four_times(
            #[inline(always)]
            |j| {
                let (root, offset) = (j / stride, j % stride);
                self.second[root].apply_in_place::<V, INVERSE>(4, x, (root * len + offset, stride));
            },
        );
        if INVERSE {
            self.first_pass::<V, true>(radix, x);
        }
    }

    #[inline(always)]
    fn first_pass<V: Vector, const INVERSE: bool>(&self, radix: usize, x: &mut Tile<V>) {
        let stride = TILE_VECTORS / radix;
        four_times(
            #[inline(always)]
            |j| {
                for first in 0..stride / 4 {
                    self.first.apply_in_place::<V, INVERSE>(radix, x, (j + 4 * first, stride));
                }
            },
        );
    }
}

/// A loop that is sure to be unrolled, so that a tile can stay in registers.
#[inline(always)]
fn four_times(mut body: impl FnMut(usize)) {
    body(0);
    body(1);
    body(2);
    body(3);
}
