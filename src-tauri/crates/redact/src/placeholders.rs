//! Taking secrets out of text, for good or until a reply comes back.

use std::ops::Range;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::detect::secrets::{self, pattern};

const SHORTEST_FOLLOWED: usize = 6;

static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| pattern(r"\[REDACTED-([0-9]+)\]"));

/// Replaces each secret with `[REDACTED]`. Quotes stay, so JSON is still JSON.
pub fn redact(text: &str) -> String {
    replace(text, secrets::find(text), |_| "[REDACTED]".to_owned())
}

pub fn holds_secret(text: &str) -> bool {
    !secrets::find(text).is_empty()
}

/// Why a diff, which cannot be redacted, must stay on this machine.
pub fn why_withheld(diff: &str) -> Option<&'static str> {
    match diff.contains("\nGIT binary patch\n") {
        true => {
            Some("changes a file that is binary or not UTF-8, and cannot be searched for secrets")
        }
        false => holds_secret(diff).then_some("holds what looks like a secret"),
    }
}

/// Swaps secrets for numbered placeholders, and back. One secret keeps one number.
#[derive(Default)]
pub struct Redactor {
    hidden: Vec<String>,
}

impl Redactor {
    pub fn hide(&mut self, text: &str) -> String {
        let mut ranges = secrets::find(text);
        for range in &ranges {
            self.number_of(&text[range.clone()]);
        }
        // A secret is one wherever it turns up again, as in a failed assertion. A plain word is not followed.
        let is_distinct = |it: &&String| {
            it.len() >= SHORTEST_FOLLOWED
                && it.contains(|letter: char| !letter.is_alphabetic() && letter != '_')
        };
        for secret in self.hidden.iter().filter(is_distinct) {
            ranges.extend(
                text.match_indices(secret.as_str())
                    .map(|(at, it)| at..at + it.len()),
            );
        }
        // Text that looks like a placeholder is hidden too, or `restore` would put a secret there.
        ranges.extend(PLACEHOLDER.find_iter(text).map(|found| found.range()));
        replace(text, secrets::merged(ranges), |secret| {
            format!("[REDACTED-{}]", self.number_of(secret))
        })
    }

    pub fn restore(&self, text: &str) -> String {
        let restored = PLACEHOLDER.replace_all(text, |found: &Captures| {
            self.numbered(&found[1]).unwrap_or(&found[0]).to_owned()
        });
        restored.into_owned()
    }

    fn number_of(&mut self, secret: &str) -> usize {
        if let Some(index) = self.hidden.iter().position(|known| known == secret) {
            return index + 1;
        }
        self.hidden.push(secret.to_owned());
        self.hidden.len()
    }

    fn numbered(&self, number: &str) -> Option<&str> {
        let index = number.parse::<usize>().ok()?.checked_sub(1)?;
        self.hidden.get(index).map(String::as_str)
    }
}

fn replace(text: &str, ranges: Vec<Range<usize>>, mut with: impl FnMut(&str) -> String) -> String {
    let mut result = String::with_capacity(text.len());
    let mut copied = 0;
    for range in ranges {
        result.push_str(&text[copied..range.start]);
        copied = range.end;
        result.push_str(&with(&text[range]));
    }
    result + &text[copied..]
}

#[cfg(test)]
mod tests {
    use super::*;

    const FILLER: &str = "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8";

    /// Built at run time, so that scanners find nothing in this file.
    fn leaks() -> Vec<String> {
        let templates = [
            "key sk-proj-#",
            "first\nghp_#",
            "glpat-#",
            "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.#",
            "-----BEGIN RSA % KEY-----\n#\n#\n-----END RSA % KEY-----",
            "-----BEGIN % KEY-----\n#\n#",
            "KEY = (\"-----BEGIN % KEY-----\\n\"\n  \"#\\n\"\n  \"#\\n\")",
            "postgres://shop:p@#@db.example/shop",
            "https://#@git.example/shop.git",
            "Authorization: Basic #==",
            "{'Authorization': 'token #'}",
            "password = \"# and more\"",
            "const API_KEY: &str = \"#\";",
            "{\"client_secret\": \"#\"}",
            "settings['apiKey'] = '#'",
            "AWS_SECRET_ACCESS_KEY=#/x",
            "  password: #",
            "GET /orders?access_token=#&page=2",
        ];
        let fill = |template: &str| template.replace('#', FILLER).replace('%', "PRIVATE");
        templates.map(fill).into()
    }

