use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;

/// A process that is stopped, with everything that it started, when this is dropped.
pub(super) struct Group(Child);

impl Group {
    pub(super) fn spawn(command: &mut Command) -> Self {
        let child = command.process_group(0).spawn().unwrap_or_else(|error| {
            let program = command.get_program().display();
            panic!("Cannot start {program}: {error}. `make test` installs it.")
        });
        Self(child)
    }

    /// Where a server says that it listens, once it does.
    pub(super) fn first_line(&mut self) -> String {
        let mut line = String::new();
        let mut output = BufReader::new(self.0.stdout.as_mut().unwrap());
        output.read_line(&mut line).unwrap();
        assert!(!line.is_empty(), "The server ended before it was ready.");
        line.trim().to_owned()
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        let group = Pid::from_raw(self.0.id().cast_signed());
        // Asked first, so that Xvfb removes its socket. Either fails once the group is gone.
        let _ = killpg(group, Signal::SIGTERM);
        let _ = self.0.wait();
        let _ = killpg(group, Signal::SIGKILL);
    }
}

/// Starts an X server on a free display, and gives the value for `DISPLAY` once it is ready.
pub(super) fn start_display() -> (Group, String) {
    let mut server = Group::spawn(
        Command::new("Xvfb")
            .args(["-displayfd", "1", "-nolisten", "tcp"])
            // Or it would start anew when a client leaves, and turn the next one away.
            .arg("-noreset")
            .args(["-screen", "0", "1440x900x24"])
            .stdout(Stdio::piped())
            .stderr(Stdio::null()),
    );
    let display = format!(":{}", server.first_line());
    (server, display)
}
