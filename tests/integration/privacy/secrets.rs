//! Secrets and personal data reach no database, prompt, export, team record or log.

use serde_json::Value;

use crate::members::{member, remote};
use crate::model_server::{ModelServer, text};
use crate::shop::{FIX, assert_says, id, quick_shop};
use crate::support::{Home, Project, answer, assert_verdict};

const MODEL: &str = "[model]\nsamples = 1\nagent_steps = 1";

/// Writes all that has left the machine to files beside the project.
fn send_everything(project: &Project<'_>, server: &ModelServer, url: &str) {
    project.json(&["sync"]);
    let prompts = Value::from_iter(server.all().into_iter().map(|it| it.body));
    project.write("../prompts", &prompts.to_string());
    project.write("../export", &project.darner(&["export"]));
    project.write(
        "../synced",
        &project.git(&["-C", url, "log", "--patch", "refs/darner/team"]),
    );
}

fn places_of(project: &Project<'_>, text: &str) -> Vec<String> {
    let search = r#"cd .. && grep -rlF -- "$0" prompts export synced data/darner.db* data/logs data/backups"#;
    let found = project.run("sh", &["-c", search, text]).stdout;
    String::from_utf8(found)
        .unwrap()
        .lines()
        .map(str::to_owned)
        .collect()
}

#[test]
fn smoke_a_secret_is_in_nothing_that_is_stored_prompted_exported_or_synced() {
    let home = Home::new();
    let shaped = format!("ghp_{}", "z9Y8x7".repeat(6));
    // The last three are put together as it runs, so no file that a model sees holds them.
    let leaking = format!(
        "TOKEN = '{shaped}'\n\n\ndef left(have, sold):\n    \
         said = ' '.join(['Coo' + 'kie: session=' + 'named' + '0planted9', 'own' + '0variable9', 'own' + '0file9value'])\n    \
         print('only' + ' printed')\n    \
         assert not sold, f'denied for {{TOKEN}} {{said}}'\n    return have\n"
    );
    let sound = "def cost(total):\n    return 0 if total >= 50 else 5\n";
    let url = remote(&home, &[("stock.py", &leaking), ("shipping.py", sound)]);
    let server = ModelServer::start(|_| text("I cannot tell."));
    home.settings(&server.settings("openai", MODEL));
    let project = member(&home, &url, "author");
    project.write(".env", "SHOP_SECRET=own0file9value\n");
    let run = |arguments: &[&str]| {
        answer(
            project
                .darner_command(arguments)
                .env("SHOP_API_KEY", "own0variable9"),
            &[0, 1],
        )
    };
    run(&["fix", "--budget", "30"]);
    let assertion = "    assert not sold, f'denied for {TOKEN} {said}'\n    return have";
    let patch = project.patch(&[("stock.py", assertion, "    return have - sold")]);
    let candidate = run(&["verify", "--patch", &patch]);
    run(&[
        "reject",
        id(&candidate),
        "--reason",
        &format!("It prints {shaped}"),
    ]);
    send_everything(&project, &server, &url);

    assert!(places_of(&project, "denied for").len() >= 4);
    for secret in [&shaped, "named0planted9", "own0variable9", "own0file9value"] {
        assert_eq!(places_of(&project, secret), [""; 0], "{secret}");
    }
    assert!(places_of(&project, "session=[REDACTED-").contains(&"prompts".to_owned()));
    // What the tests printed is not published at all.
    let places = places_of(&project, "only printed");
    assert!(
        !places.is_empty() && !places.contains(&"synced".to_owned()),
        "{places:?}"
    );
}

#[test]
fn a_test_with_a_secret_in_its_id_is_masked_and_still_repaired() {
    let home = Home::new();
    let tests = "\
import pytest
from stock import left

@pytest.mark.parametrize('token', ['ghp' + '_' + 'q7R6s5' * 6])
def test_left(token):
    assert [left(5, 2), left(9, 4), left(3, 0)] == [3, 5, 3]
";
    let stock = "def left(have, sold):\n    return have + sold\n";
    let project = home.project("first", &[("stock.py", stock), ("test_stock.py", tests)]);
    project.git(&["clone", "--quiet", "--bare", ".", "../shop.git"]);
    let url = home.path().join("shop.git").display().to_string();
    let project = member(&home, &url, "author");
    let report = project.json(&["fix"]);
    assert_says(&report["defects"][0]["tests"], "test_left[[REDACTED-");
    let candidate = &report["defects"][0]["candidates"][0];
    assert_verdict(candidate, "verified", "test_left");

    // The stored name has to find the test again.
    project.write("README.md", "A shop.\n");
    project.commit("Describe the shop");
    assert_eq!(
        project.json(&["accept", id(candidate)])["decision"],
        "accepted"
    );
    send_everything(&project, &ModelServer::start(|_| text("")), &url);
    assert_eq!(places_of(&project, "q7R6s5q7R6s5"), [""; 0]);
    assert_eq!(home.files_with("q7R6s5q7R6s5"), "");
    assert!(!report.to_string().contains("q7R6s5q7R6s5"));
}

