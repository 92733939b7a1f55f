//! Lets commands reach single ports of this machine. The sandbox has a network of its own, so each
//! connection crosses over through a Unix socket.

use std::io::{self, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::os::fd::AsFd;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::Path;
use std::thread;

use darner_domain::{Cancel, IoContext, Result};
use rustix::net::{Shutdown, shutdown};
use tempfile::TempDir;

/// Opening a lower one takes rights that the sandbox lacks.
pub const FIRST_OPEN_PORT: u16 = 1024;

/// The half that is outside the sandbox. It has one socket for each port, named by its number.
pub struct Ports {
    folder: TempDir,
    numbers: Vec<u16>,
    closed: Cancel,
}

impl Ports {
    pub fn open(numbers: &[u16]) -> Result<Self> {
        // Darner's cache may lie too deep for the name of a socket.
        let ports = Self {
            folder: tempfile::tempdir().at(&std::env::temp_dir())?,
            numbers: Vec::from_iter(std::collections::BTreeSet::from_iter(numbers.to_vec())),
            closed: Cancel::default(),
        };
        for &port in &ports.numbers {
            let (socket, closed) = (ports.folder().join(port.to_string()), ports.closed.clone());
            let listener = UnixListener::bind(&socket).at(&socket)?;
            thread::spawn(move || {
                let clients = listener.incoming().take_while(|_| !closed.is_requested());
                for client in clients.flatten() {
                    thread::spawn(move || connect(port).map(|server| join(&client, &server)));
                }
            });
        }
        Ok(ports)
    }

    pub(crate) fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// The others stay closed inside too, so that a test says that its connection was refused.
    pub(crate) fn answering(&self) -> Vec<u16> {
        Vec::from_iter(
            self.numbers
                .iter()
                .copied()
                .filter(|it| connect(*it).is_ok()),
        )
    }
}

impl Drop for Ports {
    fn drop(&mut self) {
        self.closed.request();
        for port in &self.numbers {
            // Wakes the thread that waits there.
            drop(UnixStream::connect(self.folder().join(port.to_string())));
        }
    }
}

pub(crate) fn connect(port: u16) -> io::Result<TcpStream> {
    let stream =
        TcpStream::connect(("127.0.0.1", port)).or_else(|_| TcpStream::connect(("::1", port)))?;
    stream.set_nodelay(true).map(|()| stream)
}

/// The half that is inside. It serves until the process ends.
pub(crate) fn listen(port: u16, sockets: &Path) -> io::Result<()> {
    let first = TcpListener::bind(("127.0.0.1", port))?;
    // A machine may have no IPv6.
    for listener in [first].into_iter().chain(TcpListener::bind(("::1", port))) {
        let socket = sockets.join(port.to_string());
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                if let (Ok(()), Ok(server)) =
                    (client.set_nodelay(true), UnixStream::connect(&socket))
                {
                    thread::spawn(move || join(&server, &client));
                }
            }
        });
    }
    Ok(())
}

fn join(unix: &UnixStream, tcp: &TcpStream) {
    thread::scope(|scope| {
        scope.spawn(|| pass_on(unix, tcp));
        pass_on(tcp, unix);
    });
}

/// A broken connection ends as a closed one does, and the two programs deal with it.
fn pass_on(mut from: impl Read, mut to: impl Write + AsFd) {
    let _ = io::copy(&mut from, &mut to);
    let _ = shutdown(to, Shutdown::Write);
}
