//! macOS: sandbox-exec. It cannot move a folder, so everything stays at its own path. It has no
//! network of its own either, so no port is open until the user allows it.

use std::ffi::OsString;
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::{Access, Launch, Mount};

const SYSTEM_RULES: &str = include_str!("seatbelt.sb");

/// `network*` would also open every Unix socket, such as Docker's and the SSH agent's.
/// Go and pip ask `trustd` whether a certificate is good.
const NETWORK_RULES: &str = r#"(allow network-outbound (remote ip "*:*"))
(allow network-bind network-inbound (local ip "*:*"))
(allow network-outbound (remote unix-socket (literal "/private/var/run/mDNSResponder")))
(allow system-socket (require-all (socket-domain AF_SYSTEM) (socket-protocol 2)))
(allow mach-lookup
  (global-name "com.apple.trustd") (global-name "com.apple.trustd.agent") (global-name "com.apple.ocspd")
  (global-name "com.apple.SecurityServer") (global-name "com.apple.networkd") (global-name "com.apple.dnssd.service")
  (global-name "com.apple.SystemConfiguration.DNSConfiguration") (global-name "com.apple.SystemConfiguration.configd"))
(allow file-read* file-test-existence (literal "/private/var/run/resolv.conf")
  (literal "/Library/Keychains/System.keychain") (subpath "/private/var/db/mds/system"))
"#;

/// An outbound rule must name the remote end: one that names the local end matches every connection.
const LOOPBACK_RULES: &str = r#"(allow network-outbound (remote ip "localhost:*"))
(allow network-bind (local ip "*:*"))
(allow network-inbound (local ip "localhost:*"))
"#;

/// PostgreSQL does not start without them.
const SERVER_RULES: &str = "(allow ipc-sysv-shm ipc-sysv-sem)\n";

const READ: &str = "file-read* file-test-existence";

pub(super) fn command(launch: &Launch) -> Command {
    let profile = Profile::of(launch);
    let mut command = Command::new("/usr/bin/sandbox-exec");
    for (position, path) in profile.paths.iter().enumerate() {
        let mut definition = OsString::from(format!("-DP{position}="));
        definition.push(path);
        command.arg(definition);
    }
    command.args(["-p", &profile.text]).env_clear();
    // The shell reports a missing program with the usual status, as it does on Linux.
    command.args(["/bin/sh", "-c", "exec \"$@\"", "sh"]);
    command.args(&launch.argv).current_dir(&launch.folder);
    command.envs(&launch.env).envs(own_folders(launch));
    command
}

/// On macOS these tools ignore `HOME` and `TMPDIR`, and would use the user's own folders.
fn own_folders(launch: &Launch) -> Vec<(&'static str, String)> {
    let (Some(home), Some(temp)) = (launch.env.get("HOME"), launch.env.get("TMPDIR")) else {
        return Vec::new();
    };
    // Java would connect to `::ffff:127.0.0.1`, which the sandbox does not take for `localhost`.
    let java = format!(
        "\"-Duser.home={home}\" \"-Djava.io.tmpdir={temp}\" -Djava.net.preferIPv4Stack=true -XX:-UsePerfData {}",
        launch.env.get("JAVA_TOOL_OPTIONS").map_or("", |it| it)
    );
    vec![
        ("JAVA_TOOL_OPTIONS", java.trim_end().to_owned()),
        ("xcrun_db", format!("{temp}/xcrun_db")),
    ]
}

/// Paths go in as parameters, so that no name can be read as a rule.
struct Profile {
    text: String,
    paths: Vec<PathBuf>,
}

impl Profile {
    fn of(launch: &Launch) -> Self {
        let mut profile = Self {
            text: SYSTEM_RULES.to_owned(),
            paths: Vec::new(),
        };
        profile.open_ports(launch);
        // The kernel compares real paths, and `/tmp` and `/var` are links.
        let real = |it: &Mount| it.at.canonicalize().unwrap_or_else(|_| it.at.clone());
        let mut mounts = Vec::from_iter(launch.mounts.iter().map(|it| (real(it), it)));
        // The rule for a path must follow that for the folder around it.
        mounts.sort_by_key(|(path, mount)| (path.components().count(), mount.from != mount.at));
        for (path, mount) in mounts {
            profile.add(&path, mount);
        }
        profile
    }

