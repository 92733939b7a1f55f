//! What a proof made now would be bound to, by checkout, branch and overrides.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use darner_domain::{Binding, Result};

#[derive(Default)]
pub(crate) struct Bindings {
    known: Mutex<HashMap<String, (Instant, Result<Binding>)>>,
    /// Held while one is worked out, which must not hold up those that are known.
    working: Mutex<()>,
}

impl Bindings {
    pub(crate) fn forget(&self) {
        let _alone = locked(&self.working);
        locked(&self.known).clear();
    }

    pub(crate) fn get_or(
        &self,
        key: &str,
        oldest: Duration,
        find: impl FnOnce() -> Result<Binding>,
    ) -> Result<Binding> {
        self.get(key, oldest).unwrap_or_else(|| {
            let _alone = locked(&self.working);
            self.get(key, oldest).unwrap_or_else(|| {
                let binding = find();
                locked(&self.known).insert(key.to_owned(), (Instant::now(), binding.clone()));
                binding
            })
        })
    }

    pub(crate) fn get(&self, key: &str, oldest: Duration) -> Option<Result<Binding>> {
        let known = locked(&self.known);
        let (since, binding) = known.get(key)?;
        (since.elapsed() < oldest).then(|| binding.clone())
    }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
