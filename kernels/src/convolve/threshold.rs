//! Cuts each band of a response short where it has died away.

/// Partitions over which a cut band fades out.
const FADE: usize = 4;

/// The gain of `partition` in a band of `whole` partitions that keeps only `kept`.
pub(super) fn fade(partition: usize, kept: usize, whole: usize) -> f32 {
    if kept == whole {
        return 1.0;
    }
    let steps = FADE.min(kept / 4) + 1;
    (kept.saturating_sub(partition) as f32 / steps as f32).min(1.0)
}

/// How many partitions each band keeps, so that the fewest remain and the energy of what changes,
/// fades included, is at most `share` of the whole. `energies` is by band, then by partition.
pub(super) fn kept_partitions(energies: &[Vec<f64>], share: f64) -> Vec<usize> {
    let budget = share * energies.iter().flatten().sum::<f64>();
    // A band's bins alternate with those of its mirror image. Cutting one without the other
    // would fold the block over in time, so they are cut as a pair.
    let bands = energies.len();
    let pair = |band: usize| {
        let mirror = &energies[bands - 1 - band];
        let weight = click_weight((band as f64 + 0.5) / bands as f64);
        let both = energies[band].iter().zip(mirror).map(|(a, b)| weight * (a + b));
        losses_by_length(&both.collect::<Vec<_>>())
    };
    let losses: Vec<Vec<f64>> = (0..bands.div_ceil(2)).map(pair).collect();
    // At the best cut, one more partition saves the same energy in every band. Find that price.
    let cut_at = |price: f64| -> Vec<usize> {
        let cheapest = |losses: &Vec<f64>| {
            let costs =
                losses.iter().enumerate().map(|(kept, loss)| (loss + price * kept as f64, kept));
            costs.fold((f64::INFINITY, 0), |best, next| if next.0 < best.0 { next } else { best }).1
        };
        losses.iter().map(cheapest).collect()
    };
    let mut best = cut_at(0.0);
    let (mut low, mut high) = (budget * 1e-9, budget);
    for _ in 0..14 {
        let price = (low * high).sqrt();
        let kept = cut_at(price);
        if kept.iter().zip(&losses).map(|(&kept, losses)| losses[kept]).sum::<f64>() <= budget {
            (low, best) = (price, kept);
        } else {
            high = price;
        }
    }
    (0..bands).map(|band| best[band.min(bands - 1 - band)]).collect()
}

/// How many times over a loss counts at `frequency`, a share of the rate. A block's edges spread a
/// low note upwards, falling by 6 dB an octave, and what a cut takes from that is heard as ticks.
fn click_weight(frequency: f64) -> f64 {
    1.0 + (0.7 / frequency).powi(2)
}

/// The energy lost by keeping 0, 1, 2 and so on of a band's partitions.
fn losses_by_length(energies: &[f64]) -> Vec<f64> {
    let mut losses = vec![0.0; energies.len() + 1];
    let mut dropped = 0.0;
    for kept in (0..energies.len()).rev() {
        dropped += energies[kept];
        let faded = (kept.saturating_sub(FADE)..kept).map(|partition| {
            energies[partition] * f64::from(1.0 - fade(partition, kept, energies.len())).powi(2)
        });
        losses[kept] = dropped + faded.sum::<f64>();
    }
    losses
}
