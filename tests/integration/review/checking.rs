use serde_json::json;

use super::{outline, review};
use crate::cart::{
    HARMLESS, HIDDEN_BUG, SHOWS_THE_BUG, cart, claim, new_file, reviewer, true_claim,
};
use crate::model_server::{ModelServer, Purpose, Say, text};
use crate::shop::{assert_says, id};
use crate::support::{Home, answer, assert_cause, assert_error, assert_verdict};

#[test]
fn smoke_a_true_bug_is_confirmed_by_a_test_and_carried_through_to_a_verified_fix() {
    let changed = "return total - percent * total // 100";
    let claims = vec![
        true_claim(),
        claim(
            40,
            "total = total + tax",
            "behaviour",
            "The tax is added twice.",
        ),
        claim(15, changed, "behaviour", "It rounds the wrong way."),
    ];
    let server = reviewer(
        claims,
        &[
            SHOWS_THE_BUG,
            ("rounds", "self.assertEqual(cart.discount(10, 15), 9)"),
        ],
    );
    let home = Home::new();
    home.settings(&server.settings("openai", ""));
    let project = cart(&home, &[]);
    let found = review(&project, &[HIDDEN_BUG, HARMLESS], &[]);
    assert_eq!(
        outline(&found["issues"]),
        ["model confirmed high cart.py:5"]
    );
    assert_says(
        &found["issues"][0]["evidence"],
        "fails with the change, and passes without it",
    );
    assert_eq!(
        outline(&found["hidden"]),
        [
            "model invented medium cart.py:40",
            "model refuted medium cart.py:15"
        ]
    );
    assert_says(&found["issues"][0]["origin"], "tiny with detect@");
    let asked = &server.heard(Purpose::Detect)[0];
    assert!(
        asked.says("    4   def shipping(total):") && asked.says("def to_pay(prices):"),
        "{}",
        asked.body
    );
    assert_eq!(
        review(&project, &[HIDDEN_BUG, HARMLESS], &["--no-check"])["issues"]
            .as_array()
            .unwrap()
            .len(),
        3
    );

    let finding = review(&project, &[HIDDEN_BUG, HARMLESS], &[])["issues"][0].take();
    assert_error(
        &project.json(&["findings", "repair", id(&finding)])["error"],
        "stale",
        "",
    );
    project.edit(&[HIDDEN_BUG, HARMLESS]);
    project.commit("Tidy up");
    let defect = project.json(&["findings", "repair", id(&finding)]);
    let fix = &defect["candidates"][0];
    assert_verdict(fix, "verified", "test_claim");
    assert_eq!(fix["risk"]["route"], "review");
    project.json(&["accept", id(fix)]);
    assert!(project.read("test_review.py").contains("shipping(50)") && project.tests_pass());
    assert_eq!(
        project.json(&["findings"])["reviews"][0]["issues"][0]["defect_id"],
        defect["id"]
    );
}

#[test]
fn a_test_that_shows_nothing_neither_confirms_nor_refutes() {
    let at = |description| claim(5, "total > FREE_FROM", "behaviour", description);
    let server = reviewer(
        vec![
            at("Always fails."),
            at("Looks elsewhere."),
            at("Fails before too."),
            at("Names nothing."),
        ],
        &[
            ("Always fails", "self.fail()"),
            ("Looks elsewhere", "self.assertEqual(cart.subtotal([]), 0)"),
            ("Fails before", "self.assertEqual(cart.shipping(1), 7)"),
        ],
    );
    let home = Home::new();
    home.settings(&server.settings("openai", ""));
    let project = cart(&home, &[]);
    let found = review(&project, &[HIDDEN_BUG], &[]);
    let mut evidence: Vec<_> = found["issues"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| format!("{} {}", it["status"], it["evidence"]))
        .collect();
    evidence.sort();
    for (said, words) in evidence.iter().zip([
        "in the same way without",
        "not seen to run the line",
        "not seen to run the line",
        "gave no test",
    ]) {
        assert!(
            said.starts_with("\"unconfirmed\"") && said.contains(words),
            "{evidence:#?}"
        );
    }
    assert_eq!(evidence.len(), 4);
    assert!(server.heard(Purpose::Check)[1].says("Your last test showed nothing"));
}

