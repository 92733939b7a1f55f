use std::collections::HashSet;
use std::process::Child;

use sysinfo::{Pid, Process, ProcessRefreshKind, ProcessesToUpdate, System};

use crate::{Limits, Stop};

pub(crate) struct Descendants {
    head: Option<Pid>,
    system: System,
    /// Each with the time at which it started, since ids are used again. Without a namespace, as on
    /// macOS, a daemon gets another parent and would outlive the command.
    seen: Vec<(Pid, u64)>,
}

impl Descendants {
    pub(crate) fn of(child: &Child) -> Self {
        Self {
            head: Some(Pid::from_u32(child.id())),
            system: System::new(),
            seen: Vec::new(),
        }
    }

    /// Tells whether there were any.
    pub(crate) fn kill(&mut self) -> bool {
        let all = self.with_head();
        all.iter().skip(1).filter(|it| it.kill()).count() > 0
    }

    pub(crate) fn kill_those_seen(&mut self) {
        if !self.seen.is_empty() {
            // The head has ended, and another program may have its id by now.
            self.head = None;
            for process in self.with_head() {
                process.kill();
            }
        }
    }

    pub(crate) fn with_head(&mut self) -> Vec<&Process> {
        let wanted = ProcessRefreshKind::nothing()
            .without_tasks()
            .with_memory()
            .with_cpu();
        self.system
            .refresh_processes_specifics(ProcessesToUpdate::All, true, wanted);
        let all = self.system.processes();
        let mut found = Vec::from_iter(self.head.and_then(|it| all.get(&it)));
        let alive =
            |(id, started): &(Pid, u64)| all.get(id).filter(|it| it.start_time() == *started);
        found.extend(self.seen.iter().filter_map(alive));
        let mut known = HashSet::<_>::from_iter(found.iter().map(|it| it.pid()));
        let mut visited = 0;
        while let Some(parent) = found.get(visited).map(|it| it.pid()) {
            let children = all.values().filter(|it| it.parent() == Some(parent));
            found.extend(children.filter(|it| known.insert(it.pid())));
            visited += 1;
        }
        let others = found.iter().filter(|it| Some(it.pid()) != self.head);
        self.seen = Vec::from_iter(others.map(|it| (it.pid(), it.start_time())));
        found
    }
}

pub(crate) fn limit_passed(processes: &[&Process], limits: Limits) -> Option<Stop> {
    let memory: u64 = processes.iter().map(|it| it.memory()).sum();
    match processes.len() > limits.processes {
        true => Some(Stop::Processes),
        false => (memory > limits.memory).then_some(Stop::Memory),
    }
}
