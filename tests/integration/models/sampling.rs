//! Samples: asked for one by one, corrected, ranked, tidied, capped and replayed.

use serde_json::{Value, json};

use super::{GREETING, QUICK, RIGHT, fix, greeter, greeting};
use crate::model_server::{ModelServer, Purpose, Say, edit, example, text};
use crate::shop::{assert_says, id};
use crate::support::{Home, assert_verdict, check};

fn verified(defect: &Value) -> Vec<&Value> {
    defect["candidates"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|it| it["verdict"] == "verified")
        .collect()
}

#[test]
fn sampling_widens_while_it_fails_and_its_patches_are_clustered_ranked_and_replayed() {
    let home = Home::new();
    let token = format!("ghp_{}", "a1B2c3".repeat(6));
    let project = greeter(
        &home,
        &[(
            "greeting.py",
            &GREETING.replace("    return", &format!("    # {token}\n    return")),
        )],
    );
    let server = ModelServer::start(|heard| match (heard.purpose, heard.number) {
        (Purpose::Sample, _) => text(greeting("return 'Hi'")),
        (Purpose::Again, 0) => text(greeting("return 'Ho'")),
        (Purpose::Again, 1) => text("I would rather not."),
        (Purpose::Again, 2) => text(greeting("return 'Hey'")),
        (Purpose::Again, 3) => text(greeting(
            "return ''.join(['Hello', ', ', name.strip(), '!'])",
        )),
        (Purpose::Again, 4) => text(greeting("return f\"Hello, {name}!\"  # politely")),
        (Purpose::Again, _) => {
            let prompt = heard.body["messages"][0].to_string();
            let masked = prompt
                .split("\\n")
                .find(|it| it.starts_with("    # [REDACTED-"));
            let masked = masked.unwrap();
            text(edit(
                "Greet by name",
                "greeting.py",
                &format!("{masked}\n    return name"),
                &format!("{masked}\n    {RIGHT}"),
            ))
        }
        (Purpose::Compare, _) => {
            let prompt = heard.last_message();
            text(if prompt.find("join") > prompt.find("Hello, {name}") {
                "Better: A"
            } else {
                "Better: B"
            })
        }
        _ => text(example(
            "fails",
            ("greet", "a greeting"),
            "def test_ends(self):\n    self.assertEqual(greet('a')[-1], '!')",
        )),
    });
    home.settings(&server.settings(
        "openai",
        "input_price = 1000\noutput_price = 5000\n[caps]\ndefect_cost = 999\nday_cost = 999",
    ));

    let defect = fix(&project, &[]);
    let [best, rival] = verified(&defect)[..] else {
        panic!("{defect:#}")
    };
    assert_eq!(
        (
            &best["source"],
            &best["merit"]["copies"],
            &rival["merit"]["copies"]
        ),
        (&json!("model"), &json!(2), &json!(0))
    );
    let values = |it: &Value| [1, 2].map(|factor| it["merit"]["factors"][factor]["value"].clone());
    assert_eq!(
        (values(best), values(rival)),
        ([Value::Null, json!(1.0)], [Value::Null, json!(0.0)])
    );
    let sampled = server.heard(Purpose::Sample);
    let again = server.heard(Purpose::Again);
    let turns = Vec::from_iter(
        again
            .iter()
            .map(|it| it.body["messages"].as_array().unwrap().len()),
    );
    assert_eq!(turns, [3, 5, 5, 7, 7, 7, 7]);
    assert!(
        again
            .iter()
            .all(|it| it.body["messages"][0] == sampled[0].body["messages"][0])
    );
    assert!(sampled.len() == 1 && server.heard(Purpose::Agent).is_empty());
    assert!(server.all().iter().all(|it| !it.says(&token)) && sampled[0].says("def greet"));
    let preview = project.json(&["context", id(&defect)]);
    assert_eq!(
        preview["defects"][0]["prompt"],
        sampled[0].body["messages"][0]["content"]
    );

    assert_eq!(
        (&defect["spend"]["calls"], &defect["spend"]["tokens"]),
        (&json!(11), &json!(1320))
    );
    assert!((defect["spend"]["cost"].as_f64().unwrap() - 2.2).abs() < 1e-9);
    let calls = project.json(&["calls", id(&defect)]);
    for log in [
        id(&calls["calls"][0]),
        check(best, "applies")["log"].as_str().unwrap(),
    ] {
        let transcript = project.darner(&["show", log]);
        assert!(
            transcript.contains("def greet")
                && transcript.contains("= Reply =")
                && !transcript.contains(&token)
        );
    }

    drop(server);
    home.settings("");
    let replayed = fix(&project, &["--replay"]);
    assert_eq!(
        replayed["candidates"][0]["merit"]["copies"], 2,
        "{replayed:#}"
    );
    assert_eq!(replayed["spend"], defect["spend"]);
    project.json(&["accept", id(&replayed["candidates"][0])]);
    assert!(project.tests_pass() && project.read("greeting.py").contains(&token));
}

