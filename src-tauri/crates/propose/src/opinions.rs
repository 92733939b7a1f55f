//! Smaller questions about a patch. No answer to them is trusted further than it is checked.

use std::time::Instant;

use darner_domain::{
    Error, ErrorCode, Pack, Patch, Result, Role, SourceTree, content_id, tokens_in,
};
use darner_models::{Query, Request};
use darner_patch::Abbreviated;
use serde_json::{Value, json};

use crate::Assistant;
use crate::sampling::labelled;

impl Assistant<'_> {
    /// Whether the first patch is the better one. `None` when the judge does not say.
    pub fn prefers_first(
        &self,
        pack: &Pack,
        first: &str,
        second: &str,
        deadline: Instant,
    ) -> Result<Option<bool>> {
        let values = json!({"pack": pack, "first": first, "second": second});
        let reply = self.opinion(
            (Role::Judge, "compare"),
            &[first, second],
            &values,
            deadline,
        )?;
        Ok(
            match labelled(&reply, "Better:").map(|it| it.trim_end_matches('.')) {
                Some("A") => Some(true),
                Some("B") => Some(false),
                _ => None,
            },
        )
    }

    /// Whether the judge thinks that `diff` behaves as `fix` does, and why. `None` when it does not say.
    pub fn agreement(
        &self,
        fix: &str,
        diff: &str,
        deadline: Instant,
    ) -> Result<Option<(bool, String)>> {
        let values = json!({"fix": fix, "diff": diff});
        let reply = self.opinion((Role::Judge, "agreement"), &[fix, diff], &values, deadline)?;
        let verdict =
            labelled(&reply, "Verdict:").map(|it| it.trim_end_matches('.').to_lowercase());
        let verdict = verdict.filter(|it| it == "same" || it == "different");
        Ok(verdict.map(|it| (it == "same", reason_in(&reply))))
    }

    /// Edits to `patched` that are meant to change only the style of `diff`.
    pub fn tidy(
        &self,
        pack: &Pack,
        patched: &dyn SourceTree,
        diff: &str,
        deadline: Instant,
    ) -> Result<Option<Patch>> {
        let reply = self.opinion(
            (Role::Tidy, "tidy"),
            &[diff],
            &json!({"pack": pack, "diff": diff}),
            deadline,
        )?;
        Ok(darner_patch::from_reply(&self.restore(&reply), patched).ok())
    }

    /// The apply model's reply, which the applier then checks.
    pub fn merge(&self, edit: &Abbreviated, deadline: Instant) -> Result<String> {
        let values = json!({"path": edit.path, "original": edit.original, "snippet": edit.snippet});
        let purpose = &format!("merge {}", &content_id([edit.original, edit.snippet])[..8]);
        let request = Request {
            more_output: tokens_in(edit.original) * 3 / 2,
            temperature: Some(0.0),
            ..Request::of(self.prompt("merge", &values)?)
        };
        let reply = self
            .ask(
                &Query {
                    role: Role::Apply,
                    purpose,
                    prompt: "merge",
                    deadline,
                },
                &request,
            )?
            .reply;
        match reply.cut_off {
            Some(why) => Err(Error::new(
                ErrorCode::PatchRefused,
                format!("The apply model did not merge {}. {why}", edit.path),
                "Give the change as a SEARCH/REPLACE block.",
            )),
            None => Ok(self.restore(&reply.text)),
        }
    }

    /// Empty when there is nobody to ask, or the reply is cut off.
    fn opinion(
        &self,
        (role, prompt): (Role, &'static str),
        about: &[&str],
        values: &Value,
        deadline: Instant,
    ) -> Result<String> {
        let ids: Vec<_> = about
            .iter()
            .map(|it| content_id([it])[..8].to_owned())
            .collect();
        let purpose = &format!("{prompt} {}", ids.join(" "));
        if !self.can_ask(role, purpose) {
            return Ok(String::new());
        }
        let request = Request {
            temperature: Some(0.0),
            ..Request::of(self.prompt(prompt, values)?)
        };
        let reply = self
            .ask(
                &Query {
                    role,
                    purpose,
                    prompt,
                    deadline,
                },
                &request,
            )?
            .reply;
        Ok(if reply.cut_off.is_some() {
            String::new()
        } else {
            reply.text
        })
    }
}

fn reason_in(reply: &str) -> String {
    let reason = labelled(reply, "Reason:").unwrap_or("It gave no reason.");
    reason.chars().take(300).collect()
}
