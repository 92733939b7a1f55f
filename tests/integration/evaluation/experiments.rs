use std::sync::mpsc;

use serde_json::json;

use super::{clone, column, mined, run, score, status};
use crate::labels::{BROKEN, reply, reworded, right, settings, two_models, word_in};
use crate::model_server::{ModelServer, Purpose, Say, edit, text};
use crate::shop::{assert_says, contents, id};
use crate::support::{Home, assert_error};

#[test]
fn a_prompt_is_compared_promoted_and_rolled_back() {
    let (home, server) = (Home::new(), two_models());
    let project = mined(&home, 6);
    home.settings(&settings(&server, &["poor"]));
    let before = contents(&project);
    let built_in = project.json(&["eval", "prompt", "repair"]);
    project.write(
        "../new.jinja",
        &format!("{}Think first.\r\n", built_in["text"].as_str().unwrap()),
    );
    let saved = project.json(&["eval", "prompt", "repair", "--save", "../new.jinja"]);
    let (old, new) = (
        built_in["version"].as_str().unwrap(),
        saved["version"].as_str().unwrap(),
    );
    assert_error(
        &project.json(&["eval", "promote", new])["error"],
        "needs_confirmation",
        "",
    );

    assert_eq!(score(&run(&project, &[]), "verified"), "0/6");
    let report = run(&project, &["--prompt", "repair=../new.jinja"]);
    assert_eq!(
        ["verified", "agreement"].map(|it| score(&report, it)),
        ["6/6", "6/6"]
    );
    assert_eq!(
        column(&report["groups"], "name"),
        ["wrong result", "easy", "python", "weak"]
    );
    assert_eq!(
        (
            &report["scores"]["spend"]["calls"],
            &report["scores"]["spend"]["tokens"]
        ),
        (&json!(6), &json!(720))
    );

    let comparison = project.json(&["eval", "compare", old, new]);
    assert_eq!(comparison["standing"], "strictly_better");
    assert_eq!(column(&comparison["differences"], "p_value"), [0.03125; 4]);
    assert_eq!(
        status(&project, &["eval", "compare", "--strict", old, new]),
        0
    );
    assert_eq!(status(&project, &["eval", "compare", new, old]), 1);
    let advice = project.darner(&["eval", "compare", old, new]);
    assert!(advice.contains(&format!("eval promote {new}")), "{advice}");
    assert_eq!(
        project.darner(&["eval", "stop", new]),
        "It is not running.\n"
    );
    assert_eq!(
        project.json(&["eval", "grid", old, new, "--worse"])["rows"],
        json!([])
    );
    let grid = project.json(&["eval", "grid", old, new, "--better"]);
    assert_eq!(column(&grid["rows"], "trend"), ["better"; 6]);
    let trial = project.json(&[
        "eval",
        "show",
        grid["rows"][0]["cells"][1]["trials"][0].as_str().unwrap(),
    ]);
    assert_eq!(trial["transcript"][0]["prompt_version"], new);
    assert_says(&trial["transcript"][0]["text"], "Think first.");

    let in_use = || project.json(&["eval", "prompt", "repair"])["version"].take();
    assert_eq!(in_use(), old);
    assert_says(&project.json(&["eval", "prompts"])["prompts"], new);
    assert_eq!(
        project.json(&["eval", "promote", new])["runs"],
        json!([id(&report["run"])])
    );
    assert_says(&project.json(&["models"])["prompts"], new);
    project.json(&["eval", "rollback", "repair"]);
    assert_eq!(in_use(), old);
    assert_error(
        &project.error(&["eval", "rollback", "repair"]),
        "bad_input",
        "list_prompts",
    );
    assert_eq!(contents(&project), before);
    assert_eq!(project.json(&["queue", "--all"])["defects"], json!([]));
}

#[test]
fn rates_tell_a_broken_test_and_whose_word_agreement_rests_on() {
    let server = ModelServer::start(|heard| match (heard.purpose, heard.number) {
        (Purpose::Sample, 0) => {
            let change = |old, new: &str| edit("Name the kind", "apple.py", old, new);
            text(change(BROKEN, &right("apple")) + &change("KIND = 'tree'", "KIND = 'fruit'"))
        }
        (Purpose::Sample, _) => reply("apple", &reworded("apple")),
        (Purpose::Agreement, _) => text("Reason: Both put the kind first.\nVerdict: same"),
        _ => text(""),
    });
    let home = Home::new();
    let project = mined(&home, 1);
    home.settings(&settings(&server, &["uneven"]));
    let report = run(&project, &["--repeats", "2", "--judge", "uneven"]);
    let rates = [
        "failure_only",
        "paired",
        "verified",
        "agreement",
        "agreement_with_opinions",
    ];
    assert_eq!(
        rates.map(|it| score(&report, it)),
        ["2/2", "1/2", "1/2", "0/2", "1/2"]
    );
    assert_eq!(column(&report["pass_at"], "rate"), [0.5, 1.0]);
    assert_eq!(
        (&report["spread"]["lowest"], &report["spread"]["highest"]),
        (&json!(0.0), &json!(1.0))
    );

    let run_id = id(&report["run"]);
    let grid = project.json(&["eval", "grid", run_id]);
    let trial = grid["rows"][0]["cells"][0]["trials"][1].as_str().unwrap();
    assert!(
        project
            .darner(&["eval", "show", trial])
            .contains("in a model's opinion")
    );
    assert_eq!(
        project.json(&["eval", "agree", trial, "--same"])["agreement"]["by"],
        "person"
    );
    assert_eq!(
        score(&project.json(&["eval", "show", run_id]), "agreement"),
        "1/2"
    );
    // The label is about the patch, so it holds in the next run too.
    let again = run(&project, &[]);
    assert_eq!(score(&again, "agreement"), "1/1");
    assert_says(
        &project.json(&["eval", "compare", run_id, id(&again["run"])])["summary"],
        "Too few cases",
    );
}

