//! Turns errors and panics into a status and a message.

use std::any::Any;
use std::cell::RefCell;
use std::ffi::c_char;
use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};

use roomtone::Error;
use roomtone_status::*;

/// How a call went.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum roomtone_status {
    /// It worked.
    ROOMTONE_OK = 0,
    /// A pointer is NULL.
    ROOMTONE_ERROR_NULL = 1,
    /// A value is out of range, or makes no sense.
    ROOMTONE_ERROR_INVALID = 2,
    /// The voice has ended. Games that do not track their sounds can ignore this.
    ROOMTONE_ERROR_VOICE_ENDED = 3,
    /// There is nothing of that id or name.
    ROOMTONE_ERROR_NOT_FOUND = 4,
    /// A file cannot be used.
    ROOMTONE_ERROR_FILE = 5,
    /// A scene has problems. The message has a line for each.
    ROOMTONE_ERROR_SCENE = 6,
    /// The system refused a thread.
    ROOMTONE_ERROR_SYSTEM = 7,
    /// A bug in Roomtone. Destroy the handle that the call was made on.
    ROOMTONE_ERROR_PANIC = 8,
}

pub(crate) type Result<T = ()> = std::result::Result<T, Failure>;

/// Those that a real-time call can meet own no memory.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Failure {
    #[error("`{0}` is NULL")]
    Null(&'static str),
    #[error("`{0}` {1}")]
    Invalid(&'static str, &'static str),
    #[error("`{name}` is {given}, but must be {needed}")]
    Count { name: &'static str, given: usize, needed: usize },
    #[error(transparent)]
    Kernel(#[from] roomtone::kernels::Error),
    #[error(transparent)]
    Engine(#[from] Error),
    #[error("cannot start a thread: {0}")]
    Thread(#[from] std::io::Error),
    #[error("a bug in Roomtone: {0}")]
    Panic(String),
}

/// The target of a pointer, or else returns an error that names it.
macro_rules! given {
    ($pointer:ident) => {
        $pointer.ok_or($crate::status::Failure::Null(stringify!($pointer)))?
    };
}

/// Runs the body of an exported function.
#[inline(always)]
pub(crate) fn call(body: impl FnOnce() -> Result) -> roomtone_status {
    catch_unwind(AssertUnwindSafe(|| body().map_or_else(Failure::report, |()| ROOMTONE_OK)))
        .unwrap_or_else(report_panic)
}

/// As [`call`], for a function that gives a value. A failure zeroes it.
#[inline(always)]
pub(crate) fn answer<T: Default>(
    out: Option<&mut T>,
    body: impl FnOnce() -> Result<T>,
) -> roomtone_status {
    call(|| {
        let out = given!(out);
        *out = T::default();
        *out = body()?;
        Ok(())
    })
}

/// As [`answer`], for a function that gives a new handle.
pub(crate) fn create<T>(
    out: Option<&mut *mut T>,
    body: impl FnOnce() -> Result<T>,
) -> roomtone_status {
    answer(out, || Ok(Box::into_raw(Box::new(body()?))))
}

pub(crate) fn destroy<T>(handle: Option<Box<T>>) {
    call(|| {
        drop(handle);
        Ok(())
    });
}

thread_local! {
    /// It has no destructor, since registering one would allocate on the audio thread.
    /// A first byte of `IS_LONG` sends the reader to the long message.
    static MESSAGE: RefCell<[u8; 256]> = const { RefCell::new([0; 256]) };
    static LONG_MESSAGE: RefCell<String> = const { RefCell::new(String::new()) };
}

/// No UTF-8 text has this byte.
const IS_LONG: u8 = 0xff;

impl Failure {
    #[cold]
    fn report(self) -> roomtone_status {
        MESSAGE.with_borrow_mut(|message| {
            if write!(&mut message[..], "{self}\0").is_err() {
                message[0] = IS_LONG;
                // It is gone only while the thread is exiting.
                let _ = LONG_MESSAGE.try_with(|long| long.replace(format!("{self}\0")));
            }
        });
        match self {
            Self::Null(_) => ROOMTONE_ERROR_NULL,
            Self::Engine(Error::VoiceEnded) => ROOMTONE_ERROR_VOICE_ENDED,
            Self::Engine(Error::UnknownHandle(_) | Error::UnknownName { .. }) => {
                ROOMTONE_ERROR_NOT_FOUND
            }
            Self::Engine(Error::File { .. }) => ROOMTONE_ERROR_FILE,
            Self::Engine(Error::Scene(_)) => ROOMTONE_ERROR_SCENE,
            Self::Invalid(..) | Self::Count { .. } | Self::Kernel(_) | Self::Engine(_) => {
                ROOMTONE_ERROR_INVALID
            }
            Self::Thread(_) => ROOMTONE_ERROR_SYSTEM,
            Self::Panic(_) => ROOMTONE_ERROR_PANIC,
        }
    }
}

#[cold]
fn report_panic(payload: Box<dyn Any + Send>) -> roomtone_status {
    let text = payload.downcast_ref::<String>().map(String::as_str);
    let text = text.or(payload.downcast_ref::<&str>().copied());
    Failure::Panic(text.unwrap_or("a panic").into()).report()
}

/// Why this thread's last failed call failed, or "" if none has. It is never NULL, and lasts until
/// the thread's next failure. Real-time after a real-time call.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_last_error() -> *const c_char {
    MESSAGE.with_borrow(|message| match message[0] {
        IS_LONG => {
            LONG_MESSAGE.try_with(|long| long.borrow().as_ptr().cast()).unwrap_or(c"".as_ptr())
        }
        _ => message.as_ptr().cast(),
    })
}
