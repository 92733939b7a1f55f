//! The process's one engine, and the way to it from asynchronous code.

use std::sync::Arc;

use darner_engine::{Engine, Error, Redacted, Result, home_folder};
use parking_lot::Mutex;

/// What every command gives back to the page.
pub(crate) type Reply<T> = std::result::Result<T, Redacted<Error>>;

/// Opened on first use, so that a failure shows in the window and can be tried again.
pub(crate) fn shared() -> Result<Arc<Engine>> {
    static ENGINE: Mutex<Option<Arc<Engine>>> = Mutex::new(None);
    let mut slot = ENGINE.lock();
    let engine = match slot.take() {
        Some(engine) => engine,
        None => Arc::new(Engine::open(&home_folder()?)?),
    };
    Ok(slot.insert(engine).clone())
}

/// The engine blocks, so each call gets a thread of its own.
pub(crate) async fn call<T: Send + 'static>(
    work: impl FnOnce(&Engine) -> Result<T> + Send + 'static,
) -> Reply<T> {
    let task = tauri::async_runtime::spawn_blocking(move || work(shared()?.as_ref()));
    let done = task.await.unwrap_or_else(|panic| {
        tracing::error!(%panic, "an engine call panicked");
        Err(Error::panic(panic))
    });
    Ok(done?)
}