#[test]
fn an_example_that_is_committed_in_the_tests_is_no_secret() {
    let home = Home::new();
    let tests = "\
import unittest
from stock import left

class Test(unittest.TestCase):
    def test_stock(self):
        self.assertEqual(left(5, 2), 3, 'DB_PASSWORD=' + 'example0value9')
";
    let url = remote(&home, &[("test_stock.py", tests)]);
    let project = member(&home, &url, "author");
    let mended = "have - sold  # DB_PASSWORD=example0value9";
    let candidate = project.verify(&[("stock.py", "have + sold", mended)], &[]);
    project.json(&["reject", id(&candidate), "--reason", "style"]);

    let case = project.json(&["export"]);
    assert_says(&case["failure"]["message"], "DB_PASSWORD=example0value9");
    assert_says(&case["diff"], mended);
}

#[test]
fn a_crash_loses_its_customers_data_before_it_is_stored() {
    let home = Home::new();
    let url = remote(&home, &[]);
    let project = member(&home, &url, "author");
    let personal = [
        "first.buyer@customer.example",
        "4111 1111 1111 1111",
        "+44 20 7946 0958",
    ];
    let trace = format!(
        "Traceback (most recent call last):\n  File \"stock.py\", line 2, in left\n    return have + sold\n\
         ValueError: cannot charge {}\n",
        personal.join(" or ")
    );
    project.write("../crash.log", &trace);
    let imported = project.json(&["import", "../crash.log"]);
    send_everything(&project, &ModelServer::start(|_| text("")), &url);
    let prompt = project.darner(&["context", id(&imported["defects"][0])]);
    project.write("../prompts", &prompt);

    for datum in personal {
        assert_eq!(places_of(&project, datum), [""; 0], "{datum}");
    }
    for kind in ["EMAIL", "CARD", "PHONE"] {
        assert!(prompt.contains(&format!("[REDACTED-{kind}-")), "{prompt}");
    }
    assert!(places_of(&project, "cannot charge").contains(&"synced".to_owned()));
}

#[test]
fn a_password_that_is_also_a_name_in_the_repository_garbles_nothing() {
    let home = Home::new();
    let project = quick_shop(&home, "shop", &[("my_shop2/rates.py", "RATE = 5\n")]);
    project.write(".env", "POSTGRES_PASSWORD=my_shop2\n");
    let candidate = project.verify(&[FIX, ("my_shop2/rates.py", "5", "5  # euros")], &[]);
    project.json(&["reject", id(&candidate), "--reason", "style"]);
    assert_says(&project.json(&["export"])["diff"], "my_shop2/rates.py");
}

#[test]
fn the_values_in_the_home_folders_credential_files_are_masked() {
    let files = [
        (
            ".aws/credentials",
            "[default]\naws_secret_access_key = §\nregion = eu-central-1\n",
        ),
        (
            ".netrc",
            "machine git.example\n  login builder7\n  password §\n",
        ),
        (
            ".npmrc",
            "registry=https://npm.example/\n//npm.example/:_authToken=§\n",
        ),
        (".pypirc", "[pypi]\nusername = __token__\npassword = §\n"),
        (".pgpass", "db.example:5432:shop:builder7:§\n"),
        (
            ".git-credentials",
            "https://builder7:§@git.example\nhttps://me:own0git%2Fescaped@a.example\n",
        ),
        (
            ".config/gh/hosts.yml",
            "github.com:\n    user: builder7\n    oauth_token: §\n",
        ),
        (
            ".m2/settings.xml",
            "<settings><servers><server>\n<username>builder7</username>\n<password>§</password>\n</server></servers></settings>\n",
        ),
        (
            ".gradle/gradle.properties",
            "org.gradle.jvmargs=-Xmx2048m\nnexusPassword=§\n",
        ),
        (
            ".docker/config.json",
            r#"{"auths": {"hub.example": {"auth": "bWU6b3duMGRvY2tlcjk=", "identitytoken": "§"}}}"#,
        ),
        ("moved/credentials.toml", "[registry]\ntoken = \"§\"\n"),
    ];
    let home = Home::new();
    let (user, project) = (home.folder("user", &[]), quick_shop(&home, "shop", &[]));
    let mut secrets = vec!["own0git/escaped".to_owned(), "own0docker9".to_owned()];
    for (number, (file, text)) in files.into_iter().enumerate() {
        let secret = format!("own0file{number}value");
        user.write(file, &text.replace('§', &secret));
        secrets.push(secret);
    }
    let harmless = "builder7 eu-central-1 https://npm.example/ -Xmx2048m";
    let trace = format!(
        "Traceback (most recent call last):\n  File \"shipping.py\", line 6, in shipping_cost\n\
         ValueError: {harmless} refuses {}\n",
        secrets.join(" and ")
    );
    project.write("../crash.log", &trace);
    let mut import = project.darner_command(&["import", "../crash.log"]);
    import
        .env("HOME", &user.path)
        .env("CARGO_HOME", user.path.join("moved"));
    answer(&mut import, &[0]);
    let message = project.json(&["queue"])["defects"][0]["failure"]["message"].take();

    assert_says(&message, harmless);
    let masked = message.to_string().matches("[REDACTED-").count();
    assert_eq!(masked, secrets.len(), "{message}");
    assert_eq!(home.files_with("own0"), "");
}
