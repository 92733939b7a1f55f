//! Says how to get a sandbox on a machine where none works.

use crate::wsl::{self, Wsl};

/// Ubuntu sets it. Then only a program with an AppArmor profile may use a user namespace.
const RESTRICTION: &str = "/proc/sys/kernel/apparmor_restrict_unprivileged_userns";

const INSTALL: &str =
    "Install bubblewrap (`sudo apt install bubblewrap`) and allow it user namespaces.";
const LOAD_THE_PROFILE: &str = "AppArmor keeps bubblewrap from using namespaces, as on Ubuntu 24.04. Load Ubuntu's own profile for it: \
    run `sudo apt install bubblewrap apparmor-profiles`, \
    then `sudo cp /usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d/`, \
    and then `sudo apparmor_parser -r /etc/apparmor.d/bwrap-userns-restrict`.";
const MOVE_TO_WSL_2: &str = "WSL 1 cannot run a sandbox. In PowerShell, find the name of your distribution with `wsl --list`, \
    and then run `wsl --set-version NAME 2`.";
const LEAVE_THE_OUTER_SANDBOX: &str = "macOS does not let one sandbox start inside another. \
    If a coding agent started Darner, run it from your own terminal.";

#[derive(Clone, Copy)]
enum Machine {
    Mac,
    Wsl1,
    RestrictedByAppArmor,
    Other,
}

/// `obstacle` is what the last attempt printed.
pub(crate) fn way_to_a_sandbox(obstacle: &str) -> String {
    let machine = if cfg!(target_os = "macos") {
        Machine::Mac
    } else if *wsl::VERSION == Some(Wsl::One) {
        Machine::Wsl1
    } else if std::fs::read_to_string(RESTRICTION).is_ok_and(|it| it.trim() == "1") {
        Machine::RestrictedByAppArmor
    } else {
        Machine::Other
    };
    format!(
        "{} You can also run with no sandbox, at your own risk.",
        first_step(obstacle, machine)
    )
}

fn first_step(obstacle: &str, machine: Machine) -> &'static str {
    match machine {
        Machine::Mac => LEAVE_THE_OUTER_SANDBOX,
        Machine::Wsl1 => MOVE_TO_WSL_2,
        // Only a bubblewrap that is installed signs its complaint.
        Machine::RestrictedByAppArmor if obstacle.contains("bwrap: ") => LOAD_THE_PROFILE,
        _ => INSTALL,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nobody_is_told_to_install_what_cannot_work() {
        let denied = "bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted";
        let absent = "No such file or directory";
        for (obstacle, machine, step) in [
            (denied, Machine::RestrictedByAppArmor, LOAD_THE_PROFILE),
            (absent, Machine::RestrictedByAppArmor, INSTALL),
            (denied, Machine::Other, INSTALL),
            (absent, Machine::Wsl1, MOVE_TO_WSL_2),
            (denied, Machine::Mac, LEAVE_THE_OUTER_SANDBOX),
        ] {
            assert_eq!(first_step(obstacle, machine), step);
        }
    }

    /// The status of the script of `make run` and the .deb, and what it ran with sudo.
    fn script_on_ubuntu(argument: &str, typed: &str) -> (String, String) {
        let folder = tempfile::tempdir().unwrap();
        let setup = r#"
            stub() { printf '#!/bin/sh\n%s\n' "$2" >$1; chmod +x $1; }
            stub sysctl 'echo 1'; stub id 'echo 1000'; stub bwrap 'grep -q parser ran'
            stub sudo 'echo sudo "$@" >>ran'; : >ran
            python3 -c "$0" "$@"; echo $? >status"#;
        let in_a_terminal = "import os, subprocess, sys\n\
            ours, theirs = os.openpty(); os.write(ours, sys.argv[2].encode())\n\
            path = {'PATH': '.:' + os.environ['PATH']}\n\
            sys.exit(subprocess.call(sys.argv[1:2] + sys.argv[3].split(), stdin=theirs, env=path))";
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../scripts/apparmor");
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", setup, in_a_terminal, script, typed, argument]);
        shell.current_dir(&folder).output().unwrap();
        let read = |name| std::fs::read_to_string(folder.path().join(name)).unwrap();
        (read("status").trim().to_owned(), read("ran"))
    }

    #[test]
    fn the_profile_is_loaded_only_with_consent_and_by_the_same_steps() {
        let steps = LOAD_THE_PROFILE.split('`').skip(1).step_by(2);
        let steps = String::from_iter(steps.flat_map(|it| [it, "\n"]));
        assert_eq!(script_on_ubuntu("", "y\n"), ("0".into(), steps));
        assert_eq!(script_on_ubuntu("", "\n"), ("1".into(), "".into()));
        let as_postinst = script_on_ubuntu("configure", "y\n");
        assert_eq!(as_postinst, ("0".into(), "".into()));
    }
}
