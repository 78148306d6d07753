//! Lends a C job system's threads to an engine.
//!
//! A pool may run a task late, twice, after the engine has gone, or never. So what it is handed is
//! not a pointer but a ticket: a number that is never reused, and that owns nothing.

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, OnceLock, PoisonError, RwLock};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use roomtone::kernels::Error;
use roomtone::{Relay, Scheduler, Work};

use crate::status::{Failure, Result, call};

/// What a worker should call, as `task(work)`. It runs the engine's jobs until there are none left.
/// `work` owns nothing: the call may be made at any time, any number of times or never, even after
/// the engine has been destroyed. Real-time while the engine lives.
pub type roomtone_task = extern "C" fn(work: *mut c_void);

/// Asks the host for up to `workers` threads to call `task(work)`.
pub type roomtone_dispatch = Option<
    unsafe extern "C" fn(user: *mut c_void, task: roomtone_task, work: *mut c_void, workers: usize),
>;

/// The host's job system. Set `request` or `parallel_for`; with neither, everything runs on the
/// thread that calls. That thread takes jobs too, and never waits for a worker that has not started.
/// Late, busy or absent workers cost speed, and the output is the same to the bit.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct roomtone_scheduler {
    /// The most threads that should work at once, counting the one that asks. Default 1.
    pub threads: usize,
    /// Called inside render and update, perhaps by both at once. It must not block.
    pub request: roomtone_dispatch,
    /// Called on a thread of Roomtone's own. It may lock, allocate and wait for the tasks.
    pub parallel_for: roomtone_dispatch,
    /// Passed to the callbacks.
    pub user: *mut c_void,
    /// May be NULL, and then destroying the last of the engine and its renderer waits for a
    /// `parallel_for` that is under way. If it is set nothing waits, and it is called once, on any
    /// thread, when `user` is no longer needed, even if roomtone_engine_create fails.
    pub release: Option<unsafe extern "C" fn(user: *mut c_void)>,
    /// Microseconds of work that there must be for each thread. 0 asks for help with every block.
    /// Default 40.
    pub work_per_thread_us: u32,
}

impl roomtone_scheduler {
    pub(crate) const SERIAL: Self = Self {
        threads: 1,
        request: None,
        parallel_for: None,
        user: std::ptr::null_mut(),
        release: None,
        work_per_thread_us: 40,
    };

    /// # Safety
    /// The callbacks must be safe to call as their comments say.
    pub(crate) unsafe fn start(self) -> Result<Option<Arc<dyn Scheduler>>> {
        let host = Host(self);
        Error::check_range("scheduler.threads", self.threads as f64, 1.0..=65_536.0)?;
        let ticket = Ticket::new();
        let route = match (self.request, self.parallel_for) {
            (None, None) => return Ok(None),
            (Some(_), Some(_)) => {
                return Err(Failure::Invalid("scheduler", "has both request and parallel_for"));
            }
            (Some(_), None) => Route::Direct(host),
            (None, Some(_)) => Route::relayed(host, ticket.number)?,
        };
        let work_per_thread = Duration::from_micros(self.work_per_thread_us.into());
        Ok(Some(Arc::new(Pool { threads: self.threads, work_per_thread, ticket, route })))
    }
}

/// The callbacks, until they are released.
struct Host(roomtone_scheduler);

// SAFETY: the header tells the host that its callbacks are called from other threads.
unsafe impl Send for Host {}
// SAFETY: and from two at once.
unsafe impl Sync for Host {}

impl Host {
    fn dispatch(&self, ticket: usize, workers: usize) {
        if let Some(dispatch) = self.0.request.or(self.0.parallel_for) {
            // SAFETY: `start`'s caller vouched for it, and `user` has not been released.
            unsafe {
                dispatch(self.0.user, help, std::ptr::without_provenance_mut(ticket), workers)
            }
        }
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        if let Some(release) = self.0.release {
            // SAFETY: `start`'s caller vouched for it, and this is the last use of `user`.
            unsafe { release(self.0.user) }
        }
    }
}

enum Route {
    Direct(Host),
    /// In this order, since dropping the relay is what ends its thread.
    Relayed {
        relay: Relay,
        _thread: Option<Joined>,
    },
}

impl Route {
    fn relayed(host: Host, ticket: usize) -> Result<Self> {
        let (threads, must_wait) = (host.0.threads, host.0.release.is_none());
        let mut thread = None;
        // The relay's own task is only borrowed for the call, so the pool gets the ticket instead.
        let relay = Relay::with_spawner(
            threads,
            move |workers, _| host.dispatch(ticket, workers),
            |relay| {
                thread = Some(thread::Builder::new().name("roomtone-relay".into()).spawn(relay)?);
                Ok(())
            },
        )?;
        Ok(Self::Relayed { relay, _thread: must_wait.then(|| Joined(thread)) })
    }
}

struct Joined(Option<JoinHandle<()>>);

impl Drop for Joined {
    fn drop(&mut self) {
        self.0.take().map(JoinHandle::join);
    }
}

struct Pool {
    threads: usize,
    work_per_thread: Duration,
    ticket: Ticket,
    route: Route,
}

impl Scheduler for Pool {
    fn threads(&self) -> usize {
        self.threads
    }

    fn request(&self, work: &Work, workers: usize) {
        self.ticket.stand_for(work);
        match &self.route {
            Route::Direct(host) => host.dispatch(self.ticket.number, workers),
            Route::Relayed { relay, .. } => relay.request(work, workers),
        }
    }

    fn work_per_thread(&self) -> Duration {
        self.work_per_thread
    }
}

/// The work of each living engine, by ticket. It is written only as engines come and go.
static TICKETS: RwLock<BTreeMap<usize, Arc<OnceLock<Work>>>> = RwLock::new(BTreeMap::new());

struct Ticket {
    number: usize,
    work: Arc<OnceLock<Work>>,
    is_claimed: AtomicBool,
}

impl Ticket {
    fn new() -> Self {
        static NEXT: AtomicUsize = AtomicUsize::new(1);
        let (number, work) = (NEXT.fetch_add(1, Relaxed), Arc::<OnceLock<Work>>::default());
        TICKETS.write().unwrap_or_else(PoisonError::into_inner).insert(number, work.clone());
        Self { number, work, is_claimed: false.into() }
    }

    /// An engine has one `Work`, first seen in a request. Only one thread sets it, so none waits.
    fn stand_for(&self, work: &Work) {
        if !self.is_claimed.swap(true, Relaxed) {
            let _ = self.work.set(work.clone());
        }
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        TICKETS.write().unwrap_or_else(PoisonError::into_inner).remove(&self.number);
    }
}

extern "C" fn help(ticket: *mut c_void) {
    call(|| {
        // While another engine comes or goes, a worker gives up rather than wait.
        let find = || TICKETS.try_read().ok()?.get(&ticket.addr())?.get().cloned();
        if let Some(work) = find() {
            work.help();
        }
        Ok(())
    });
}
