//! Lends an engine the threads of a game's own job system, in both of the shapes that those come
//! in, and checks that the sound does not change. See `docs/jobs.md`.

use std::error::Error;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::thread::{self, Thread};
use std::time::Duration;

use crossbeam_queue::ArrayQueue;
use roomtone::{Clip, Config, Engine, Play, Relay, Reverb, Room, Scheduler, Shape, Sound, Work};

const WORKERS: usize = 3;

/// Only so that the example can tell that it was asked.
static REQUESTS: AtomicUsize = AtomicUsize::new(0);

/// A job system that can be asked for a worker without blocking: a lock-free queue and a wake.
struct Pool {
    queue: Arc<ArrayQueue<Work>>,
    workers: Vec<Thread>,
}

impl Pool {
    fn start() -> Self {
        let queue = Arc::new(ArrayQueue::<Work>::new(WORKERS));
        let start_worker = |_| {
            let queue = queue.clone();
            let worker = thread::spawn(move || {
                loop {
                    queue.pop().map_or_else(thread::park, |work| work.help());
                }
            });
            worker.thread().clone()
        };
        Self { workers: (0..WORKERS).map(start_worker).collect(), queue }
    }
}

impl Scheduler for Pool {
    fn threads(&self) -> usize {
        WORKERS + 1
    }

    fn request(&self, work: &Work, workers: usize) {
        REQUESTS.fetch_add(1, Relaxed);
        for worker in &self.workers[..workers] {
            // A request that does not fit is dropped: the audio thread does the jobs itself.
            let _ = self.queue.push(work.clone());
            worker.unpark();
        }
    }

    /// Asks with every block, however light. A game should leave this out.
    fn work_per_thread(&self) -> Duration {
        Duration::ZERO
    }
}

/// A job system that blocks until its tasks are done. The relay calls it off the audio thread.
fn parallel_for(count: usize, task: &(dyn Fn() + Sync)) {
    thread::scope(|scope| {
        for _ in 0..count {
            scope.spawn(task);
        }
    });
}

/// A second of 200 voices in a hall.
fn render(config: Config) -> roomtone::Result<Vec<f32>> {
    let (mut engine, mut renderer) = Engine::new(config)?;
    let hall = engine.add_reverb(Reverb::synthetic(2.0))?;
    engine.add_room(Room::new(Shape::cuboid([-20.0; 3], [20.0; 3])?).reverb(hall))?;
    let saw = Clip::mono((0..240).map(|n| n as f32 / 12_000.0 - 0.01).collect(), 48_000)?;
    let hum = engine.add_sound(Sound::new(saw).looping(true).random_semitones(12.0))?;
    for n in 0..200 {
        engine.play(hum, Play::at([n as f32 * 0.1 - 10.0, 0.0, -3.0]))?;
    }

    let mut samples = vec![0.0; 2 * 48_000];
    for frame in samples.chunks_mut(2 * 800) {
        engine.update();
        renderer.render(frame);
    }
    Ok(samples)
}

fn main() -> Result<(), Box<dyn Error>> {
    let serial = render(Config::default())?;
    assert!(serial.iter().any(|&sample| sample != 0.0));

    assert!(render(Config::default().scheduler(Pool::start()))? == serial);
    assert!(REQUESTS.load(Relaxed) > 0);
    println!("request: the same samples as serial, after {REQUESTS:?} requests");

    let relay = Relay::new(WORKERS + 1, parallel_for)?.with_work_per_thread(Duration::ZERO);
    assert!(render(Config::default().scheduler(relay))? == serial);
    println!("parallel-for: the same samples as serial");
    Ok(())
}