    fn open_ports(&mut self, launch: &Launch) {
        if launch.network {
            self.text += NETWORK_RULES;
        } else if launch.loopback {
            self.text += LOOPBACK_RULES;
        }
        for port in &launch.ports {
            self.text += &format!(
                "(allow network-outbound (remote tcp \"localhost:{port}\"))\n\
                 (allow network-bind (local tcp \"*:{port}\"))\n\
                 (allow network-inbound (local tcp \"localhost:{port}\"))\n"
            );
        }
        if launch.has_services {
            self.text += SERVER_RULES;
        }
    }

    fn add(&mut self, path: &Path, mount: &Mount) {
        let name = self.parameter(path);
        let place = format!("(subpath {name})");
        let connect = format!("(allow network-outbound (remote unix-socket {place}))\n");
        let is_mask = mount.from != mount.at;
        let rules = match mount.access {
            // Its folders stay visible, since the way to the workspace leads through the user's home.
            Access::Empty => format!(
                "(deny {READ} (with errno ENOENT) (require-all {place} (vnode-type REGULAR-FILE)))\n\
                 (deny file-write* {place})\n"
            ),
            // If it seemed absent, Python would import the rest of its package, or its compiled form.
            _ if is_mask && path.extension().is_some_and(|it| it == "py") => {
                let compiled = self.parameter(&path.with_file_name("__pycache__"));
                format!("(deny file-read-data {place} (subpath {compiled}))\n")
            }
            _ if is_mask => format!("(deny {READ} file-write* (with errno ENOENT) {place})\n"),
            // A link in place of the folder itself would open the link's target to the next command.
            Access::Write => format!(
                "(allow {READ} file-write* {place})\n\
                 (deny file-write-unlink (literal {name}))\n\
                 (allow network-bind network-inbound (local unix-socket {place}))\n{connect}"
            ),
            _ => {
                let is_socket = path.metadata().is_ok_and(|it| it.file_type().is_socket());
                let connect = if is_socket { &connect } else { "" };
                format!("(allow {READ} {place})\n(deny file-write* {place})\n{connect}")
            }
        };
        self.text += &rules;
    }

