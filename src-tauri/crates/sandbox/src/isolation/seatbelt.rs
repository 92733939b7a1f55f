//! macOS: sandbox-exec. It cannot move a folder, so everything stays at its own path.

use std::process::Command;

use super::{Access, Launch};

const SYSTEM_RULES: &str = r#"(version 1)
(deny default)
(allow process-exec process-fork sysctl-read file-read-metadata ipc-posix-sem ipc-posix-shm)
(allow signal process-info* (target same-sandbox))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow file-read* (literal "/") (subpath "/usr") (subpath "/bin") (subpath "/sbin")
  (subpath "/System") (subpath "/Library") (subpath "/Applications/Xcode.app")
  (subpath "/opt/homebrew") (subpath "/private/etc") (subpath "/private/var/db/timezone")
  (subpath "/dev"))
(allow file-write-data (literal "/dev/null"))
"#;

pub(super) fn command(launch: &Launch) -> Command {
    let mut command = Command::new("/usr/bin/sandbox-exec");
    let mut profile = SYSTEM_RULES.to_owned();
    if launch.network {
        profile.push_str("(allow network* system-socket)\n");
    }
    for port in &launch.ports {
        profile += &format!("(allow network-outbound (remote ip \"localhost:{port}\"))\n");
    }
    // Paths go in as parameters, so that no name can be read as a rule.
    let mut masks = String::new();
    for (position, mount) in launch.mounts.iter().enumerate() {
        let place = format!("(subpath (param \"P{position}\"))");
        match mount.access {
            Access::Empty => continue,
            _ if mount.from != mount.at => masks += &format!("(deny file-read-data {place})\n"),
            Access::Write => profile += &format!("(allow file-read* file-write* {place})\n"),
            _ => profile += &format!("(allow file-read* {place})\n"),
        }
        let path = mount.at.canonicalize().unwrap_or_else(|_| mount.at.clone());
        command.arg(format!("-DP{position}={}", path.display()));
    }
    command
        .args(["-p", &(profile + &masks)])
        .args(&launch.argv)
        .current_dir(&launch.folder);
    command
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::isolation::Mount;

    #[test]
    fn the_profile_allows_only_what_is_mounted_and_takes_paths_as_parameters() {
        let launch = Launch {
            patience: None,
            name: String::new(),
            argv: vec!["true".into()],
            folder: "/".into(),
            env: Default::default(),
            mounts: vec![
                Mount::new("/masks/0", "/tools/token", Access::Read),
                Mount::new(
                    "/tree\") (allow default",
                    "/tree\") (allow default",
                    Access::Write,
                ),
                Mount::new("/tools", "/tools", Access::Read),
            ],
            network: false,
            ports: Vec::new(),
            avoids_root: false,
            capture: false,
            deadline: std::time::Instant::now(),
        };
        let command = command(&launch);
        let args: Vec<_> = command
            .get_args()
            .map(|arg| arg.to_str().unwrap())
            .collect();
        assert_eq!(args[1], "-DP1=/tree\") (allow default");
        assert_eq!(
            args[4].strip_prefix(SYSTEM_RULES).unwrap(),
            "(allow file-read* file-write* (subpath (param \"P1\")))\n\
             (allow file-read* (subpath (param \"P2\")))\n\
             (deny file-read-data (subpath (param \"P0\")))\n"
        );
    }
}
