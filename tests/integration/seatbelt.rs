//! What a project's code can reach on macOS.

#![cfg(target_os = "macos")]

use std::net::TcpListener;
use std::os::unix::net::UnixListener;

use crate::shop::{FIX, contents, shop};
use crate::support::{Home, Project, assert_verdict, check};

/// Each of these tests passes only if it reaches what it tries for.
const PROBES: &str = r#"
import os, pathlib, socket, tempfile

def test_file():
    pathlib.Path("OUTSIDE/secret.txt").read_text()

def test_write():
    pathlib.Path("OUTSIDE/new.txt").write_text("")

def test_port():
    socket.create_connection(("127.0.0.1", PORT), timeout=5).close()

def test_socket():
    socket.socket(socket.AF_UNIX).connect("OUTSIDE/socket")

def test_own_socket():
    server = socket.socket(socket.AF_UNIX)
    server.bind(os.path.join(tempfile.mkdtemp(), "s"))
    server.listen()
    socket.socket(socket.AF_UNIX).connect(server.getsockname())

def test_own_port():
    server = socket.create_server(("127.0.0.1", 0))
    socket.create_connection(server.getsockname(), timeout=5).close()
"#;

fn blocked(project: &Project<'_>) -> Vec<&'static str> {
    let candidate = project.verify(&[FIX], &[]);
    assert_verdict(&candidate, "unproven", "");
    assert_eq!(candidate["proof"]["binding"]["isolation"], "sandbox_exec");
    let log = check(&candidate, "no_regression")["log"].as_str().unwrap();
    let log = project.darner(&["show", log]);
    let mut probes = vec!["file", "write", "port", "socket", "own_socket", "own_port"];
    probes.retain(|probe| log.contains(&format!("FAILED test_probes.py::test_{probe}")));
    probes
}

#[test]
fn smoke_the_users_files_and_servers_are_reached_only_with_consent() {
    let home = Home::new();
    let outside = home.folder("outside", &[("secret.txt", "planted")]).path;
    let (listener, socket) = (TcpListener::bind("127.0.0.1:0"), outside.join("socket"));
    let (listener, _server) = (listener.unwrap(), UnixListener::bind(&socket).unwrap());
    let port = listener.local_addr().unwrap().port().to_string();
    let probes = PROBES.replace("PORT", &port);
    let probes = probes.replace("OUTSIDE", outside.to_str().unwrap());
    let project = shop(&home, &[("test_probes.py", &probes)]);
    let before = contents(&project);

    let all = ["file", "write", "port", "socket", "own_port"];
    assert_eq!(blocked(&project), all);
    project.darner(&["allow", "--port", &port]);
    assert_eq!(blocked(&project), ["file", "write", "socket", "own_port"]);
    project.darner(&["allow", "--loopback"]);
    assert_eq!(blocked(&project), ["file", "write", "socket"]);
    project.darner(&["allow", "--socket", socket.to_str().unwrap()]);
    assert_eq!(blocked(&project), ["file", "write"]);
    assert_eq!(contents(&project), before);
}
