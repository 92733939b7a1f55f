//! Repairs with models, which scripted servers play.

mod agent;
mod apply;
mod ignored_data;
pub(crate) mod own_agent;
mod provider_rules;
mod providers;
#[cfg(target_os = "linux")]
mod real_agent;
mod sampling;

use serde_json::Value;

use crate::model_server::edit;
use crate::support::{Home, Project};

const GREETING: &str = "def greet(name):\n    return name\n";
const GREETING_TESTS: &str = "\
import unittest
from greeting import greet

class Greeting(unittest.TestCase):
    def test_greets(self):
        self.assertEqual([greet('world'), greet('you')], ['Hello, world!', 'Hello, you!'])
";
/// unittest starts several times sooner than pytest does.
const QUICK: (&str, &str) = ("darner.toml", "test = 'python3 -m unittest'\n");
const RIGHT: &str = "return f'Hello, {name}!'";

/// No template can mend it.
fn greeter<'a>(home: &'a Home, more: &[(&str, &str)]) -> Project<'a> {
    let files = [
        ("greeting.py", GREETING),
        ("test_greeting.py", GREETING_TESTS),
        QUICK,
    ];
    home.project("greeter", &[&files, more].concat())
}

fn greeting(line: &str) -> String {
    edit(
        "Greet by name",
        "greeting.py",
        "    return name",
        &format!("    {line}"),
    )
}

fn fix(project: &Project<'_>, flags: &[&str]) -> Value {
    project.json(&[&["fix"], flags].concat())["defects"][0].take()
}
