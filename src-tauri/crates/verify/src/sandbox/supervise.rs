//! Watches a command until it ends or passes a limit, and leaves none of its processes behind.

use std::io::{PipeReader, Read};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use darner_domain::{Cancel, Error, ErrorCode, Result};
use rustix::process::{Signal, kill_process_group};
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};

use super::Launch;
use crate::Policy;

const MEBIBYTE: u64 = 1 << 20;
const MOST_OUTPUT: u64 = 128 * MEBIBYTE;
const MOST_PROCESSES: usize = 1024;
const EXIT_POLL: Duration = Duration::from_millis(3);
const CENSUS_INTERVAL: Duration = Duration::from_millis(200);

#[derive(Clone, Copy, Debug)]
pub(super) struct Limits {
    memory: u64,
    processes: usize,
}

impl Limits {
    pub(super) fn of(policy: &Policy) -> Self {
        let mut system = System::new();
        system.refresh_memory();
        Self {
            memory: policy.memory_mb.map_or(system.total_memory() / 2, |size| {
                size.saturating_mul(MEBIBYTE)
            }),
            processes: policy.processes.unwrap_or(MOST_PROCESSES),
        }
    }
}

/// The limit that ended a command.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stop {
    Time,
    Memory,
    Processes,
    Output,
}

pub(crate) struct Exit {
    pub(crate) code: Option<i32>,
    pub(crate) stopped: Option<Stop>,
    pub(crate) output: Vec<u8>,
    /// Standard output, when it was captured apart.
    pub(crate) captured: Vec<u8>,
}

pub(super) fn run(
    mut command: Command,
    launch: &Launch,
    limits: Limits,
    cancel: &Cancel,
) -> Result<Exit> {
    cancel.check()?;
    let program = command.get_program().to_string_lossy().into_owned();
    let failed = |error: std::io::Error| {
        Error::new(
            ErrorCode::NoSandbox,
            format!("Cannot run {program}: {error}."),
            "Check that it is installed and may be run.",
        )
    };
    let (output, output_end) = std::io::pipe().map_err(failed)?;
    let (captured, captured_end) = std::io::pipe().map_err(failed)?;
    let stdout = if launch.capture {
        &captured_end
    } else {
        &output_end
    };
    command.stdout(stdout.try_clone().map_err(failed)?);
    // In a group of its own, so that Ctrl-C reaches Darner and is not taken for a failing test.
    command
        .stdin(Stdio::null())
        .stderr(output_end)
        .process_group(0);
    let mut child = command.spawn().map_err(failed)?;
    drop((command, captured_end));

    let flooded = AtomicBool::new(false);
    let exit = std::thread::scope(|scope| {
        let readers = [output, captured].map(|pipe| scope.spawn(|| drain(pipe, &flooded)));
        let stopped = watch(&mut child, launch.deadline, limits, &flooded, cancel);
        if let Some(group) = i32::try_from(child.id())
            .ok()
            .and_then(rustix::process::Pid::from_raw)
        {
            // Without namespaces, background processes outlive the command. Usually none is left.
            let _ = kill_process_group(group, Signal::KILL);
        }
        let code = child.wait().ok().and_then(|status| status.code());
        let [output, captured] = readers.map(|reader| reader.join().unwrap_or_default());
        Exit {
            code,
            stopped: stopped.or(flooded.load(Ordering::Relaxed).then_some(Stop::Output)),
            output,
            captured,
        }
    });
    cancel.check()?;
    Ok(exit)
}

fn drain(pipe: PipeReader, flooded: &AtomicBool) -> Vec<u8> {
    let mut bytes = Vec::new();
    let read = pipe.take(MOST_OUTPUT).read_to_end(&mut bytes);
    if read.is_ok_and(|size| size as u64 == MOST_OUTPUT) {
        flooded.store(true, Ordering::Relaxed);
    }
    bytes
}

fn watch(
    child: &mut Child,
    deadline: Instant,
    limits: Limits,
    flooded: &AtomicBool,
    cancel: &Cancel,
) -> Option<Stop> {
    let mut family = Family::of(child);
    let mut next_census = Instant::now() + CENSUS_INTERVAL;
    let stopped = loop {
        if !matches!(child.try_wait(), Ok(None)) {
            return None;
        }
        let now = Instant::now();
        if cancel.is_requested() || now >= deadline {
            break Stop::Time;
        } else if flooded.load(Ordering::Relaxed) {
            break Stop::Output;
        } else if now >= next_census {
            next_census = now + CENSUS_INTERVAL;
            let members = family.members();
            if members.len() > limits.processes {
                break Stop::Processes;
            } else if members.iter().map(|process| process.memory()).sum::<u64>() > limits.memory {
                break Stop::Memory;
            }
        }
        std::thread::sleep(EXIT_POLL);
    };
    for descendant in family.members().iter().skip(1) {
        descendant.kill();
    }
    // bwrap now exits by itself, and only after the last process in its namespace.
    let patience = Instant::now() + CENSUS_INTERVAL;
    while matches!(child.try_wait(), Ok(None)) && Instant::now() < patience {
        std::thread::sleep(EXIT_POLL);
    }
    Some(stopped)
}

struct Family {
    head: Pid,
    system: System,
}

impl Family {
    fn of(child: &Child) -> Self {
        Self {
            head: Pid::from_u32(child.id()),
            system: System::new(),
        }
    }

    /// The head, then its descendants.
    fn members(&mut self) -> Vec<&sysinfo::Process> {
        let memory_only = ProcessRefreshKind::nothing().without_tasks().with_memory();
        self.system
            .refresh_processes_specifics(ProcessesToUpdate::All, true, memory_only);
        let all = self.system.processes();
        let mut members: Vec<_> = all.get(&self.head).into_iter().collect();
        let mut visited = 0;
        while let Some(parent) = members.get(visited).map(|process| process.pid()) {
            members.extend(
                all.values()
                    .filter(|process| process.parent() == Some(parent)),
            );
            visited += 1;
        }
        members
    }
}
