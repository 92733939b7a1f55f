//! Notices a test that computes on and on, and ends its process.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use sysinfo::{Pid, Process, Signal};

#[derive(Clone, Copy, Debug)]
pub struct Patience {
    /// How long one test may compute.
    pub time: Duration,
    /// Whether a test is running, by all that was printed. A compiler is silent too. `None` for a
    /// runner that does not say: then the whole command is stopped.
    pub is_in_a_test: Option<fn(&str) -> bool>,
}

pub(crate) struct StallWatch {
    patience: Patience,
    printed: usize,
    silent_since: Instant,
    /// The milliseconds that each process had computed by then.
    computed: HashMap<Pid, u64>,
    pub(crate) ended: usize,
}

impl StallWatch {
    pub(crate) fn new(patience: Patience) -> Self {
        Self {
            patience,
            printed: 0,
            silent_since: Instant::now(),
            computed: HashMap::new(),
            ended: 0,
        }
    }

    /// Tells whether the whole command must be stopped.
    pub(crate) fn look(&mut self, streams: [&[u8]; 2], processes: &[&Process]) -> bool {
        let printed = streams.iter().map(|it| it.len()).sum();
        if printed == self.printed {
            let Patience { time, is_in_a_test } = self.patience;
            let since = |it: &&&Process| {
                let before = self.computed.get(&it.pid()).copied().unwrap_or_default();
                Duration::from_millis(it.accumulated_cpu_time().saturating_sub(before))
            };
            // One that waits is left alone: it may be starting a server.
            let busiest = processes.iter().max_by_key(since);
            let Some(busy) =
                busiest.filter(|it| since(it).min(self.silent_since.elapsed()) >= time)
            else {
                return false;
            };
            let Some(is_in_a_test) = is_in_a_test else {
                self.ended += 1;
                return true;
            };
            if is_in_a_test(&String::from_utf8_lossy(&streams.concat())) {
                // With this signal, Go prints its stacks.
                self.ended += usize::from(busy.kill_with(Signal::Abort) == Some(true));
            }
        }
        (self.printed, self.silent_since) = (printed, Instant::now());
        let computed = processes
            .iter()
            .map(|it| (it.pid(), it.accumulated_cpu_time()));
        self.computed = computed.collect();
        false
    }
}
