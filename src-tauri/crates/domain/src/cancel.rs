use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use parking_lot::Mutex;

use crate::{Error, ErrorCode, Result};

/// A request to stop, shared between the caller and the work.
#[derive(Clone, Debug, Default)]
pub struct Cancel {
    requested: Arc<AtomicBool>,
    end: Arc<Mutex<Option<Instant>>>,
}

/// The time limit holds while this lives.
pub struct TimeLimit<'a>(&'a Cancel);

impl Cancel {
    pub fn request(&self) {
        self.requested.store(true, Ordering::Relaxed);
    }

    /// From `end` on, the work stops as it does on request.
    pub fn stop_at(&self, end: Instant) -> TimeLimit<'_> {
        *self.end.lock() = Some(end);
        TimeLimit(self)
    }

    /// Brings the time limit forward, if there is a later one.
    pub fn stop_by(&self, end: Instant) {
        if let Some(own) = &mut *self.end.lock() {
            *own = end.min(*own);
        }
    }

    pub fn is_requested(&self) -> bool {
        self.requested.load(Ordering::Relaxed) || self.is_out_of_time()
    }

    /// Whether only the time limit asks to stop.
    pub fn is_out_of_time(&self) -> bool {
        !self.requested.load(Ordering::Relaxed)
            && self.end.lock().is_some_and(|end| Instant::now() >= end)
    }

    pub fn check(&self) -> Result<()> {
        if self.is_requested() {
            return Err(Error::new(
                ErrorCode::Cancelled,
                "Stopped on request.",
                "Whatever was proven so far is in the queue.",
            ));
        }
        Ok(())
    }
}

impl Drop for TimeLimit<'_> {
    fn drop(&mut self) {
        *self.0.end.lock() = None;
    }
}
