use super::{assert_none, cases, masked};
use crate::detect::{Kind, is_secret_name, secrets};

const FILLER: &str = "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8";

fn redact(text: &str) -> String {
    masked(text, secrets, "[REDACTED]")
}

/// Built at run time, so that scanners find nothing in this file.
pub(super) fn leaks() -> Vec<String> {
    let shapes = [
        "key sk-proj-§",
        "first\nghp_§",
        "glpat-§",
        "AKIA¤ in use",
        "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.§",
        "-----BEGIN RSA % KEY-----\n§\n§\n-----END RSA % KEY-----",
        "-----BEGIN % KEY-----\n§\n§",
        "KEY = (\"-----BEGIN % KEY-----\\n\"\n  \"§\\n\"\n  \"§\\n\")",
        "postgres://shop:p@§@db.example/shop",
        "https://§@git.example/shop.git",
        "https://hooks.slack.com/services/T01/B01/§",
        "https://chat.example/api/webhooks/1234/§",
        "app:$2b$12$§",
        "https://shop.example/reset-password/§",
        "https://weather.example/data?q=Oslo&appid=§",
        "Authorization: Basic §==",
        "password = \"§ and more\"",
        "AWS_SECRET_ACCESS_KEY=§/x",
    ];
    let shapes = shapes.map(|it| it.replace('%', "PRIVATE").replace('¤', "Q7R2M4XW5ZJ3K6TB"));
    let lists = [include_str!("leaks.txt"), include_str!("chosen.txt")];
    let all = shapes.into_iter().chain(lists.into_iter().flat_map(cases));
    all.map(|it| it.replace('§', FILLER)).collect()
}

#[test]
fn secrets_are_removed_once_and_for_all() {
    assert_none(leaks().into_iter().filter(|leak| {
        let clean = redact(leak);
        clean == *leak || clean.contains(FILLER) || !secrets(&clean).is_empty()
    }));
}

#[test]
fn only_the_value_goes() {
    let values = [
        "Zq04planted04",
        "k8Jd2-pQx7_Lm3Zr9",
        "9fceb02d0ae598e95dc970b7",
    ];
    assert_none(cases(include_str!("leaks.txt")).flat_map(|case| {
        let results = values.map(|value| redact(&case.replace('§', value)));
        let expected = case.replace('§', "[REDACTED]");
        results.into_iter().filter(move |it| *it != expected)
    }));
}

#[test]
fn a_plain_word_or_punctuation_is_a_password_in_data() {
    let list = "DB_PASSWORD=§ run --token=§ redis://:§@cache/0\nhost=db password=§\n\
        db:⏎  password: §\n{User:app Password:§}\npassword = §\n{\"password\": \"§\"}";
    let values = ["swordfish", "Tr0ub4dor&3", "p@ss!w0rd#", "hunter2"];
    assert_none(cases(list).flat_map(|case| {
        let results = values.map(|value| redact(&case.replace('§', value)));
        let expected = case.replace('§', "[REDACTED]");
        results.into_iter().filter(move |it| *it != expected)
    }));
}

#[test]
fn words_are_a_password_where_only_a_password_can_stand() {
    let values = ["swordfish", "words-with-dashes", "Tr0ub4dor&3"];
    assert_none(cases(include_str!("chosen.txt")).flat_map(|case| {
        let results = values.map(|value| redact(&case.replace('§', value)));
        let expected = case.replace('§', "[REDACTED]");
        results.into_iter().filter(move |it| *it != expected)
    }));
}

#[test]
fn json_stays_json() {
    assert_none(leaks().into_iter().filter_map(|leak| {
        let line = serde_json::json!({"a": leak, "b": "Password: ", "token": 12345678});
        let clean = redact(&line.to_string());
        let parsed = serde_json::from_str::<serde_json::Value>(&clean);
        let is_right = parsed.is_ok_and(|it| it["b"] == "Password: ") && !clean.contains(FILLER);
        (!is_right).then_some(clean)
    }));
}

#[test]
fn ordinary_code_is_left_alone() {
    let results = cases(include_str!("ordinary.txt")).filter(|it| !secrets(it).is_empty());
    assert_none(results.map(|it| redact(&it)));
}

#[test]
fn the_name_gives_the_kind() {
    let text = format!("DB_PASS={FILLER} API_KEY={FILLER} Cookie: a={FILLER}");
    let kinds: Vec<Kind> = secrets(&text).iter().map(|it| it.kind).collect();
    assert_eq!(kinds, [Kind::Password, Kind::Key, Kind::Cookie]);
}

#[test]
fn names_are_known_in_any_style() {
    let secret = "DB_PASS MYSQL_PWD SECRET_KEY_BASE apiKey APIKey x-api-key db.password SENTRY_DSN";
    let plain = "primary_key cache_key sortKey token_type max_tokens PWD bypass SSH_AUTH_SOCK key";
    assert_none(
        secret
            .split(' ')
            .filter(|it| !is_secret_name(it))
            .map(Into::into),
    );
    assert_none(
        plain
            .split(' ')
            .filter(|it| is_secret_name(it))
            .map(Into::into),
    );
}
