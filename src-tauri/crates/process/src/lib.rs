//! Runs a child process until it ends, is cancelled or passes a limit.

mod app_image;
mod descendants;
mod stall;

use std::io::{self, PipeReader, Read, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

pub use app_image::{app_image_folder, users_program};
use darner_domain::Cancel;
use descendants::{Descendants, limit_passed};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{Pid, Signal, kill_process_group};
pub use stall::Patience;
use stall::StallWatch;

/// The longest wait between two looks at the child, the deadline and `cancel`.
const TICK: Duration = Duration::from_millis(20);
const BETWEEN_COUNTS: Duration = Duration::from_millis(200);
/// For reading what is left in a pipe. A process in the background may go on writing to it.
const LAST_READ: Duration = Duration::from_millis(500);

#[derive(Default)]
pub struct Supervisor<'a> {
    /// What the log calls the process.
    pub name: &'a str,
    pub input: &'a [u8],
    /// In place of `input`, for a process that is talked to while it runs.
    pub stdin: Option<Stdio>,
    pub output: Output,
    /// Runs it in a process group of its own, which Ctrl-C does not reach, and kills that group at the end.
    /// With `limits`, it also kills each descendant that was seen and has left the group.
    pub contains: bool,
    pub deadline: Option<Instant>,
    pub cancel: Option<&'a Cancel>,
    pub limits: Option<Limits>,
    /// It holds only with `limits`.
    pub patience: Option<Patience>,
}

#[derive(Default)]
pub enum Output {
    /// Standard output goes to `Exit::captured`.
    #[default]
    Apart,
    /// Both streams go to `Exit::output`, in the order written.
    Together,
    StdoutTo(Stdio),
}

/// For a process and all its descendants together. Sizes are in bytes.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub memory: u64,
    pub processes: usize,
    pub output: usize,
}

/// The limit that ended a process.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// The deadline passed, or the work was cancelled.
    Time,
    Memory,
    Processes,
    Output,
}

pub struct Exit {
    pub status: ExitStatus,
    pub stopped: Option<Stop>,
    /// How many processes were ended because a test went past the patience.
    pub stalls: usize,
    /// Standard error.
    pub output: Vec<u8>,
    pub captured: Vec<u8>,
}

impl Supervisor<'_> {
    pub fn run(mut self, mut command: Command) -> io::Result<Exit> {
        // Only the many short calls of git have no deadline.
        let _span = match self.deadline {
            Some(_) => tracing::info_span!("process", name = self.name).entered(),
            None => tracing::debug_span!("process", name = self.name).entered(),
        };
        let ((output, output_end), (captured, captured_end)) = (io::pipe()?, io::pipe()?);
        command.stdout(match std::mem::take(&mut self.output) {
            Output::Apart => captured_end.try_clone()?.into(),
            Output::Together => output_end.try_clone()?.into(),
            Output::StdoutTo(target) => target,
        });
        command
            .stderr(output_end)
            .stdin(match (self.stdin.take(), self.input) {
                (Some(stdin), _) => stdin,
                (None, []) => Stdio::null(),
                (None, _) => Stdio::piped(),
            });
        if self.contains {
            command.process_group(0);
        }
        let mut child = command.spawn()?;
        drop((command, captured_end));
        let (input, stdin) = (self.input, child.stdin.take());
        let mut streams = Streams([output, captured].map(|it| (Some(it), Vec::new())));
        let mut stalls = self.patience.map(StallWatch::new);
        let stopped = std::thread::scope(|scope| {
            // A program that stops reading has failed, and its exit status says so.
            stdin.map(|mut stdin| scope.spawn(move || stdin.write_all(input)));
            let mut descendants = Descendants::of(&child);
            let stopped = self.watch(&mut child, &mut descendants, &mut streams, &mut stalls);
            if !matches!(stopped, Ok(None)) {
                kill(&mut child);
            }
            if self.contains {
                // Usually nothing of the group is left.
                let _ = kill_process_group(Pid::from_child(&child), Signal::KILL);
                descendants.kill_those_seen();
            }
            stopped
        });
        let (status, ended) = (child.wait()?, Instant::now());
        while ended.elapsed() < LAST_READ && streams.read(Duration::ZERO)? {}
        let [(_, output), (_, captured)] = streams.0;
        Ok(Exit {
            status,
            stopped: stopped?,
            stalls: stalls.map_or(0, |it| it.ended),
            output,
            captured,
        })
    }

    fn watch(
        &self,
        child: &mut Child,
        descendants: &mut Descendants,
        streams: &mut Streams,
        stalls: &mut Option<StallWatch>,
    ) -> io::Result<Option<Stop>> {
        let mut counted = Instant::now();
        let mut pause = Duration::from_micros(50);
        while child.try_wait()?.is_none() {
            if self.cancel.is_some_and(Cancel::is_requested)
                || self.deadline.is_some_and(|it| Instant::now() >= it)
            {
                return Ok(Some(Stop::Time));
            }
            if let Some(limits) = self.limits {
                if streams.0.iter().any(|it| it.1.len() >= limits.output) {
                    return Ok(Some(Stop::Output));
                } else if counted.elapsed() >= BETWEEN_COUNTS {
                    counted = Instant::now();
                    let processes = descendants.with_head();
                    if let Some(passed) = limit_passed(&processes, limits) {
                        return Ok(Some(passed));
                    } else if let Some(stalls) = stalls
                        && stalls.look([&streams.0[0].1, &streams.0[1].1], &processes)
                    {
                        return Ok(Some(Stop::Time));
                    }
                }
            }
            if streams.0.iter().any(|it| it.0.is_some()) {
                streams.read(TICK)?;
            } else {
                // A process that has closed its output is usually about to end.
                std::thread::sleep(pause);
                pause = TICK.min(pause * 2);
            }
        }
        Ok(None)
    }
}