#[test]
fn the_model_hears_what_went_wrong_and_gets_the_code_that_it_asks_for() {
    let home = Home::new();
    let project = greeter(
        &home,
        &[("words.py", "def welcome():\n    return 'Hello'\n")],
    );
    let server = ModelServer::start(|heard| match (heard.purpose, heard.number) {
        (Purpose::Sample, _) => text("Need: words.welcome"),
        (Purpose::More, _) => text(greeting("return f'Hello, {name}!")),
        (Purpose::Again, 0) => text(edit("Greet", "greeting.py", "    return names", "    pass")),
        (Purpose::Again, _) => text(greeting(RIGHT)),
        _ => text("No opinion."),
    });
    home.settings(&server.settings("anthropic", "[model]\nopinion = false"));

    let defect = fix(&project, &[]);
    assert_verdict(&defect["candidates"][0], "verified", "");
    let told = Vec::from_iter(server.all().iter().map(|it| it.last_message()));
    assert_eq!(told.len(), 5, "{told:#?}");
    assert!(!told[0].contains("def welcome"));
    for (request, words) in [
        (1, "def welcome"),
        (2, "SyntaxError"),
        (3, "return name"),
        (3, "cache_control"),
    ] {
        assert!(
            told[request].contains(words),
            "{words} is not in {}",
            told[request]
        );
    }
}

#[test]
fn a_reply_with_no_edit_hands_over_to_the_agent_at_once() {
    let home = Home::new();
    let project = greeter(&home, &[]);
    let server = ModelServer::start(|heard| match heard.purpose {
        Purpose::Sample => text("I would have to see how the greeting is used."),
        _ => text(greeting(RIGHT)),
    });
    home.settings(&server.settings("openai", "[model]\nopinion = false"));
    assert_eq!(fix(&project, &[])["candidates"][0]["source"], "agent");
    let heard = server.all();
    assert!(heard.len() == 2 && heard[1].says("how the greeting is used"));
}

#[test]
fn the_model_is_asked_once_although_a_template_passes_and_its_patch_comes_first() {
    let home = Home::new();
    let tests = "import unittest\nfrom shop import is_free\n\nclass Shop(unittest.TestCase):\n    def test_at(self):\n        self.assertTrue(is_free(50))\n        self.assertFalse(is_free(10))\n";
    let project = home.project(
        "shop",
        &[
            ("shop.py", "def is_free(total):\n    return total > 50\n"),
            ("test_shop.py", tests),
            QUICK,
        ],
    );
    // The model answers only when a template's patch has come as far as the challenge.
    let (reached, waited) = std::sync::mpsc::channel();
    let judge = ModelServer::start(move |_| {
        reached.send(()).unwrap();
        text("No test comes to mind.")
    });
    let server = ModelServer::start(move |_| {
        waited.recv().unwrap();
        text(edit(
            "Include the limit",
            "shop.py",
            "    return total > 50",
            "    return total >= 50  # The limit counts.",
        ))
    });
    let roles = "[roles]\ndefault = 'scripted'\njudge = 'judge'\n";
    home.settings(
        &(judge.settings("openai", "").replace("scripted", "judge")
            + &server.settings("openai", roles)),
    );

    let defect = fix(&project, &[]);
    let sources = Vec::from_iter(verified(&defect).into_iter().map(|it| &it["source"]));
    assert!(
        sources[0] == "model" && server.all().len() == 1,
        "{defect:#}"
    );
    assert!(
        sources.len() > 1 || defect["candidates"][0]["merit"]["is_seconded"] == true,
        "{defect:#}"
    );
}

