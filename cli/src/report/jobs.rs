//! Which thread ran what, and when.

use std::collections::BTreeMap;
use std::time::Duration;

use roomtone::{Engine, JobKind, JobSpan};
use serde::Serialize;

use super::{Columns, rounded};

/// Of one block. The longest are kept.
const MOST_SPANS: usize = 128;

#[derive(Serialize)]
pub struct Jobs {
    #[serde(skip)]
    columns: Columns,
    /// By thread, the microseconds that it spent in jobs in each column.
    busy: BTreeMap<usize, Vec<f32>>,
    slowest: Block,
}

/// The jobs of one block.
#[derive(Clone, Default, Serialize)]
pub struct Block {
    frame: u64,
    micros: f64,
    /// How many ran, which may be more than are listed.
    count: usize,
    /// Thread, kind, and start and length in microseconds.
    spans: Vec<(usize, &'static str, f64, f64)>,
}

impl Jobs {
    pub fn new(columns: Columns) -> Self {
        Self { columns, busy: BTreeMap::new(), slowest: Block::default() }
    }

    pub fn add(&mut self, engine: &Engine, frame: u64, took: Duration) -> Block {
        let mut spans: Vec<_> = engine.job_spans().collect();
        for span in &spans {
            let busy =
                self.busy.entry(span.thread).or_insert_with(|| vec![0.0; self.columns.count]);
            busy[self.columns.at(frame)] += micros(span.duration) as f32;
        }
        let (count, first) =
            (spans.len(), spans.iter().map(|span| span.start).min().unwrap_or_default());
        spans.sort_by_key(|span| std::cmp::Reverse(span.duration));
        let entry = |span: &JobSpan| {
            (span.thread, kind(span.kind), micros(span.start - first), micros(span.duration))
        };
        let spans = spans.iter().take(MOST_SPANS).map(entry).collect();
        let block = Block { frame, micros: micros(took), count, spans };
        if block.micros > self.slowest.micros {
            self.slowest = block.clone();
        }
        block
    }
}

fn micros(time: Duration) -> f64 {
    rounded(time.as_secs_f32() * 1e6)
}

fn kind(kind: JobKind) -> &'static str {
    match kind {
        JobKind::Voices => "voices",
        JobKind::Bus => "bus",
        JobKind::Reverb => "reverb",
        JobKind::Link => "link",
        _ => "other",
    }
}
