//! Uses a core that is free for the runs of one proof.

use std::sync::atomic::{AtomicUsize, Ordering};

use darner_domain::Result;

use crate::Prover;

/// Of all provers, since the watcher's jobs share the cores.
static RUNS: AtomicUsize = AtomicUsize::new(0);

/// Counts as one busy core while it lives.
pub(crate) struct Running(());

impl Running {
    pub(crate) fn start() -> Self {
        RUNS.fetch_add(1, Ordering::Relaxed);
        Self(())
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        RUNS.fetch_sub(1, Ordering::Relaxed);
    }
}

impl Prover {
    /// Runs must have a network and a `/tmp` of their own. A second workspace would have to make
    /// a build that is kept all over again.
    pub(crate) fn has_a_free_core(&self) -> bool {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let mut packages = self.project.packages.iter();
        RUNS.load(Ordering::Relaxed) + 2 <= cores
            && busy_threads().is_some_and(|busy| busy < cores)
            && self.can_hide()
            && !self.takes_turns()
            && packages.all(|it| it.requirements.needs.caches.is_empty())
    }

    /// Does both at once if a core is free, or else in their order.
    pub fn side_by_side<A, B: Send>(
        &self,
        first: impl FnOnce() -> Result<A>,
        second: impl FnOnce() -> Result<B> + Send,
    ) -> Result<(A, B)> {
        match self.has_a_free_core() {
            true => at_once(first, second),
            false => Ok((first()?, second()?)),
        }
    }

    /// Two at a time where a core is free. The results are in the order of the items.
    pub(crate) fn in_pairs<I: Sync, T: Send>(
        &self,
        items: &[I],
        work: impl Fn(&I) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let mut results = Vec::new();
        for pair in items.chunks(2) {
            match pair {
                [one, other] => {
                    results.extend(<[T; 2]>::from(
                        self.side_by_side(|| work(one), || work(other))?,
                    ));
                }
                _ => results.push(work(&pair[0])?),
            }
        }
        Ok(results)
    }
}

/// On the whole machine at this moment, with the one that asks.
fn busy_threads() -> Option<usize> {
    let load = std::fs::read_to_string("/proc/loadavg").ok()?;
    load.split([' ', '/']).nth(3)?.parse().ok()
}

pub(crate) fn at_once<A, B: Send>(
    first: impl FnOnce() -> Result<A>,
    second: impl FnOnce() -> Result<B> + Send,
) -> Result<(A, B)> {
    let span = tracing::Span::current();
    std::thread::scope(|scope| {
        let (second, first) = (scope.spawn(|| span.in_scope(second)), first());
        let second = (second.join()).unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        Ok((first?, second?))
    })
}
