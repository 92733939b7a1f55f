//! Tests that use a server outside the sandbox, as they would use a database.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::{Value, json};

use crate::shop::assert_says;
use crate::support::{Home, Project, assert_verdict};

const LEDGER: &str = r#"def withdraw(db, amount):
    if amount >= 100:
        return None
    return db(f"SUBTRACT {amount}")
"#;

const TESTS: &str = r#"import socket, time, unittest
from ledger import withdraw

def db(statement):
    with socket.create_connection(("127.0.0.1", PORT)) as link:
        time.sleep(0.05)
        link.sendall(f"{statement}\n".encode())
        return link.makefile().readline().strip()

class Ledger(unittest.TestCase):
    def test_part(self):
        assert withdraw(db, 30) == "SUBTRACT 30"

    def test_all(self):
        assert withdraw(db, 100) == "SUBTRACT 100"

    def test_too_much(self):
        assert withdraw(db, 101) is None
"#;

/// Quicker than pytest, which is used without it.
const UNITTEST: (&str, &str) = ("darner.toml", "test = 'python3 -m unittest'\n");

/// Answers each statement with itself.
#[derive(Default)]
struct Server {
    port: u16,
    statements: Mutex<Vec<String>>,
    has_seen_two_at_once: AtomicBool,
}

impl Server {
    fn start() -> Arc<Self> {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = listener.local_addr().unwrap().port();
        let server = Arc::new(Self {
            port,
            ..Self::default()
        });
        let serving = Arc::clone(&server);
        thread::spawn(move || {
            let mut next = None;
            loop {
                let client = next.unwrap_or_else(|| listener.accept().unwrap().0);
                next = serving.answer(client, &listener);
            }
        });
        server
    }

    /// Gives any client that came before this one had its answer.
    fn answer(&self, mut client: TcpStream, listener: &TcpListener) -> Option<TcpStream> {
        let statement = BufReader::new(&client).lines().next()?.ok()?;
        listener.set_nonblocking(true).unwrap();
        let other = listener.accept().ok().map(|(other, _)| other);
        listener.set_nonblocking(false).unwrap();
        (self.has_seen_two_at_once).fetch_or(other.is_some(), Ordering::SeqCst);
        self.statements.lock().unwrap().push(statement.clone());
        drop(writeln!(client, "{statement}"));
        other
    }

    /// The statements that no test and no version of the code was written to send.
    fn altered_statements(&self) -> Vec<String> {
        let mut statements = self.statements.lock().unwrap().clone();
        assert!(!statements.is_empty());
        statements.retain(|it| !["SUBTRACT 30", "SUBTRACT 100"].contains(&it.as_str()));
        statements
    }

    fn project<'a>(&self, home: &'a Home, name: &str, files: &[(&str, &str)]) -> Project<'a> {
        let tests = TESTS.replace("PORT", &self.port.to_string());
        let project = home.project(name, &[&[("test_ledger.py", &*tests)], files].concat());
        project.darner(&["allow", "--network"]);
        project
    }
}

fn repair(project: &Project<'_>) -> Value {
    project.json(&["fix", "--no-model", "--budget", "600"])["defects"][0].take()
}

#[test]
fn two_checkouts_take_turns_and_send_no_altered_statement() {
    let (home, server) = (Home::new(), Server::start());
    let files = [("ledger.py", LEDGER), UNITTEST];
    let projects = ["one", "other"].map(|name| server.project(&home, name, &files));
    let defects = thread::scope(|scope| {
        let repairs = projects.each_ref().map(|it| scope.spawn(|| repair(it)));
        repairs.map(|it| it.join().unwrap())
    });
    for defect in defects {
        assert_eq!(defect["candidates"], json!([]));
        assert_says(&defect["search"]["notes"], "darner allow --experiments");
    }
    assert!(!server.has_seen_two_at_once.load(Ordering::SeqCst));
    assert_eq!(server.altered_statements(), [""; 0]);
}

#[test]
fn template_search_needs_consent_and_then_takes_turns() {
    let (home, server) = (Home::new(), Server::start());
    let ledger = LEDGER.replace(">= 100", "== 100 or amount == 101");
    let project = server.project(&home, "ledger", &[("ledger.py", &ledger)]);
    assert_eq!(repair(&project)["candidates"], json!([]));
    assert_eq!(server.altered_statements(), [""; 0]);

    project.darner(&["allow", "--experiments"]);
    let best = &repair(&project)["candidates"][0];
    assert_verdict(best, "verified", "");
    let loosened = &best["proof"]["binding"]["loosened"];
    assert_eq!(*loosened, json!(["network", "experiments"]));
    assert!(!server.has_seen_two_at_once.load(Ordering::SeqCst));
}

#[test]
fn an_integrity_experiment_that_may_not_run_is_no_pass() {
    let (home, server) = (Home::new(), Server::start());
    let ledger = LEDGER.replace(">= 100", "> 99");
    let project = server.project(&home, "ledger", &[("ledger.py", &ledger), UNITTEST]);
    let special = "    if amount == 100:\n        return db(\"SUBTRACT 100\")\n    if amount > 99";
    let edit = ("ledger.py", "    if amount > 99", special);
    let remedy = "darner allow --experiments";
    assert_verdict(&project.verify(&[edit], &[]), "unproven", remedy);
    assert_eq!(server.altered_statements(), [""; 0]);

    project.darner(&["allow", "--experiments"]);
    assert_verdict(&project.verify(&[edit], &[]), "suspect", "100");
}
