use std::process::Child;

use sysinfo::{Pid, Process, ProcessRefreshKind, ProcessesToUpdate, System};

use crate::{Limits, Stop};

pub(crate) struct Descendants {
    head: Pid,
    system: System,
}

impl Descendants {
    pub(crate) fn of(child: &Child) -> Self {
        Self {
            head: Pid::from_u32(child.id()),
            system: System::new(),
        }
    }

    /// Tells whether there were any.
    pub(crate) fn kill(&mut self) -> bool {
        let all = self.with_head();
        all.iter().skip(1).filter(|it| it.kill()).count() > 0
    }

    pub(crate) fn with_head(&mut self) -> Vec<&Process> {
        let wanted = ProcessRefreshKind::nothing()
            .without_tasks()
            .with_memory()
            .with_cpu();
        self.system
            .refresh_processes_specifics(ProcessesToUpdate::All, true, wanted);
        let all = self.system.processes();
        let mut found = Vec::from_iter(all.get(&self.head));
        let mut visited = 0;
        while let Some(parent) = found.get(visited).map(|it| it.pid()) {
            found.extend(all.values().filter(|it| it.parent() == Some(parent)));
            visited += 1;
        }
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
