//! zita-convolver, through the shim in `zita.cpp`.
#![allow(unsafe_code)]

use std::ffi::{c_int, c_void};
use std::sync::LazyLock;
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use roomtone_benches::Candidate;
use roomtone_workloads::{Convolution, Inputs, Workload};

pub const MAX_PARTITION: usize = 8_192;
const MIN_PARTITION: usize = 64;

foreign!(Shim {
    fn zita_new(u32, u32, u32, u32, bool) -> *mut c_void;
    fn zita_set_response(*mut c_void, u32, *const f32, u32) -> c_int;
    fn zita_start(*mut c_void) -> c_int;
    fn zita_process(*mut c_void, u32, u32, *const f32, *mut f32);
    fn zita_free(*mut c_void);
});

static SHIM: LazyLock<Result<Shim, libloading::Error>> =
    // SAFETY: The build script makes this library from `zita.cpp`, which has those signatures.
    LazyLock::new(|| unsafe { Shim::load(env!("ZITA_SHIM").as_ref()) });

/// Its longest partitions, with and without its vector mode. There are none for work that it can
/// only do with a delay.
pub fn candidates(work: &Convolution) -> Vec<Candidate<'_>> {
    let block = work.block;
    let mut candidates: Vec<Candidate> = Vec::new();
    if work.calls != [block] || !block.is_power_of_two() || block < MIN_PARTITION {
        return candidates;
    }
    let mut sizes = Vec::from([2_048, 4_096, MAX_PARTITION].map(|longest| longest.max(block)));
    if work.blocks_to_fill() <= 64 {
        sizes.insert(0, block);
    }
    sizes.dedup();
    for longest in sizes {
        for vector in [false, true] {
            let name =
                format!("partitions to {longest}{}", if vector { ", vector mode" } else { "" });
            candidates.push((name, Box::new(move || Zita::new(work, longest, vector)?.start())));
        }
    }
    candidates
}

pub struct Zita {
    shim: &'static Shim,
    handle: *mut c_void,
    instances: u32,
    block: u32,
    inputs: Inputs,
    output: Vec<f32>,
}

impl Zita {
    pub fn new(work: &Convolution, longest: usize, vector: bool) -> Result<Self> {
        let shim = SHIM.as_ref().map_err(|cause| anyhow!("cannot load zita-convolver: {cause}"))?;
        let (instances, block) = (work.responses.len() as u32, work.block as u32);
        let taps = work.blocks_to_fill() as u32 * block;
        // SAFETY: It checks its arguments, and returns null if it refuses them.
        let handle = unsafe { (shim.zita_new)(instances, taps, block, longest as u32, vector) };
        ensure!(!handle.is_null(), "zita-convolver refuses these sizes");
        let output = vec![0.0; work.responses.len() * work.block];
        let zita = Self { shim, handle, instances, block, inputs: work.inputs(), output };
        for (instance, taps) in (0..).zip(&work.responses) {
            // SAFETY: The handle is live, and it only reads that many taps.
            let status = unsafe {
                (shim.zita_set_response)(handle, instance, taps.as_ptr(), taps.len() as u32)
            };
            ensure!(status == 0, "zita-convolver refuses a response");
        }
        Ok(zita)
    }

    fn start(mut self) -> Result<Box<dyn Workload>> {
        // SAFETY: The handle is live.
        let status = unsafe { (self.shim.zita_start)(self.handle) };
        ensure!(status == 0, "zita-convolver did not start");
        // It loses work that it is given before its threads are up.
        self.settle();
        self.settle();
        Ok(Box::new(self))
    }
}

impl Workload for Zita {
    fn render(&mut self) -> &[f32] {
        let (input, output) = (self.inputs.advance().as_ptr(), self.output.as_mut_ptr());
        // SAFETY: The handle is live, and both buffers hold a block for each instance.
        unsafe { (self.shim.zita_process)(self.handle, self.instances, self.block, input, output) };
        &self.output
    }

    /// It has no way to wait for its threads. Whatever runs past this goes uncounted, in its favour.
    fn settle(&mut self) {
        std::thread::sleep(Duration::from_micros(4_000 + 500 * u64::from(self.instances)));
    }
}

impl Drop for Zita {
    fn drop(&mut self) {
        // SAFETY: The handle is live, and is not used again.
        unsafe { (self.shim.zita_free)(self.handle) };
    }
}
