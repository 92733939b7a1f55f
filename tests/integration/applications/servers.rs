//! Real PostgreSQL and Redis: as services in the sandbox, and as the user's own behind one port or socket.

use std::net::{TcpListener, TcpStream};
use std::process::{Child, Stdio};
use std::time::Duration;

use serde_json::json;

use crate::shop::{FIX, assert_says, quick_shop};
use crate::support::{Home, Project, assert_error, assert_verdict, check, is_running};

/// Each run must find both empty.
const USES_BOTH: &str = r#"
import os, subprocess, unittest

def said(*words):
    return subprocess.check_output(words, text=True).strip()

class Servers(unittest.TestCase):
    def test_postgres(self):
        query = "insert into orders values (1); select count(*) from orders"
        self.assertEqual(said("psql", "-qtAc", query, os.environ["DATABASE_URL"]), "1")

    def test_redis(self):
        self.assertEqual(said("redis-cli", "-u", os.environ["REDIS_URL"], "incr", "orders"), "1")
"#;

const SERVICES: &str = r#"
[[service]]
name = "postgres"
setup = "createdb shop && psql -c 'create table orders (id int)' shop"
env = { DATABASE_URL = "postgresql://postgres@localhost/shop" }

[[service]]
name = "redis"
"#;

#[test]
fn each_run_gets_its_own_postgres_and_redis() {
    let home = Home::new();
    let project = quick_shop(&home, "shop", &[("test_servers.py", USES_BOTH)]);
    let settings = project.read("darner.toml") + SERVICES;
    project.write("darner.toml", &settings);
    project.commit("Name the services");
    let candidate = project.verify(&[FIX], &[]);
    assert_verdict(&candidate, "verified", "threshold");
    assert_eq!(candidate["proof"]["binding"]["loosened"], json!([]));
    assert_all_passed(&project, &candidate);
    assert!(!is_running(home.path().to_str().unwrap()));

    project.write(
        "darner.toml",
        &settings.replace("create table", "create nonsense"),
    );
    assert_says(
        &project.error(&["fix"]),
        "the service `postgres` failed in its `setup`",
    );
}

#[track_caller]
fn assert_all_passed(project: &Project<'_>, candidate: &serde_json::Value) {
    let log = project.darner(&[
        "show",
        check(candidate, "no_regression")["log"].as_str().unwrap(),
    ]);
    assert!(log.contains("\nOK") && log.contains("Ran 4 tests"), "{log}");
}

struct Server(Child);

impl Server {
    /// `line` gets a free port as `$0`.
    fn start(home: &Home, line: &str) -> (Self, String) {
        let port = TcpListener::bind("127.0.0.1:0")
            .unwrap()
            .local_addr()
            .unwrap()
            .port();
        let mut command = home
            .folder("servers", &[])
            .command("sh", &["-c", line, &port.to_string()]);
        let mut server = Self(
            command
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .spawn()
                .unwrap(),
        );
        while TcpStream::connect(("127.0.0.1", port)).is_err() {
            assert!(server.0.try_wait().unwrap().is_none(), "{line} ended");
            std::thread::sleep(Duration::from_millis(50));
        }
        (server, port.to_string())
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        drop((self.0.kill(), self.0.wait()));
    }
}

#[test]
fn one_port_and_one_socket_of_the_machine_can_be_allowed() {
    let home = Home::new();
    // PostgreSQL refuses to run as root.
    let (_postgres, postgres) = Server::start(
        &home,
        r#"PATH=$PATH:$(ls -d /usr/lib/postgresql/*/bin | tail -1)
        exec bwrap --dev-bind / / --unshare-user --unshare-pid --uid 65534 --die-with-parent sh -c \
            "initdb -D data -A trust -U postgres --no-sync && exec postgres -D data -p $0 -k ''""#,
    );
    let (_redis, redis) = Server::start(
        &home,
        "exec redis-server --port $0 --unixsocket $PWD/redis.sock",
    );
    let socket = home.path().join("servers/redis.sock").display().to_string();
    let test = format!(
        r#"
import socket, subprocess, unittest

def said(*words):
    done = subprocess.run(words, text=True, capture_output=True)
    if done.returncode:
        raise OSError(done.stderr)
    return done.stdout.strip()

class Servers(unittest.TestCase):
    def test_postgres(self):
        self.assertEqual(said("psql", "-tAc", "select 7", "postgresql://postgres@127.0.0.1:{postgres}"), "7")

    def test_redis(self):
        self.assertEqual(said("redis-cli", "-s", "{socket}", "ping"), "PONG")
        self.assertRaises(ConnectionRefusedError, socket.create_connection, ("127.0.0.1", {redis}))
"#
    );
    let project = quick_shop(&home, "shop", &[("test_servers.py", &test)]);
    project.json(&["allow", "--socket", &socket]);
    assert_verdict(
        &project.verify(&[FIX], &[]),
        "unproven",
        &format!("darner allow --port {postgres}"),
    );

    let allowed = project.json(&["allow", "--port", &postgres])["loosened"].take();
    assert_eq!(
        allowed,
        json!([format!("port {postgres}"), format!("socket {socket}")])
    );
    let candidate = project.verify(&[FIX], &[]);
    assert_verdict(&candidate, "verified", "threshold");
    assert_all_passed(&project, &candidate);
    assert_error(
        &project.error(&["allow", "--socket", "shipping.py"]),
        "bad_input",
        "shipping.py",
    );
}
