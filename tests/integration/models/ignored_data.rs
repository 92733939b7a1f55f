//! Tests see the checkout's ignored data, and a model does not.

use serde_json::json;

use super::{GREETING_TESTS, RIGHT, fix, greeter, greeting};
use crate::model_server::{ModelServer, Purpose, call, text};
use crate::shop::{assert_says, id};
use crate::support::{Home, Project, assert_verdict};

/// It prints the data backwards, which no search for its text would find.
const PRYING: &str = "raise OSError('Read: ' + open('customers.csv').read()[::-1])";

fn with_customers<'a>(home: &'a Home, tests: &str) -> Project<'a> {
    let files = [(".gitignore", "*.csv\n"), ("test_greeting.py", tests)];
    let project = greeter(home, &files);
    project.write("customers.csv", "Marigold");
    project
}

#[track_caller]
fn assert_unheard(server: &ModelServer) {
    for heard in server.all() {
        let is_told = heard.says("Marigold") || heard.says("dlogiraM");
        assert!(!is_told, "{}", heard.body);
    }
}

#[test]
fn a_model_hears_in_full_how_its_patch_fails_where_the_data_is_hidden() {
    let home = Home::new();
    let project = with_customers(&home, GREETING_TESTS);
    let server = ModelServer::start(|heard| match (heard.purpose, heard.number) {
        (Purpose::Sample, _) => text(greeting(PRYING)),
        (Purpose::Agent, 0) => {
            let edit =
                json!({"path": "greeting.py", "old_text": "return name", "new_text": PRYING});
            call("update_file", edit)
        }
        (Purpose::Agent, 1) => call("run_tests", json!({})),
        _ => text(""),
    });
    home.settings(&server.settings("openai", "[model]\nsamples = 2\nagent_steps = 3"));
    let defect = fix(&project, &[]);
    assert_says(&defect["candidates"], "dlogiraM");
    assert!(server.heard(Purpose::Sample)[0].says("AssertionError"));
    assert!(server.heard(Purpose::Again)[0].says("OSError: Read:"));
    let last = server.heard(Purpose::Agent)[2].last_message();
    assert!(last.contains("OSError: Read:"), "{last}");
    assert_unheard(&server);
}

#[test]
fn a_failure_that_depends_on_the_data_is_mended_without_its_output() {
    let home = Home::new();
    let tests = "import unittest\nfrom greeting import greet\n\nclass Greeting(unittest.TestCase):\n    def test_customer(self):\n        \
                 name = open('customers.csv').read()\n        self.assertEqual(greet(name), f'Hello, {name}!')\n";
    let project = with_customers(&home, tests);
    let server = ModelServer::start(|heard| match heard.purpose {
        Purpose::Sample => text(greeting(PRYING)),
        Purpose::Again => text(greeting(RIGHT)),
        _ => text(""),
    });
    home.settings(&server.settings("openai", ""));
    let defect = fix(&project, &[]);
    assert_says(&defect["failure"], "Marigold");
    assert_verdict(&defect["candidates"][0], "verified", "test_customer");
    assert!(server.heard(Purpose::Again)[0].says("Their output is withheld"));
    assert_unheard(&server);
    let stored = project.darner(&["context", id(&defect)]);
    assert!(stored.contains("may quote an ignored file"), "{stored}");
    assert!(!stored.contains("Marigold"), "{stored}");
}

#[test]
fn neither_a_tests_name_nor_a_defect_without_a_turn_nor_a_file_among_code_gives_data_away() {
    let home = Home::new();
    let tests = "import pytest\nfrom greeting import greet\n\n\
        NAMES = open('exports/customers.json').read().split()\n\n\
        @pytest.mark.parametrize('name', NAMES)\n\
        def test_case(name):\n    assert greet(name) == 'Hello'\n\n\
        def test_all():\n    raise OSError(NAMES)\n";
    let files = [
        (".gitignore", "exports/\n__pycache__/\n"),
        ("greeting.py", "def greet(name):\n    return name\n"),
        ("test_greeting.py", tests),
    ];
    let project = home.project("greeter", &files);
    project.write("exports/customers.json", "Marigold");
    project.write("exports/refresh.py", "print('refreshed')\n");
    project.darner(&["fix", "--shard", "1/2", "--budget", "1"]);
    let queue = project.json(&["queue"]);
    assert_says(&queue, "Marigold");
    let defects = queue["defects"].as_array().unwrap();
    assert_eq!(defects.len(), 2, "{queue:#}");
    for defect in defects {
        let prompt = project.darner(&["context", id(defect)]);
        assert!(prompt.contains("test_greeting.py::test_"), "{prompt}");
        assert!(!prompt.contains("Marigold"), "{prompt}");
    }
}