#[test]
fn a_compiler_refutes_only_what_it_would_have_seen() {
    let library = "pub fn half(total: u32) -> u32 {\n    total / 2\n}\n\n#[cfg(windows)]\npub fn third(total: u32) -> u32 {\n    total / 3\n}\n\n\
        pub fn tenth(total: u32) -> u32 {\n    total / 10\n}\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn halves() {\n        assert_eq!(super::half(4), 2);\n    }\n}\n";
    let in_rust = |line, quote, kind, description| {
        let mut claim = claim(line, quote, kind, description);
        claim["file"] = "src/lib.rs".into();
        claim
    };
    let claims = json!([
        in_rust(2, "total >> 1", "type", "A u32 cannot be shifted."),
        in_rust(
            7,
            "total / 3.0",
            "type",
            "A u32 cannot be divided by a float."
        ),
        in_rust(11, "total / 100", "behaviour", "It gives a hundredth."),
    ]);
    let server = ModelServer::start(move |heard| match heard.purpose {
        Purpose::Detect => text(claims.to_string()),
        Purpose::Check if heard.says("hundredth") => new_file(
            "tests/tenth.rs",
            "#[test]\nfn tenth() {\n    assert_eq!(shares::tenth(50), 5);\n}",
        ),
        _ => text(""),
    });
    let home = Home::new();
    home.settings(&server.settings("openai", ""));
    let manifest = "[package]\nname = \"shares\"\nversion = \"0.1.0\"\nedition = \"2021\"\n";
    let project = home.repository(
        "shares",
        &[
            ("Cargo.toml", manifest),
            ("src/lib.rs", library),
            (".gitignore", "target/\nCargo.lock\n"),
        ],
    );
    let found = review(
        &project,
        &[
            ("src/lib.rs", "/ 2", ">> 1"),
            ("src/lib.rs", "/ 3", "/ 3.0"),
            ("src/lib.rs", "/ 10", "/ 100"),
        ],
        &[],
    );
    assert_eq!(
        outline(&found["hidden"]),
        ["model refuted medium src/lib.rs:2"]
    );
    assert_says(&found["hidden"][0]["evidence"], "It passes the compiler");
    assert_eq!(
        outline(&found["issues"]),
        [
            "model confirmed medium src/lib.rs:11",
            "model unconfirmed medium src/lib.rs:7"
        ]
    );
}

#[test]
fn an_undefined_name_is_refuted_by_an_analyser_only_where_that_checks_names() {
    let line = "return round(total) - total.tax";
    let about = |name: &str| {
        let mut claim = claim(15, line, "name", &format!("`{name}` is not defined."));
        claim["name"] = name.into();
        claim
    };
    let server = reviewer(vec![about("round"), about("tax")], &[]);
    let home = Home::new();
    home.settings(&server.settings("openai", ""));
    let project = cart(&home, &[]);
    let edit = [("cart.py", "return total - total * percent // 100", line)];
    assert_eq!(review(&project, &edit, &[])["hidden"], json!([]));
    project.write("ruff.toml", "");
    project.commit("Lint");
    let found = review(&project, &edit, &[]);
    assert_eq!(
        (&found["hidden"][0]["name"], &found["issues"][0]["name"]),
        (&json!("round"), &json!("tax"))
    );
    assert_says(&found["hidden"][0]["evidence"], "It passes ruff");
}

