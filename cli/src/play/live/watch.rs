//! Reads a scene again whenever one of its files changes.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher};
use roomtone::Scene;

/// A save is several steps. It is taken to be over after this long with none.
const QUIET: Duration = Duration::from_millis(80);

/// Each new version of the scene, or what is wrong with it.
pub fn spawn(path: &Path, files: &[PathBuf]) -> Result<Receiver<Result<Scene>>> {
    let (mut watch, (sender, edits)) = (Watch::new(path, files)?, mpsc::channel());
    let thread = std::thread::Builder::new().name("roomtone-watch".into());
    thread
        .spawn(move || while sender.send(watch.next_edit()).is_ok() {})
        .context("cannot start a thread")?;
    Ok(edits)
}

pub struct Watch {
    scene: PathBuf,
    files: Vec<PathBuf>,
    /// Those files, as the system will name them.
    targets: BTreeSet<PathBuf>,
    watcher: Option<RecommendedWatcher>,
    sender: Sender<notify::Result<Event>>,
    events: Receiver<notify::Result<Event>>,
}

impl Watch {
    pub fn new(scene: &Path, files: &[PathBuf]) -> Result<Self> {
        let (sender, events) = mpsc::channel();
        let (scene, files, targets) = (scene.into(), files.into(), BTreeSet::new());
        let mut watch = Self { scene, files, targets, watcher: None, sender, events };
        watch.follow()?;
        Ok(watch)
    }

    /// Waits for a change, and reads the scene.
    pub fn next_edit(&mut self) -> Result<Scene> {
        self.events.iter().find(|event| self.matters(event));
        let mut deadline = Instant::now() + QUIET;
        while let Some(left) = deadline.checked_duration_since(Instant::now())
            && let Ok(event) = self.events.recv_timeout(left)
        {
            if self.matters(&event) {
                deadline = Instant::now() + QUIET;
            }
        }
        // A folder may have appeared, and what is saved into it from now on must not be missed.
        self.follow()?;
        let scene = Scene::load(&self.scene);
        match &scene {
            Ok(scene) => self.files = scene.files().into(),
            // Reading may have stopped short of files that are still needed.
            Err(roomtone::Error::Scene(problems)) => self.files.extend_from_slice(&problems.files),
            Err(_) => {}
        }
        self.files.sort();
        self.files.dedup();
        self.follow()?;
        let scene = scene?;
        super::check_timeline(&scene, &self.scene)?;
        Ok(scene)
    }

    pub fn matters(&self, event: &notify::Result<Event>) -> bool {
        let Ok(event) = event else { return true };
        // Reading the files, as a reload does, is an event too.
        let is_change = !matches!(event.kind, EventKind::Access(_));
        event.need_rescan() || is_change && event.paths.iter().any(|it| self.targets.contains(it))
    }

    /// Watches folders, because an editor that saves by renaming leaves a watched file behind.
    fn follow(&mut self) -> Result<()> {
        // Both a link and what it leads to.
        let names = |file: &PathBuf| [entry(file), file.canonicalize().ok()];
        self.targets = self.files.iter().flat_map(names).flatten().collect();
        let folders: BTreeSet<_> = self.targets.iter().filter_map(|file| file.parent()).collect();
        let mut watcher =
            notify::recommended_watcher(self.sender.clone()).context("cannot watch files")?;
        for folder in &folders {
            let watched = watcher.watch(folder, RecursiveMode::NonRecursive);
            watched.with_context(|| format!("cannot watch {}", folder.display()))?;
        }
        // A folder that is itself moved away takes its files with it.
        self.targets.extend(folders.into_iter().map(PathBuf::from).collect::<Vec<_>>());
        self.watcher = Some(watcher);
        Ok(())
    }
}

/// The entry, in the nearest folder that exists, that is `file` or will lead to it.
fn entry(file: &Path) -> Option<PathBuf> {
    let file = std::path::absolute(file).ok()?;
    file.ancestors().find_map(|path| {
        let folder = path.parent()?.canonicalize().ok().filter(|folder| folder.is_dir())?;
        Some(folder.join(path.file_name()?))
    })
}