#[test]
fn a_killed_run_resumes_and_shards_from_two_homes_merge() {
    let ((asked, is_asked), (release, is_released)) = (mpsc::channel(), mpsc::channel::<()>());
    let server = ModelServer::start(move |heard| {
        if (heard.purpose, heard.number) == (Purpose::Sample, 1) {
            asked.send(()).unwrap();
            is_released.recv().unwrap();
        }
        match heard.purpose {
            Purpose::Sample => reply(word_in(heard), &right(word_in(heard))),
            _ => text(""),
        }
    });
    let (home, elsewhere) = (Home::new(), Home::new());
    let project = mined(&home, 3);
    let other = clone(&project, &elsewhere);
    other.write("../cases.jsonl", &project.darner(&["export"]));
    other.json(&["eval", "import", "../cases.jsonl"]);
    home.settings(&settings(&server, &["good"]));
    elsewhere.settings(&settings(&server, &["good"]));

    let mut child = project
        .darner_command(&["eval", "run", "--pipeline", "sampling", "--shard", "1/2"])
        .spawn()
        .unwrap();
    is_asked.recv().unwrap();
    let state = || column(&project.json(&["eval", "runs"])["runs"], "state");
    assert_eq!(state(), ["running"]);
    child.kill().unwrap();
    child.wait().unwrap();
    release.send(()).unwrap();
    assert_eq!(state(), ["unfinished"]);
    assert_eq!(
        score(
            &run(&project, &["--shard", "1/2", "--out", "../one.json"]),
            "verified"
        ),
        "2/2"
    );
    assert_eq!(
        server.heard(Purpose::Sample).len(),
        3,
        "the finished trial ran again"
    );

    let shard = ["--shard", "2/2", "--out", "../two.json"];
    let said = other.darner(&[&["eval", "run", "--pipeline", "sampling"], &shard[..]].concat());
    assert!(
        said.contains("Shard 2/2 is done") && !said.contains("resume"),
        "{said}"
    );
    let [one, two] = [
        home.path().join("one.json"),
        elsewhere.path().join("two.json"),
    ]
    .map(|it| it.display().to_string());
    let third = Home::new();
    let anywhere = third.folder("empty", &[]);
    assert_eq!(status(&anywhere, &["eval", "merge", &one]), 1);
    assert_says(
        &anywhere.error(&["eval", "compare", &one, "tow.json"]),
        "`tow.json` is no file",
    );
    let merged = anywhere.json(&["eval", "merge", &two, &one, &two]);
    assert_eq!(
        (score(&merged, "verified"), &merged["state"]),
        ("3/3".to_owned(), &json!("finished"))
    );
    assert_eq!(
        anywhere.json(&["eval", "runs"])["runs"]
            .as_array()
            .unwrap()
            .len(),
        1
    );
    anywhere.write(
        "other.json",
        &project
            .read("../one.json")
            .replace("\"budget\":600", "\"budget\":60"),
    );
    assert_says(
        &anywhere.error(&["eval", "merge", &two, "other.json"]),
        "Nothing was merged",
    );
}

#[test]
fn what_is_no_fault_of_the_model_s_counts_in_no_rate() {
    let server = ModelServer::start(|heard| match heard.number {
        0 => Say::Status(401, json!({"error": {"message": "No such key"}})),
        _ => reply("apple", &right("apple")),
    });
    let home = Home::new();
    let project = mined(&home, 1);
    assert_error(
        &project.error(&["eval", "run", "--pipeline", "agent"]),
        "bad_input",
        "add_model",
    );
    let model_free = project.json(&["eval", "run", "--budget", "1"]);
    assert_eq!(
        (score(&model_free, "verified"), &model_free["run"]["name"]),
        ("0/1".to_owned(), &json!("model-free"))
    );

    home.settings(&settings(&server, &["good"]));
    let refused = run(&project, &[]);
    assert_eq!(score(&refused, "verified"), "0/0");
    assert_says(&refused["skipped"], "The model gave no reply");
    assert_eq!(
        status(
            &project,
            &["eval", "compare", "model-free", id(&refused["run"])]
        ),
        1
    );
    assert_eq!(
        score(
            &project.json(&["eval", "resume", id(&refused["run"])]),
            "verified"
        ),
        "1/1"
    );

    project.write("../odd.jinja", "{{ no_such_value }}");
    assert_says(
        &run(&project, &["--prompt", "repair=../odd.jinja"])["skipped"],
        "A prompt cannot be used",
    );
    project.write("../odd.jinja", "{% if %}");
    assert_says(
        &project.error(&["eval", "run", "--prompt", "repair=../odd.jinja"]),
        "syntax error",
    );
    assert_says(
        &project.error(&["eval", "run", "--pipeline", "agent", "--prompt", "repair"]),
        "not used by the agent pipeline",
    );
    home.settings(&(settings(&server, &["good"]) + "[caps]\nday_tokens = 150\n"));
    assert_says(
        &project.error(&["eval", "run", "--pipeline", "sampling"]),
        "day_tokens",
    );
}
