//! What this computer is.

use roomtone::Simd;
use serde::{Deserialize, Serialize};
use sysinfo::{CpuRefreshKind, RefreshKind, System};

#[derive(Debug, Serialize, Deserialize)]
pub struct Machine {
    pub cpu: String,
    pub os: String,
    /// Physical, and usable by this process.
    pub cores: usize,
    pub caches: Vec<Cache>,
    pub simd: Vec<String>,
    pub default_simd: String,
}

/// One instance of a cache that holds data.
#[derive(Debug, Serialize, Deserialize)]
pub struct Cache {
    pub level: u8,
    pub kib: usize,
}

impl Machine {
    pub fn detect() -> Self {
        let system =
            System::new_with_specifics(RefreshKind::nothing().with_cpu(CpuRefreshKind::nothing()));
        let cpu = system.as_ref().ok().and_then(|system| system.cpus().first());
        let brand = cpu.map(|cpu| cpu.brand().trim()).filter(|it| !it.is_empty());
        Self {
            cpu: brand.unwrap_or(std::env::consts::ARCH).into(),
            os: std::env::consts::OS.into(),
            cores: roomtone::usable_cores(),
            caches: caches(),
            simd: Simd::available().map(|simd| simd.name().into()).collect(),
            default_simd: Simd::default().name().into(),
        }
    }

    pub fn describe_caches(&self) -> String {
        let describe = |cache: &Cache| format!("L{} {} KiB", cache.level, cache.kib);
        let caches: Vec<_> = self.caches.iter().map(describe).collect();
        if caches.is_empty() { "caches unknown".into() } else { caches.join(", ") }
    }
}

#[cfg(target_arch = "x86_64")]
fn caches() -> Vec<Cache> {
    let all = raw_cpuid::CpuId::new().get_cache_parameters().into_iter().flatten();
    all.filter(|it| it.cache_type() != raw_cpuid::CacheType::Instruction)
        .map(|it| {
            let lines = it.associativity() * it.physical_line_partitions() * it.sets();
            Cache { level: it.level(), kib: lines * it.coherency_line_size() / 1_024 }
        })
        .collect()
}

/// Only Linux lists them.
#[cfg(not(target_arch = "x86_64"))]
fn caches() -> Vec<Cache> {
    let cache = |index: usize| {
        let folder = format!("/sys/devices/system/cpu/cpu0/cache/index{index}");
        let read = |name: &str| std::fs::read_to_string(format!("{folder}/{name}")).ok();
        read("type").filter(|kind| kind.trim() != "Instruction")?;
        let kib = read("size")?.trim().strip_suffix('K')?.parse().ok()?;
        Some(Cache { level: read("level")?.trim().parse().ok()?, kib })
    };
    (0..8).filter_map(cache).collect()
}
