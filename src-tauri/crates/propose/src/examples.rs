//! Asks for the tests that challenge a defect's patches. The model sees no patch.

use std::time::Instant;

use darner_domain::{ModelExample, Pack, Result, Role, clipped, pattern};
use darner_models::{Query, Request};
use serde_json::json;

use crate::Assistant;
use crate::sampling::labelled;

/// The name of the prompt, and the purpose of the call.
const CHALLENGE: &str = "challenge";
const MOST_EXAMPLES: usize = 40;
/// In tokens, as are the two below.
const LONGEST_HEAD: u32 = 700;
const LONGEST_TEST: u32 = 700;
const ROOM_FOR_TESTS: u32 = 4_000;

pattern!(BLOCK = r"(?ms)^ *```+[\w+-]*[ \t]*\r?\n(.*?)^ *```+[ \t]*\r?$");

impl Assistant<'_> {
    pub fn can_write_examples(&self) -> bool {
        self.can_ask(Role::Judge, CHALLENGE)
    }

    /// They are to stand after the test `code` in the file at `path`, which starts with `head`.
    pub fn examples(
        &self,
        pack: &Pack,
        [path, head, code]: [&str; 3],
        deadline: Instant,
    ) -> Result<Vec<ModelExample>> {
        let shown = |text: &str, tokens| clipped(&self.hide(text.trim_end()), tokens);
        let test = json!({"path": path, "head": shown(head, LONGEST_HEAD), "code": shown(code, LONGEST_TEST)});
        let request = Request {
            more_output: ROOM_FOR_TESTS,
            temperature: Some(0.0),
            ..Request::of(self.prompt(CHALLENGE, &json!({"pack": pack, "test": test}))?)
        };
        let query = Query {
            role: Role::Judge,
            purpose: CHALLENGE,
            prompt: CHALLENGE,
            deadline,
        };
        Ok(examples_in(&self.ask(&query, &request)?.reply.text))
    }
}

/// Those that are whole, so a reply that is cut off still gives its first ones.
fn examples_in(reply: &str) -> Vec<ModelExample> {
    let (mut examples, mut start) = (Vec::new(), 0);
    for block in BLOCK.captures_iter(reply) {
        let caption = &reply[start..block.get_match().start()];
        start = block.get_match().end();
        let field = |label| {
            labelled(caption, label).map(|it| it.trim_end_matches('.').trim_matches('`').to_owned())
        };
        if let (Some(today), Some(input), Some(expected)) =
            (field("Today:"), field("Input:"), field("Expected:"))
        {
            examples.push(ModelExample {
                shows_the_defect: today.to_lowercase().contains("fail"),
                code: block[1].trim_end().replace("\r\n", "\n"),
                input,
                expected,
            });
        }
    }
    examples.truncate(MOST_EXAMPLES);
    examples
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_examples_are_read() {
        let reply = "The cause:\n```\nx = 1\n```\n**Today:** fails\nInput: `f(1)`\nExpected: 2.\n```python\n    def test_a():\n        pass\n```\n\n\
            Today: \"passes\"\r\nInput: f(2)\r\nExpected: 3\r\n```\r\nb\r\n```\r\nToday: fails\nInput: f(3)\nExpected: 4\n```\ndef test_c(";
        let told = |it: &ModelExample| {
            format!(
                "{} {} {} {}",
                it.shows_the_defect, it.input, it.expected, it.code
            )
        };
        assert_eq!(
            Vec::from_iter(examples_in(reply).iter().map(told)),
            [
                "true f(1) 2     def test_a():\n        pass",
                "false f(2) 3 b"
            ]
        );
    }
}
