//! What a review asks a model. The code in its prompts has had its secrets hidden already.

use std::time::{Duration, Instant};

use darner_domain::{
    Error, ErrorCode, Finder, Finding, Patch, Remedy, Result, Role, SourceTree, Topic, content_id,
};
use darner_models::{Answered, Query, Request};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::Assistant;
use crate::sampling::refusal_apart;

const TIME_FOR_A_REPLY: Duration = Duration::from_secs(300);
const LONGEST_TEXT: usize = 1000;

impl Assistant<'_> {
    /// The text without its secrets, and with each line in its place.
    pub fn hidden(&self, text: &str) -> String {
        let line = |it: &str| {
            it.to_owned()
                + &"\n".repeat(self.restore(it).matches('\n').count() - it.matches('\n').count())
        };
        self.hide(text).split_inclusive('\n').map(line).collect()
    }

    /// Stage 2. The findings have their secrets back in `quote` alone. Beside them is the number that could not be read.
    pub fn detect(&self, code: &str, callers: &str) -> Result<(Vec<Finding>, usize)> {
        let Answered { reply, origin } =
            self.review("detect", &json!({"code": code, "callers": callers}))?;
        let (text, mut findings) = (answer_in(&reply.text), Vec::new());
        for object in objects_in(text) {
            findings.extend(finding(&object).map(|it| Finding {
                quote: self.restore(&it.quote),
                origin: origin.clone(),
                ..it
            }));
        }
        let says_none = text.contains("[]") || text.to_lowercase().contains("no issues");
        let garbled = text
            .matches("\"description\":")
            .count()
            .saturating_sub(findings.len());
        match (reply.cut_off, findings.is_empty() && !says_none) {
            // Less code gives fewer findings.
            (Some(why), _) => Err(Error::new(
                ErrorCode::PromptTooLong,
                why,
                "Raise the profile's `output_tokens`.",
            )),
            (_, true) => Err(Error::new(
                ErrorCode::ModelFailed,
                "Its reply held no finding, and did not say that there is none.",
                (
                    "Read the reply among the calls to the model.",
                    Remedy::ListCalls,
                ),
            )),
            _ => Ok((findings, garbled)),
        }
    }

    /// Stage 3. A finding that the reply leaves out keeps its severity.
    pub fn grade(&self, code: &str, findings: &mut [Finding]) -> Result<()> {
        let shown = (1..)
            .zip(&*findings)
            .map(|(number, it)| json!({"number": number, "finding": shown(it)}));
        let reply = self
            .review(
                "grade",
                &json!({"code": code, "findings": Vec::from_iter(shown)}),
            )?
            .reply;
        for object in objects_in(answer_in(&reply.text)) {
            let finding = number(&object["number"])
                .and_then(|it| findings.get_mut((it as usize).checked_sub(1)?));
            let severity = word(&object["severity"])
                .or((object["severity"] == "critical").then_some(darner_domain::Gravity::High));
            if let (Some(finding), Some(severity)) = (finding, severity) {
                finding.severity = severity;
            }
        }
        Ok(())
    }

    /// Stage 4. `failed` says why an earlier test showed nothing. The inner error says why there is no test.
    pub fn write_test(
        &self,
        finding: &Finding,
        [code, example]: [&str; 2],
        failed: Option<&str>,
        tree: &dyn SourceTree,
    ) -> Result<std::result::Result<Patch, String>> {
        let values =
            json!({"code": code, "example": example, "finding": shown(finding), "failed": failed});
        let reply = self.review("check", &values)?.reply;
        match reply.cut_off {
            Some(why) => Ok(Err(why)),
            None => refusal_apart(darner_patch::from_reply(&self.restore(&reply.text), tree)),
        }
    }

    fn review(&self, prompt: &'static str, values: &Value) -> Result<Answered> {
        let text = self.models.prompts.render(prompt, values)?;
        let purpose = &format!("{prompt} {}", &content_id([&text])[..8]);
        let query = Query {
            role: Role::Judge,
            purpose,
            prompt,
            deadline: Instant::now() + TIME_FOR_A_REPLY,
        };
        self.ask(
            &query,
            &Request {
                temperature: Some(0.0),
                ..Request::of(text)
            },
        )
    }
}

fn shown(finding: &Finding) -> Value {
    json!({"file": finding.file, "line": finding.line, "category": finding.category, "description": finding.description})
}

/// What follows any reasoning, which may hold drafts.
fn answer_in(reply: &str) -> &str {
    reply.rsplit("</think>").next().unwrap_or(reply)
}

/// The innermost JSON objects, whether they stand one a line, in a list or in a fence.
fn objects_in(text: &str) -> Vec<Value> {
    let (mut objects, mut rest) = (Vec::new(), text);
    while let Some(start) = rest.find('{') {
        let mut stream = serde_json::Deserializer::from_str(&rest[start..]).into_iter::<Value>();
        let is_flat = |it: &Value| {
            it.as_object()
                .is_some_and(|it| it.values().all(|it| !it[0].is_object()))
        };
        let object = stream.next().and_then(|it| it.ok()).filter(is_flat);
        rest = &rest[start
            + if object.is_some() {
                stream.byte_offset()
            } else {
                1
            }..];
        objects.extend(object);
    }
    objects
}

fn finding(object: &Value) -> Option<Finding> {
    let text = |name: &str| {
        Some(String::from_iter(
            object[name].as_str()?.trim().chars().take(LONGEST_TEXT),
        ))
        .filter(|it| !it.is_empty())
    };
    let place = (
        text("file")?.trim_start_matches("./").to_owned(),
        number(&object["line"]).unwrap_or_default(),
    );
    Some(Finding {
        quote: text("quote").unwrap_or_default(),
        suggestion: text("suggestion").unwrap_or_default(),
        claim: word(&object["claim"])
            .or((object["claim"] == "behavior").then_some(darner_domain::Claim::Behaviour))
            .unwrap_or_default(),
        name: text("name"),
        ..Finding::new(
            Finder::Model,
            place,
            word(&object["category"]).unwrap_or(Topic::Logic),
            text("description")?,
        )
    })
}

fn number(value: &Value) -> Option<u32> {
    value
        .as_u64()
        .and_then(|it| it.try_into().ok())
        .or_else(|| value.as_str()?.trim().parse().ok())
}

fn word<T: DeserializeOwned>(value: &Value) -> Option<T> {
    serde_json::from_value(value.as_str()?.trim().to_lowercase().into()).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn findings_are_read_however_they_are_wrapped() {
        let one = r#"{"file": "./a.py", "line": "3", "category": "Security", "quote": "f({a})", "description": "x"}"#;
        for reply in [
            format!("{one}\n{one}"),
            format!("In {{short}}:\n```json\n[{one}, {one}]\n```"),
            format!("<think>{one}</think>{{\"issues\": [{one}, {one}]}}"),
        ] {
            let found: Vec<_> = objects_in(answer_in(&reply))
                .iter()
                .filter_map(finding)
                .collect();
            let read: Vec<_> = found
                .iter()
                .map(|it| (&*it.file, it.line, it.category))
                .collect();
            assert_eq!(read, [("a.py", 3, Topic::Security); 2], "{reply}");
        }
    }
}