fn kill(child: &mut Child) {
    // bubblewrap then exits by itself, and only after the last process in its namespace.
    let (had_descendants, started) = (Descendants::of(child).kill(), Instant::now());
    while had_descendants
        && started.elapsed() < BETWEEN_COUNTS
        && matches!(child.try_wait(), Ok(None))
    {
        std::thread::sleep(TICK / 10);
    }
    // It fails only for a child that has ended.
    let _ = child.kill();
}

/// Each pipe until it closes, with what was read from it.
struct Streams([(Option<PipeReader>, Vec<u8>); 2]);

impl Streams {
    /// Waits up to `patience` for output, and tells whether any pipe was ready.
    fn read(&mut self, patience: Duration) -> io::Result<bool> {
        let open = self.0.iter().filter_map(|it| it.0.as_ref());
        let mut polled = Vec::from_iter(open.map(|it| PollFd::new(it, PollFlags::IN)));
        match poll(&mut polled, Timespec::try_from(patience).ok().as_ref()) {
            Err(rustix::io::Errno::INTR) => return Ok(true),
            ready => ready?,
        };
        let ready = Vec::from_iter(polled.iter().map(|it| !it.revents().is_empty()));
        let mut chunk = [0; 1 << 16];
        let open = self.0.iter_mut().filter(|it| it.0.is_some());
        for ((pipe, bytes), _) in open.zip(&ready).filter(|it| *it.1) {
            match pipe.as_mut().map_or(Ok(0), |it| it.read(&mut chunk))? {
                0 => *pipe = None,
                size => bytes.extend(&chunk[..size]),
            }
        }
        Ok(ready.contains(&true))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run(supervisor: Supervisor<'_>, line: &str) -> Exit {
        let mut command = Command::new("sh");
        command.args(["-c", line]);
        supervisor.run(command).unwrap()
    }

    #[test]
    fn input_and_output_larger_than_a_pipe_arrive_whole() {
        let input = &vec![b'x'; 3 << 20];
        let supervisor = Supervisor {
            input,
            ..Supervisor::default()
        };
        let exit = run(supervisor, "cat; echo said >&2; exit 3");
        assert!(exit.captured == *input);
        assert_eq!(exit.output, b"said\n");
        assert_eq!((exit.status.code(), exit.stopped), (Some(3), None));
    }

    #[test]
    fn a_background_process_that_holds_the_pipe_is_not_waited_for() {
        let exit = run(Supervisor::default(), "sleep 600 & echo $!");
        let id = String::from_utf8(exit.captured).unwrap();
        let killed = run(Supervisor::default(), &format!("kill {id}"));
        assert!(killed.status.success());
    }

    #[test]
    fn a_daemon_that_was_seen_is_killed_after_its_parent_has_ended() {
        let daemon = "import os, time; os.setsid(); print(flush=True); time.sleep(600)";
        let (mut output, held) = io::pipe().unwrap();
        let mut parent = Command::new("sh")
            .args(["-c", "python3 -c \"$0\" & read line", daemon])
            .stdin(Stdio::piped())
            .stdout(held)
            .spawn()
            .unwrap();
        output.read_exact(&mut [0]).unwrap();
        let mut descendants = Descendants::of(&parent);
        descendants.with_head();
        parent.wait().unwrap();
        assert_eq!(descendants.with_head().len(), 1);
        descendants.kill_those_seen();
        // The pipe closes when the daemon ends.
        assert_eq!(output.read(&mut [0]).unwrap(), 0);
    }

    #[test]
    fn each_limit_stops_the_process() {
        let limits = Some(Limits {
            memory: u64::MAX,
            processes: 3,
            output: 1000,
        });
        for (line, seconds, stop) in [
            ("exec sleep 600", 0, Stop::Time),
            ("yes", 600, Stop::Output),
            ("sleep 600 | cat | cat", 600, Stop::Processes),
        ] {
            let supervisor = Supervisor {
                deadline: Some(Instant::now() + Duration::from_secs(seconds)),
                limits,
                ..Supervisor::default()
            };
            assert_eq!(run(supervisor, line).stopped, Some(stop), "{line}");
        }
    }
}