    #[test]
    fn secrets_are_removed_once_and_for_all() {
        for leak in leaks() {
            let clean = redact(&leak);
            assert!(holds_secret(&leak), "{leak}");
            assert!(!clean.contains(FILLER), "{clean}");
            assert!(!holds_secret(&clean), "{clean}");
        }
    }

    #[test]
    fn only_the_value_goes() {
        assert_eq!(
            redact("DB_PASSWORD=swordfish run --token=abcd redis://:pw@cache/0"),
            "DB_PASSWORD=[REDACTED] run --token=[REDACTED] redis://:[REDACTED]@cache/0"
        );
    }

    #[test]
    fn json_stays_json() {
        for leak in leaks() {
            let line = serde_json::json!({"a": leak, "b": "Password: ", "token": 12345678});
            let clean = redact(&line.to_string());
            let parsed: serde_json::Value = serde_json::from_str(&clean).expect(&clean);
            assert!(!clean.contains(FILLER), "{clean}");
            assert_eq!(parsed["b"], "Password: ");
        }
    }

    #[test]
    fn ordinary_code_is_left_alone() {
        let code = [
            "token = next_token()",
            "token = sha256(data)",
            "token = oauth2_token",
            "token = tokens[10]",
            "login(user=user, password=password, token=self.token)",
            "def login(password: str, token: Optional[str] = None):",
            "if token == \"identifier\":",
            "token = \"(\"",
            "token_type = \"bearer\"; max_tokens = 120000",
            "password = input(\"Password: \") + str(\"suffix\")",
            "SECRET_KEY = os.environ[\"SECRET_KEY\"]",
            "GITHUB_TOKEN=${{ secrets.GITHUB_TOKEN }} API_KEY=$API_KEY",
            "headers = {\"Authorization\": f\"Bearer {token}\"}",
            "url = f\"postgres://{user}:{password}@{host}\"",
            "test lexer::token::case_123456 ... ok",
            "ssh://git@git.example:22/task-runner-with-a-long-name",
        ];
        for line in code {
            assert_eq!(redact(line), line);
        }
    }

    #[test]
    fn what_is_hidden_comes_back_exactly() {
        let mut redactor = Redactor::default();
        for leak in leaks() {
            let text = format!("{leak}\nnote = [REDACTED-1]");
            let hidden = redactor.hide(&text);
            assert!(!hidden.contains(FILLER), "{hidden}");
            assert_eq!(redactor.restore(&hidden), text);
        }
        assert_eq!(
            redactor.restore("[REDACTED-0] [REDACTED-99]"),
            "[REDACTED-0] [REDACTED-99]"
        );
    }

    #[test]
    fn a_secret_stays_hidden_without_its_name_and_its_placeholder_survives_storing() {
        let mut redactor = Redactor::default();
        let hidden = redactor.hide("DB_PASSWORD = \"hunter2xyz\"");
        assert_eq!(redact(&hidden), hidden);
        assert_eq!(
            redactor.hide("assert 'hunter2xyz' != ''"),
            "assert '[REDACTED-1]' != ''"
        );
    }

    #[test]
    fn one_secret_keeps_one_number() {
        let mut redactor = Redactor::default();
        assert_eq!(redactor.hide("TOKEN=first"), "TOKEN=[REDACTED-1]");
        assert_eq!(
            redactor.hide("TOKEN=second SECRET=first"),
            "TOKEN=[REDACTED-2] SECRET=[REDACTED-1]"
        );
    }
}