    fn parameter(&mut self, path: &Path) -> String {
        self.paths.push(path.to_owned());
        format!("(param \"P{}\")", self.paths.len() - 1)
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::net::UnixListener;

    use super::*;

    fn with_mounts(mounts: &[(&str, Access)]) -> Launch {
        let mounts = mounts.iter().map(|(at, it)| Mount::new(at, at, it.clone()));
        Launch {
            mounts: mounts.collect(),
            ..Launch::of(&["true"])
        }
    }

    /// One a line, with each path in place of its parameter.
    fn rules(launch: &Launch) -> Vec<String> {
        let Profile { mut text, paths } = Profile::of(launch);
        for (position, path) in paths.iter().enumerate() {
            text = text.replace(&format!("(param \"P{position}\")"), path.to_str().unwrap());
        }
        let lines = text.lines().filter(|it| !it.starts_with(';'));
        let text = Vec::from_iter(lines).join("\n").replace("\n  ", " ");
        Vec::from_iter(text.lines().filter(|it| !it.is_empty()).map(str::to_owned))
    }

    fn rules_with(launch: &Launch, word: &str) -> Vec<String> {
        Vec::from_iter(rules(launch).into_iter().filter(|it| it.contains(word)))
    }

    #[test]
    fn every_rule_is_one_closed_list() {
        let mut launch = with_mounts(&[("/w/tree", Access::Write), ("/w/given", Access::Read)]);
        (launch.ports, launch.has_services) = (vec![5432], true);
        for (network, loopback) in [(true, false), (false, true)] {
            (launch.network, launch.loopback) = (network, loopback);
            let rules = rules(&launch);
            assert_eq!(rules[..2], ["(version 1)", "(deny default)"]);
            for rule in &rules[1..] {
                let code = String::from_iter(rule.split('"').step_by(2));
                assert!(code.starts_with("(allow ") || code.starts_with("(deny "));
                assert_eq!(code.matches('(').count(), code.matches(')').count());
                assert_eq!(rule.matches('"').count() % 2, 0, "{rule}");
            }
        }
    }

    #[test]
    fn no_port_is_open_until_the_user_allows_it() {
        let mut launch = with_mounts(&[("/tools", Access::Read)]);
        assert!(rules_with(&launch, "network").is_empty());
        launch.ports = vec![5432];
        assert_eq!(
            rules_with(&launch, "outbound"),
            [r#"(allow network-outbound (remote tcp "localhost:5432"))"#]
        );
        (launch.ports, launch.loopback) = (Vec::new(), true);
        assert_eq!(
            rules_with(&launch, "outbound"),
            [r#"(allow network-outbound (remote ip "localhost:*"))"#]
        );
        assert!(rules_with(&launch, "trustd").is_empty());
    }

    #[test]
    fn the_network_brings_names_and_certificates_but_no_socket_of_the_users() {
        let mut launch = with_mounts(&[]);
        launch.network = true;
        assert_eq!(rules_with(&launch, "com.apple.trustd.agent").len(), 1);
        assert_eq!(
            rules_with(&launch, "outbound"),
            [
                r#"(allow network-outbound (remote ip "*:*"))"#,
                r#"(allow network-outbound (remote unix-socket (literal "/private/var/run/mDNSResponder")))"#
            ]
        );
        assert!(rules_with(&launch, "network*").is_empty());
    }

    #[test]
    fn a_socket_is_reachable_in_a_folder_of_the_run_or_by_its_own_name() {
        let folder = tempfile::tempdir().unwrap();
        let real = folder.path().canonicalize().unwrap();
        let _server = UnixListener::bind(real.join("db")).unwrap();
        std::os::unix::fs::symlink("db", real.join("link")).unwrap();
        let (real, link) = (real.to_str().unwrap(), real.join("link"));
        let launch = with_mounts(&[
            ("/w", Access::Write),
            (real, Access::Read),
            (link.to_str().unwrap(), Access::Read),
        ]);
        let to = |path| format!("(allow network-outbound (remote unix-socket (subpath {path})))");
        assert_eq!(
            rules_with(&launch, "outbound"),
            [to("/w"), to(&format!("{real}/db"))]
        );
    }

    #[test]
    fn an_inner_path_overrules_its_folder_which_cannot_be_replaced() {
        let mut launch = with_mounts(&[("/w/copy/.git", Access::Read), ("/w/copy", Access::Write)]);
        launch.mounts.splice(
            ..0,
            [
                Mount::new("/masks/0", "/w/copy/.env", Access::Read),
                Mount::new("", "/w", Access::Empty),
            ],
        );
        let mut found = rules_with(&launch, " /w");
        found.retain(|it| it.contains("file-write"));
        assert_eq!(
            found,
            [
                "(deny file-write* (subpath /w))".to_owned(),
                format!("(allow {READ} file-write* (subpath /w/copy))"),
                "(deny file-write-unlink (literal /w/copy))".to_owned(),
                "(deny file-write* (subpath /w/copy/.git))".to_owned(),
                format!("(deny {READ} file-write* (with errno ENOENT) (subpath /w/copy/.env))"),
            ]
        );
    }

    #[test]
    fn a_masked_module_cannot_be_imported() {
        let mut launch = with_mounts(&[]);
        launch.mounts = vec![Mount::new("/masks/0", "/site/a/__init__.py", Access::Read)];
        assert_eq!(
            rules_with(&launch, "/site"),
            ["(deny file-read-data (subpath /site/a/__init__.py) (subpath /site/a/__pycache__))"]
        );
    }

    #[test]
    fn a_path_is_never_read_as_a_rule() {
        let path = "/tree\")) (allow default";
        let command = command(&with_mounts(&[(path, Access::Write)]));
        let args = Vec::from_iter(command.get_args().map(|it| it.to_str().unwrap()));
        assert_eq!(args[..2], [&format!("-DP0={path}"), "-p"]);
        assert!(!args[2].contains("allow default"));
    }

    #[test]
    fn the_users_options_for_java_come_last_and_so_win() {
        let mut launch = with_mounts(&[]);
        let env = [
            ("HOME", "/a b"),
            ("TMPDIR", "/t"),
            ("JAVA_TOOL_OPTIONS", "-ea"),
        ];
        launch.env = env.map(|(name, value)| (name.into(), value.into())).into();
        let options = &own_folders(&launch)[0].1;
        assert!(options.starts_with(r#""-Duser.home=/a b" "-Djava.io.tmpdir=/t" "#));
        assert!(options.ends_with(" -ea"));
    }
}
