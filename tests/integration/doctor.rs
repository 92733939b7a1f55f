//! `darner doctor`, completions, and the limits on disk.

use serde_json::Value;

use crate::model_server::{ModelServer, Say, text};
use crate::shop::{assert_says, quick_shop, verified_fix};
use crate::support::{Home, answer};

fn about(report: &Value, topic: &str) -> Value {
    let mut all = report["checks"].as_array().unwrap().iter();
    all.find(|it| it["topic"] == topic)
        .unwrap_or_else(|| panic!("no {topic} in {report:#}"))
        .clone()
}

#[test]
fn the_doctor_names_each_problem_with_its_mend() {
    let home = Home::new();
    let outside = home.folder("outside", &[]);
    let healthy = answer(&mut outside.darner_command(&["doctor"]), &[0]);
    assert_eq!(about(&healthy, "Sandbox")["is_problem"], false);
    assert_says(&about(&healthy, "Model"), "darner models add");

    let project = quick_shop(&home, "shop", &[]);
    let server = ModelServer::start(|_| text("OK"));
    home.settings(&server.settings("openai", ""));
    let healthy = answer(&mut project.darner_command(&["doctor"]), &[0]);
    assert_says(&about(&healthy, "Tests"), "unittest");
    assert_says(&about(&healthy, "Test run"), "test_threshold");
    assert_says(&about(&healthy, "Model"), "it answers");

    let refusing = ModelServer::start(|_| Say::Status(401, Value::Null));
    home.settings(&refusing.settings("openai", ""));
    let sick = answer(
        &mut project.darner_with_program(
            "bwrap",
            "#!/bin/sh\necho denied >&2\nexit 1\n",
            &["doctor"],
        ),
        &[1],
    );
    if cfg!(target_os = "linux") {
        assert_says(&about(&sick, "Repository"), "denied");
    }
    assert_eq!(about(&sick, "Model")["is_problem"], true);
    let old = answer(
        &mut outside.darner_with_program(
            "git",
            "#!/bin/sh\necho git version 2.25.1\n",
            &["doctor"],
        ),
        &[1],
    );
    assert_says(&about(&old, "git"), "2.31 or later");
    home.settings("[watch]\njobs = 'many'\n");
    assert_says(
        &about(
            &answer(&mut project.darner_command(&["doctor"]), &[1]),
            "Settings",
        ),
        "jobs",
    );
}

#[test]
fn the_doctor_names_what_is_declared_and_not_installed() {
    let home = Home::new();
    let requirements = "No_Such.Package>=1 # pinned\nonly-elsewhere; os_name == 'nt'\n-e .\n";
    let crate_manifest = "[package]\nname = 'own'\n[dependencies]\nrenamed = { package = 'no-such-crate', version = '1' }\n\
                          extra = { version = '1', optional = true }\nnear = { path = '../near' }\n";
    let pom = "<project><artifactId>own</artifactId><dependencies><dependency><groupId>no.such</groupId>\
               <artifactId>no-such-jar</artifactId></dependency></dependencies></project>";
    let files = [
        ("py/requirements.txt", requirements),
        ("py/test_it.py", "import unittest\n"),
        ("rs/Cargo.toml", crate_manifest),
        (
            "js/package.json",
            r#"{"scripts": {"test": "node --test"}, "dependencies": {"no-such-module": "1"}}"#,
        ),
        ("js/it.test.js", "require('node:test');\n"),
        ("jvm/pom.xml", pom),
        ("jvm/src/test/java/ItTest.java", "class ItTest {}\n"),
    ];
    let project = home.repository("mixed", &files);
    let report = project.json(&["doctor"]);
    for words in [
        "in py, but not installed: no-such-package.",
        "in rs, but not installed: no-such-crate.",
        "in js, but not installed: no-such-module.",
        "in jvm, but not installed: no-such-jar.",
    ] {
        assert_says(&report, words);
    }
}

#[test]
fn bash_completes_commands() {
    let home = Home::new();
    let folder = home.folder("anywhere", &[]);
    let script = folder.darner(&["completions", "bash"]);
    folder.write(
        "complete",
        &(script
            + "COMP_WORDS=(darner doc); COMP_CWORD=1; _darner darner doc darner; echo $COMPREPLY"),
    );
    assert_eq!(folder.succeed("bash", &["complete"]), "doctor\n");
}

#[test]
fn past_the_limit_the_oldest_cache_and_a_huge_log_go() {
    let home = Home::new();
    let project = quick_shop(&home, "shop", &[]);
    let fix = verified_fix(&project);
    let (bulk, data) = ("x".repeat(11_000_000), home.path().join("data"));
    home.folder(
        "data",
        &[
            ("cache/other/build", &bulk),
            ("logs/darner.2020-01-01.log", &bulk),
        ],
    );
    project.json(&["settings", "disk.cache_mb", "10"]);
    project.json(&["fix", "--budget", "1"]);

    assert!(!data.join("cache/other").exists());
    assert!(data.join("cache").read_dir().unwrap().next().is_some());
    assert_eq!(project.read("../data/logs/darner.2020-01-01.log"), "");
    project.json(&["accept", &fix]);
}
