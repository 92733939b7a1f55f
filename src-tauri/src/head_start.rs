//! Reads the queue while WebKit starts, so that the page need not wait for it.

use std::thread::{self, JoinHandle};

use darner_engine::{DefectSummary, Engine, Result};
use parking_lot::Mutex;

use crate::engine;

struct Read {
    token: i64,
    summaries: Vec<DefectSummary>,
}

static EARLY: Mutex<Option<JoinHandle<Result<Read>>>> = Mutex::new(None);

pub(crate) fn begin() {
    let reading = thread::spawn(|| {
        let engine = engine::shared()?;
        Ok(Read {
            token: engine.change_token()?,
            summaries: engine.queue().summaries()?,
        })
    });
    *EARLY.lock() = Some(reading);
}

/// The early read serves once, and only if nothing was stored since.
pub(crate) fn summaries(engine: &Engine) -> Result<Vec<DefectSummary>> {
    let early = EARLY.lock().take();
    match early.map(JoinHandle::join) {
        Some(Ok(Ok(read))) if read.token == engine.change_token()? => Ok(read.summaries),
        _ => engine.queue().summaries(),
    }
}
