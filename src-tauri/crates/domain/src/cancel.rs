use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::{Error, ErrorCode, Result};

/// A request to stop, shared between the caller and the work.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    pub fn request(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn is_requested(&self) -> bool {
        self.0.load(Ordering::Relaxed)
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
