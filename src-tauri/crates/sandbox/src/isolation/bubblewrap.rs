use std::path::Path;
use std::process::Command;

use darner_domain::{Error, ErrorCode, IoContext, Result};

use super::{Access, Launch, Mount, vsock};
use crate::host;
use crate::wsl::{self, Wsl};

/// With one of these, a repository could have its code loaded into bwrap or the shell that starts it,
/// outside the sandbox.
const STEERS_A_LOADER: [&str; 8] = [
    "LD_",
    "GCONV_",
    "GLIBC_",
    "MALLOC_",
    "LOCPATH",
    "NLSPATH",
    "BASH",
    "SHELLOPTS",
];
const NOBODY: &str = "65534";
const SYSTEM_FOLDERS: [&str; 10] = [
    "/usr",
    "/bin",
    "/sbin",
    "/lib",
    "/lib32",
    "/lib64",
    "/libx32",
    "/etc",
    "/nix/store",
    "/sys/devices/system/cpu",
];

/// Readable by root, or apt to hold a registry's password.
const SYSTEM_SECRETS: [&str; 16] = [
    "/etc/shadow",
    "/etc/shadow-",
    "/etc/gshadow",
    "/etc/gshadow-",
    "/etc/ssh",
    "/etc/ssl/private",
    "/etc/environment",
    "/etc/apt/auth.conf",
    "/etc/apt/auth.conf.d",
    "/etc/NetworkManager",
    "/etc/wireguard",
    "/etc/kubernetes",
    "/etc/pip.conf",
    "/etc/npmrc",
    "/usr/etc/npmrc",
    "/usr/local/etc/npmrc",
];

pub(super) fn command(launch: &Launch) -> Result<Command> {
    let program = host::program("bwrap").ok_or_else(|| {
        Error::new(
            ErrorCode::NoSandbox,
            "bwrap is not installed.",
            "Install bubblewrap.",
        )
    })?;
    let mut command = match *wsl::VERSION {
        Some(Wsl::Two) => vsock::filtered(&program).at(&std::env::temp_dir())?,
        _ => Command::new(program),
    };
    command.args([
        "--unshare-all",
        "--die-with-parent",
        "--new-session",
        "--cap-drop",
        "ALL",
    ]);
    if launch.avoids_root && rustix::process::geteuid().is_root() {
        command.args(["--unshare-user", "--uid", NOBODY, "--gid", NOBODY]);
    }
    command.env_clear();
    for (name, value) in &launch.env {
        // The others may be secrets, which a command line would show to every user.
        match STEERS_A_LOADER.iter().any(|it| name.starts_with(it)) {
            true => command.args(["--setenv", name, value]),
            false => command.env(name, value),
        };
    }
    add_system(&mut command);
    if launch.network {
        command.arg("--share-net");
        if let Ok(resolver) = Path::new("/etc/resolv.conf").canonicalize() {
            command.arg("--ro-bind").args([&resolver, &resolver]);
        }
    }
    // A mount must follow the one that it lies in.
    let mut mounts: Vec<_> = launch
        .mounts
        .iter()
        .filter(|mount| !is_system(mount))
        .collect();
    mounts.sort_by_key(|mount| mount.at.components().count());
    for mount in mounts {
        add_mount(&mut command, mount)?;
    }
    // With the shell as process 1, bwrap exits only once every process inside is gone.
    command.arg("--chdir").arg(&launch.folder);
    command
        .args(["--as-pid-1", "/bin/sh", "-c", "\"$@\"; exit $?", "sh"])
        .args(&launch.argv);
    Ok(command)
}

fn add_system(command: &mut Command) {
    for folder in SYSTEM_FOLDERS {
        match Path::new(folder).read_link() {
            Ok(target) => command.arg("--symlink").arg(target).arg(folder),
            Err(_) => command.args(["--ro-bind-try", folder, folder]),
        };
    }
    for secret in SYSTEM_SECRETS {
        match Path::new(secret).symlink_metadata() {
            Ok(found) if found.is_dir() => command.args(["--tmpfs", secret]),
            Ok(found) if found.is_file() => command.args(["--dev-bind", "/dev/null", secret]),
            _ => continue,
        };
    }
    command.args([
        "--dev", "/dev", "--proc", "/proc", "--tmpfs", "/tmp", "--dir", "/var/tmp",
    ]);
    // Root needs no capability to write to the kernel's settings.
    for control in ["/proc/sys", "/proc/sysrq-trigger"] {
        command.args(["--ro-bind-try", control, control]);
    }
}

fn is_system(mount: &Mount) -> bool {
    matches!(mount.access, Access::Read)
        && mount.from == mount.at
        && SYSTEM_FOLDERS
            .iter()
            .any(|folder| mount.at.starts_with(folder))
        && !mount.at.starts_with(host::home())
}

fn add_mount(command: &mut Command, mount: &Mount) -> Result<()> {
    match &mount.access {
        Access::Read => command.arg("--ro-bind").arg(&mount.from),
        Access::Write => command.arg("--bind").arg(&mount.from),
        Access::Empty => command.arg("--tmpfs"),
        Access::Discard => command
            .arg("--overlay-src")
            .arg(&mount.from)
            .arg("--tmp-overlay"),
        Access::Layer(layer) => {
            let parts = [layer.join("upper"), layer.join("work")];
            for part in &parts {
                std::fs::create_dir_all(part).at(part)?;
            }
            command
                .arg("--overlay-src")
                .arg(&mount.from)
                .arg("--overlay")
                .args(parts)
        }
    };
    command.arg(&mount.at);
    Ok(())
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn a_loaders_variable_is_set_only_inside() {
        let env = [("LD_PRELOAD", "own.so"), ("TOKEN", "secret")];
        let mut command = command(&Launch {
            env: env.map(|(name, value)| (name.into(), value.into())).into(),
            ..Launch::of(&["sh", "-c", "echo $LD_PRELOAD $TOKEN"])
        })
        .unwrap();
        assert!(command.get_envs().all(|it| it.0 == "TOKEN"));
        assert!(command.get_args().all(|it| it != "secret"));
        assert_eq!(command.output().unwrap().stdout, b"own.so secret\n");
    }
}
