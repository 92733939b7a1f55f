//! What a proof made now would be bound to, by checkout, branch and overrides.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use darner_domain::{Binding, Result};
use parking_lot::Mutex;

#[derive(Clone, PartialEq)]
pub(crate) struct Look {
    pub(crate) binding: Binding,
    pub(crate) last_commit: String,
}

#[derive(Default)]
pub(crate) struct Bindings {
    known: Mutex<HashMap<String, (Instant, Result<Look>)>>,
    /// Held while one is worked out, which must not hold up those that are known.
    working: Mutex<()>,
}

impl Bindings {
    pub(crate) fn forget(&self) {
        let _alone = self.working.lock();
        self.known.lock().clear();
    }

    pub(crate) fn get_or(
        &self,
        key: &str,
        oldest: Duration,
        find: impl FnOnce() -> Result<Look>,
    ) -> Result<Look> {
        self.get(key, oldest).unwrap_or_else(|| {
            let _alone = self.working.lock();
            self.get(key, oldest).unwrap_or_else(|| {
                let binding = find();
                self.known
                    .lock()
                    .insert(key.to_owned(), (Instant::now(), binding.clone()));
                binding
            })
        })
    }

    pub(crate) fn get(&self, key: &str, oldest: Duration) -> Option<Result<Look>> {
        let known = self.known.lock();
        let (since, binding) = known.get(key)?;
        (since.elapsed() < oldest).then(|| binding.clone())
    }
}
