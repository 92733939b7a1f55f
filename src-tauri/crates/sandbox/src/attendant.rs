//! Darner's own program, run inside the sandbox around a command: it opens the allowed ports, starts
//! the services, runs the command, and stops the services again.

use std::fs::{self, File};
use std::io;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitCode, Stdio};
use std::time::{Duration, Instant};

use darner_process::{Output, Supervisor};
use rustix::process::{Pid, Signal, kill_process_group};
use serde::{Deserialize, Serialize};

use crate::ports;
use crate::service::Service;

const FLAG: &str = "--attend-in-the-sandbox";
/// The exit status, and the start of the last line, when the command was not run.
pub(crate) const GAVE_UP: (u8, &str) = (125, "Darner could not start the command: ");
const TIME_TO_START: Duration = Duration::from_secs(60);
const TIME_TO_STOP: Duration = Duration::from_secs(3);
const TICK: Duration = Duration::from_millis(20);
const LINES_OF_A_LOG: usize = 6;

/// Its paths are as commands see them.
#[derive(Serialize, Deserialize)]
pub(crate) struct Duties {
    pub(crate) ports: Vec<u16>,
    pub(crate) sockets: PathBuf,
    pub(crate) services: Vec<Service>,
    /// Holds a folder for each service, which lasts for all commands of one run.
    pub(crate) data: PathBuf,
    pub(crate) root: PathBuf,
}

impl Duties {
    /// What goes before the command.
    pub(crate) fn argv(&self, program: &Path) -> [String; 3] {
        [
            program.display().to_string(),
            FLAG.to_owned(),
            serde_json::json!(self).to_string(),
        ]
    }

    fn around(&self, argv: &[String]) -> io::Result<u8> {
        for &port in &self.ports {
            ports::listen(port, &self.sockets).map_err(|error| {
                io::Error::other(format!("port {port} cannot be opened: {error}"))
            })?;
        }
        let mut running = Vec::new();
        for (position, service) in self.services.iter().enumerate() {
            let started = self.start(service, &self.data.join(position.to_string()));
            running.push(started.map_err(|error| {
                io::Error::other(format!("the service `{}` {error}", service.name))
            })?);
        }
        let status = self.shell("exec \"$@\"").arg("sh").args(argv).status()?;
        Ok(status
            .code()
            .or(status.signal().map(|it| 128 + it))
            .unwrap_or(1) as u8)
    }

    fn shell(&self, line: &str) -> Command {
        let mut command = Command::new("/bin/sh");
        command
            .args(["-c", line])
            .envs(self.services.iter().flat_map(|it| &it.env));
        command
    }

    fn start(&self, service: &Service, folder: &Path) -> io::Result<Running> {
        // The tests would talk to that server, and not to their own.
        if let Some(port) = service.port.filter(|it| ports::connect(*it).is_ok()) {
            return Err(io::Error::other(format!(
                "cannot have port {port}, which is in use."
            )));
        }
        let (is_new, log) = (!folder.exists(), folder.with_extension("log"));
        fs::create_dir_all(folder)?;
        let written = File::create(&log)?;
        let own = |line: &str| -> io::Result<Command> {
            let mut command = self.shell(line);
            command
                .current_dir(&self.root)
                .env("DARNER_SERVICE_DIR", folder);
            command.envs(service.port.map(|it| ("PORT", it.to_string())));
            command
                .stdin(Stdio::null())
                .stdout(written.try_clone()?)
                .stderr(written.try_clone()?);
            Ok(command)
        };
        let failure = |cause: &str| {
            let said = fs::read(&log).unwrap_or_default();
            let said = String::from_utf8_lossy(&said);
            let lines = Vec::from_iter(said.lines().map(str::trim).filter(|it| !it.is_empty()));
            let last = lines[lines.len().saturating_sub(LINES_OF_A_LOG)..].join(" ");
            io::Error::other(format!("{cause} {last}"))
        };
        let line = service.command.as_deref().unwrap_or_default();
        let (mut running, started) = (
            Running(own(line)?.process_group(0).spawn()?),
            Instant::now(),
        );
        let succeeds = |line: &str| -> io::Result<bool> {
            let supervisor = Supervisor {
                output: Output::StdoutTo(written.try_clone()?.into()),
                deadline: Some(started + TIME_TO_START),
                ..Supervisor::default()
            };
            let exit = supervisor.run(own(&format!("exec 2>&1\n{line}"))?)?;
            Ok(exit.status.success())
        };
        let is_ready = || -> io::Result<bool> {
            Ok(service.port.is_none_or(|it| ports::connect(it).is_ok())
                && match &service.ready {
                    Some(line) => succeeds(line)?,
                    None => true,
                })
        };
        while !is_ready()? {
            if running.0.try_wait()?.is_some_and(|it| !it.success()) {
                return Err(failure("ended before it was ready."));
            } else if started.elapsed() > TIME_TO_START {
                return Err(failure("was not ready within a minute."));
            }
            std::thread::sleep(TICK);
        }
        match &service.setup {
            Some(line) if is_new && !succeeds(line)? => {
                // Or the next command would take it for done.
                drop(running);
                let error = failure("failed in its `setup`, or took over a minute.");
                fs::remove_dir_all(folder).and(Err(error))
            }
            _ => Ok(running),
        }
    }
}

struct Running(Child);

/// It gets time to save its data, which the run's next command may need.
impl Drop for Running {
    fn drop(&mut self) {
        let (group, asked) = (Pid::from_child(&self.0), Instant::now());
        // These fail only for a service that has ended.
        let _ = kill_process_group(group, Signal::TERM);
        while matches!(self.0.try_wait(), Ok(None)) && asked.elapsed() < TIME_TO_STOP {
            std::thread::sleep(TICK);
        }
        let _ = kill_process_group(group, Signal::KILL);
    }
}

/// Every program that uses the sandbox calls this first, and ends if it gives a status.
pub fn attend_if_asked() -> Option<ExitCode> {
    std::env::args_os().nth(1).filter(|it| it == FLAG)?;
    let given = Vec::from_iter(std::env::args().skip(2));
    let (duties, argv) = given.split_first()?;
    let duties = serde_json::from_str::<Duties>(duties).map_err(io::Error::other);
    let status = duties
        .and_then(|it| it.around(argv))
        .unwrap_or_else(|error| {
            eprintln!("{}{error}", GAVE_UP.1);
            GAVE_UP.0
        });
    Some(status.into())
}