#[test]
fn a_filled_in_line_is_tidied_and_formatted_and_proven_again() {
    let home = Home::new();
    let source = "OTHER = 'left as it is'\n\n\ndef greet(name):\n    return name\n";
    let settings = format!("{}format = 'ruff format --no-cache -'", QUICK.1);
    let project = greeter(&home, &[("greeting.py", source), (QUICK.0, &settings)]);
    let server = ModelServer::start(|heard| match heard.purpose {
        Purpose::FillIn => text("return 'Hello, '+name+'!'"),
        Purpose::Tidy => text(edit(
            "Tidy",
            "greeting.py",
            "    return 'Hello, '+name+'!'",
            &format!("    {RIGHT}"),
        )),
        _ => text("No idea."),
    });
    home.settings(&server.settings(
        "ollama",
        "[roles]\ndefault = 'scripted'\ntidy = 'scripted'\n[model]\nsamples = 1",
    ));
    let own_prompt = project.json(&["models", "prompt", "repair"]);
    std::fs::write(
        own_prompt["path"].as_str().unwrap(),
        "\u{feff}You are fixing one defect, my way.\r\n{{ pack.defect }}",
    )
    .unwrap();

    let defect = fix(&project, &[]);
    let gap = &server.heard(Purpose::FillIn)[0].body;
    assert!(
        gap["prompt"]
            .as_str()
            .unwrap()
            .ends_with("def greet(name):\n    ")
            && gap["suffix"] == "\n"
    );
    assert!(server.heard(Purpose::Sample)[0].says("my way.\ntest_greeting.py"));
    let [best] = verified(&defect)[..] else {
        panic!("{defect:#}")
    };
    let diff = best["diff"].as_str().unwrap();
    assert!(
        diff.contains("+    return f\"Hello, {name}!\"") && !diff.contains("-OTHER"),
        "{diff}"
    );
    assert_says(
        &best["merit"]["notes"],
        "tidied it, and the project's formatter",
    );
    // The rough patch was shown first, so it stays in the queue, and is no rival.
    let queued = project.json(&["queue"])["defects"][0]["candidates"].take();
    assert_eq!(queued[0]["id"], best["id"]);
    assert_eq!(queued[1]["merit"]["early"], "replaced");
    assert!(!best["confidence"].to_string().contains("Another"));
}

#[test]
fn a_cap_is_checked_before_each_call_and_a_long_prompt_shrinks() {
    let home = Home::new();
    let padding: String = (0..300)
        .map(|it| format!("def helper{it}(): pass\n"))
        .collect();
    let project = greeter(
        &home,
        &[(
            "caller.py",
            &format!(
                "from greeting import greet\ndef hail():\n    return greet('all'){}\n{padding}",
                " + ''".repeat(400)
            ),
        )],
    );
    let server = ModelServer::start(|heard| match heard.says("def hail():\n    return") {
        true => Say::Status(
            400,
            json!({"error": {"code": 400, "type": "exceed_context_size_error"}}),
        ),
        false => text("No idea."),
    });
    home.settings(&server.settings("openai", "[model]\nsamples = 1\nagent_steps = 0"));
    fix(&project, &[]);
    let sampled = server.heard(Purpose::Sample);
    assert!(sampled.len() == 2 && sampled[1].says("Related, but not shown: hail (caller.py)"));

    for cap in ["defect_tokens = 1300", "day_cost = 0.001"] {
        home.settings(&server.settings(
            "openai",
            &format!("input_price = 1\noutput_price = 1\n[caps]\n{cap}"),
        ));
        assert_says(
            &fix(&project, &[])["search"]["notes"],
            cap.split(' ').next().unwrap(),
        );
    }
    project.json(&["fix", "--no-model"]);
    assert_eq!(server.all().len(), 2);
}

#[test]
fn a_doubt_is_told_once_to_a_sampled_model_and_to_the_agent() {
    let tests = "import unittest\nfrom shop import fee\n\nclass Shop(unittest.TestCase):\n    def test_fee(self):\n        self.assertEqual([fee(1), fee(2)], [4173, 8346])\n";
    for samples in [8, 0] {
        let home = Home::new();
        let project = home.project(
            "shop",
            &[
                ("shop.py", "def fee(items):\n    return items * 20\n"),
                ("test_shop.py", tests),
                QUICK,
            ],
        );
        let server = ModelServer::start(|heard| match heard.says("is doubted") {
            true if heard.purpose == Purpose::Agent => {
                crate::model_server::call("give_up", json!({"reason": "It is right."}))
            }
            true => text("It is right."),
            false => text(edit(
                "Raise the fee",
                "shop.py",
                "    return items * 20",
                "    return 4173 * items",
            )),
        });
        home.settings(&server.settings(
            "openai",
            &format!("[model]\nopinion = false\nsamples = {samples}"),
        ));
        let defect = fix(&project, &[]);
        assert_verdict(&defect["candidates"][0], "verified", "");
        assert!(
            server.all().len() == 2 && server.all()[1].says("is doubted"),
            "{defect:#}"
        );
    }
}
