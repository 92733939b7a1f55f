//! Many samples: clustered, regenerated, ranked, tidied, capped and replayed.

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
fn samples_are_clustered_and_ranked_and_can_be_replayed_offline() {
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
        (Purpose::Sample, 0) => text(greeting(
            "return ''.join(['Hello', ', ', name.strip(), '!'])",
        )),
        (Purpose::Sample, 1) => text(greeting("return f\"Hello, {name}!\"  # politely")),
        (Purpose::Sample, 2) => text("I would rather not."),
        (Purpose::Sample, _) => {
            let prompt = heard.last_message();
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
        (&json!("model"), &json!(5), &json!(0))
    );
    let values = |it: &Value| [1, 2].map(|factor| it["merit"]["factors"][factor]["value"].clone());
    assert_eq!(
        (values(best), values(rival)),
        ([Value::Null, json!(1.0)], [Value::Null, json!(0.0)])
    );
    let sampled = server.heard(Purpose::Sample);
    assert!(
        sampled.len() == 8
            && server.heard(Purpose::Agent).is_empty()
            && server.heard(Purpose::Again).is_empty()
    );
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
        replayed["candidates"][0]["merit"]["copies"], 5,
        "{replayed:#}"
    );
    assert_eq!(replayed["spend"], defect["spend"]);
    project.json(&["accept", id(&replayed["candidates"][0])]);
    assert!(project.tests_pass() && project.read("greeting.py").contains(&token));
}

#[test]
fn the_model_hears_what_went_wrong_and_alike_samples_raise_the_temperature() {
    let home = Home::new();
    let project = greeter(&home, &[]);
    let server = ModelServer::start(|heard| match (heard.purpose, heard.number) {
        (Purpose::Sample, 0 | 1) => text(greeting("return f'Hello, {name}'")),
        (Purpose::Sample, 2) => text(greeting("return f'Hello, {name}!")),
        (Purpose::Sample, _) => text(edit("Greet", "greeting.py", "    return names", "    pass")),
        (Purpose::Again, 0) => text(greeting("return (")),
        (Purpose::Again, _) => text(greeting(RIGHT)),
        _ => text("No opinion."),
    });
    home.settings(&server.settings("anthropic", "[model]\nsamples = 2\nagent_steps = 0"));

    let defect = fix(&project, &[]);
    let sampled = server.heard(Purpose::Sample);
    assert_eq!(
        sampled
            .iter()
            .map(|it| it.body["temperature"].as_f64().unwrap())
            .collect::<Vec<_>>(),
        [0.2, 0.2, 0.4, 0.4]
    );
    assert!(
        sampled[2].says("An earlier attempt did not work")
            && sampled[2].says("+    return f'Hello, {name}'")
    );
    let again: Vec<_> = server
        .heard(Purpose::Again)
        .iter()
        .map(|it| it.last_message())
        .collect();
    assert!(
        again.len() == 2
            && again.concat().contains("SyntaxError")
            && again.concat().contains("return name"),
        "{again:?}"
    );

    assert_verdict(&defect["candidates"][0], "verified", "");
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
                " + ''".repeat(600)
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
    assert!(
        sampled.len() == 2 && sampled[1].says("Left out for lack of room: caller.py (calls greet)")
    );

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
