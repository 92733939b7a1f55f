//! WSL talks to Windows through `AF_VSOCK` sockets, which a network namespace does not hold back.
//! This seccomp filter refuses them.

use std::fs::File;
use std::io::{self, Write};
use std::os::fd::AsRawFd;
use std::path::Path;
use std::process::Command;
use std::sync::OnceLock;

/// The kernel's number for the architecture, and that of its call `socket`.
const ARCHITECTURE_AND_SOCKET: (u32, u32) = match cfg!(target_arch = "aarch64") {
    true => (0xC000_00B7, 198),
    false => (0xC000_003E, 41),
};
/// A ring can make sockets too. Programs use plain calls where there is none.
const IO_URING_SETUP: u32 = 425;
const FIRST_X32_CALL: u32 = 0x4000_0000;
const AF_VSOCK: u32 = 40;

const LOAD: u16 = 0x20;
const IF_EQUAL: u16 = 0x15;
const IF_AT_LEAST: u16 = 0x35;
const RETURN: u16 = 0x06;
const ALLOW: u32 = 0x7FFF_0000;
const FAIL_WITH_ENOSYS: u32 = 0x0005_0000 | 38;

/// Each has a code, how many instructions to skip if true and if false, and a value.
const FILTER: [(u16, u8, u8, u32); 10] = [
    (LOAD, 0, 0, 4), // The architecture. Another one numbers its calls differently.
    (IF_EQUAL, 0, 7, ARCHITECTURE_AND_SOCKET.0),
    (LOAD, 0, 0, 0), // The call.
    (IF_AT_LEAST, 5, 0, FIRST_X32_CALL),
    (IF_EQUAL, 4, 0, IO_URING_SETUP),
    (IF_EQUAL, 0, 2, ARCHITECTURE_AND_SOCKET.1),
    (LOAD, 0, 0, 16), // Its first argument.
    (IF_EQUAL, 1, 0, AF_VSOCK),
    (RETURN, 0, 0, ALLOW),
    (RETURN, 0, 0, FAIL_WITH_ENOSYS),
];

/// Starts `bwrap` with the filter. A shell opens it, since `Command` cannot pass a file on.
pub(super) fn filtered(bwrap: &Path) -> io::Result<Command> {
    static FILE: OnceLock<File> = OnceLock::new();
    let file = match FILE.get() {
        Some(file) => file,
        None => {
            let written = written()?;
            FILE.get_or_init(|| written)
        }
    };
    let path = format!("/proc/{}/fd/{}", std::process::id(), file.as_raw_fd());
    let mut command = Command::new("/bin/sh");
    command.args(["-c", &format!("exec \"$0\" --seccomp 9 \"$@\" 9<{path}")]);
    command.arg(bwrap);
    Ok(command)
}

fn written() -> io::Result<File> {
    let mut file = tempfile::tempfile()?;
    for (code, if_true, if_false, value) in FILTER {
        file.write_all(
            &[
                &code.to_ne_bytes()[..],
                &[if_true, if_false],
                &value.to_ne_bytes(),
            ]
            .concat(),
        )?;
    }
    Ok(file)
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn only_the_way_to_windows_is_refused() {
        let program = "import errno, socket\n\
            for family in socket.AF_INET, socket.AF_UNIX, socket.AF_VSOCK:\n\
            \x20try: socket.socket(family).close(); print('made')\n\
            \x20except OSError as error: print(errno.errorcode[error.errno])";
        // The second run reads the filter from its start again.
        for _ in 0..2 {
            let mut command = filtered(Path::new("bwrap")).unwrap();
            command.args(["--dev-bind", "/", "/", "--unshare-net", "python3", "-c"]);
            let output = command.arg(program).output().unwrap();
            assert_eq!(output.stdout, b"made\nmade\nENOSYS\n", "{output:?}");
        }
    }
}