#[test]
fn documentation_costs_no_call_and_a_large_change_is_read_whole_without_its_secrets() {
    let server = ModelServer::start(|heard| {
        match (
            heard.purpose,
            heard.says("step_0_") && heard.says("step_20_"),
        ) {
            (Purpose::Detect, true) => Say::TooLong("[{".into()),
            (Purpose::Detect, _) if heard.says("on: push") => text("I could not say."),
            _ => text("[]"),
        }
    });
    let home = Home::new();
    home.settings(
        &(server.settings("openai", "")
            + "[model]\ncontext_tokens = 1500\nwithhold = ['private.py']\n"),
    );
    let project = cart(&home, &[]);
    let prose = [
        ("docs/cart.md", "", "A cart.\n"),
        (
            "cart.py",
            "def subtotal",
            "# Before shipping.\ndef subtotal",
        ),
    ];
    let skipped = review(&project, &prose, &[]);
    assert_eq!(
        (
            &skipped["is_skipped"],
            &skipped["issues"],
            server.all().len()
        ),
        (&json!(true), &json!([]), 0)
    );
    assert_says(&skipped["summary"], "Skipped");

    let secret = concat!("ghp", "_a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8");
    let steps: Vec<_> = (0..200)
        .map(|it| format!("def step_{it}_(total):\n    return total + {it}\n"))
        .collect();
    let steps = format!("TOKEN = '{secret}'\n{}", steps.concat());
    let found = review(
        &project,
        &[
            ("steps.py", "", &steps),
            ("private.py", "", "MARGIN = 'forty'\n"),
        ],
        &["--no-check"],
    );
    assert_eq!((&found["gaps"], &found["issues"]), (&json!([]), &json!([])));
    let heard = server.heard(Purpose::Detect);
    assert!(
        (0..200).all(|it| heard.iter().any(|heard| heard.says(&format!("step_{it}_"))))
            && heard.len() > 4
    );
    assert!(heard.iter().all(|it| !it.says(secret) && !it.says("forty")));

    let workflow = project.patch(&[(".github/workflows/ci.yml", "", "on: push\n")]);
    let unread = answer(
        &mut project.darner_command(&["review", "--patch", &workflow, "--no-check"]),
        &[1],
    );
    assert_says(
        &unread["gaps"],
        "did not read a part of .github/workflows/ci.yml",
    );
}

#[test]
fn a_model_s_word_blocks_nothing_and_verifies_nothing_and_a_clause_that_never_ran_refutes_nothing()
{
    let claims = vec![
        claim(6, "return total / 2", "behaviour", "Half of 4 is 8."),
        claim(6, "return total / 2", "behaviour", "A slip of its own."),
        claim(12, "elif total < 0", "behaviour", "Never reached."),
    ];
    let tests = &[
        ("Half of 4", "self.assertEqual(cart.half(4), 8)"),
        ("A slip", "cart.half(4) and self.assertEquall(1, 1)"),
        ("Never reached", "self.assertEqual(cart.shipping(90), 0)"),
    ];
    let (home, server) = (Home::new(), reviewer(claims, tests));
    home.settings(&server.settings("openai", ""));
    let project = cart(&home, &[]);
    project.edit(&[
        (
            "cart.py",
            "def shipping",
            "\ndef half(total):\n    return total / 2\n\n\ndef shipping",
        ),
        (
            "cart.py",
            "        return 0\n",
            "        return 0\n    elif total < 0:\n        return 1\n",
        ),
    ]);
    project.commit("Add halves");
    let found = answer(&mut project.darner_command(&["review", "HEAD"]), &[0]);
    let expected = [
        "model confirmed high cart.py:6",
        "model unconfirmed medium cart.py:6",
        "model unconfirmed medium cart.py:12",
    ];
    assert_eq!(outline(&found["issues"]), expected);
    home.settings("[watch]\nbudget = 5\n");
    let shown = project.json(&["findings", "show", id(&found)]);
    assert_eq!(shown["issues"], found["issues"]);
    let defect = project.json(&["findings", "repair", id(&found["issues"][0])]);
    let doubling = defect["candidates"]
        .as_array()
        .unwrap()
        .iter()
        .find(|it| it["diff"].to_string().contains("total * 2"));
    assert_cause(doubling.unwrap(), "result_unchecked", "cart.py:6");
}

#[test]
fn a_withheld_file_stays_so_when_it_moves_and_a_garbled_finding_is_a_gap() {
    let garbled = r#"{"file": "cart.py", "line": 5, "quote": "[] or "D"", "description": "Lost."}"#;
    let server = ModelServer::start(move |_| text(garbled));
    let home = Home::new();
    home.settings(&(server.settings("openai", "") + "[model]\nwithhold = ['private/']\n"));
    let recipe = "MARGIN = 'forty percent'\n";
    let project = cart(&home, &[("private/recipe.py", recipe)]);
    let found = review(
        &project,
        &[
            HIDDEN_BUG,
            ("private/recipe.py", "", ""),
            ("recipe.py", "", recipe),
        ],
        &["--no-check"],
    );
    assert_says(&found["gaps"], "1 finding that could not be read");
    assert!(server.all().iter().all(|it| !it.says("forty")));
}
