//! Carries out an agent's calls, on a draft that lives in memory.

use darner_domain::{Patch, Patched, Result, clipped};
use darner_models::{Query, ToolCall, ToolResult};
use serde_json::{Value, json};

use super::{Assignment, Ending, Goal, Workshop, catalogue, reading};
use crate::Assistant;
use crate::sampling::{has_edits, refusal_apart, summary};

/// In tokens.
const LONGEST_RESULT: u32 = 3_000;
/// Stands for the edits that a reply gives in prose.
const WRITTEN_EDITS: &str = "edit";

/// What the model is told. Its secrets are hidden.
type Outcome = std::result::Result<String, String>;

pub(super) struct ToolState<'a> {
    assistant: &'a Assistant<'a>,
    assignment: &'a Assignment<'a>,
    pub(super) workshop: &'a dyn Workshop,
    draft: Patch,
    /// As it was last judged, or as it was at the start.
    judged: Patch,
    plan: Vec<String>,
    /// Further calls of this step are not carried out.
    pub(super) is_halted: bool,
}

impl<'a> ToolState<'a> {
    pub(super) fn new(
        assistant: &'a Assistant<'a>,
        assignment: &'a Assignment<'a>,
        workshop: &'a dyn Workshop,
    ) -> Self {
        Self {
            draft: assignment.draft.clone(),
            judged: assignment.draft.clone(),
            plan: Vec::new(),
            is_halted: false,
            assistant,
            assignment,
            workshop,
        }
    }

    /// What must not be forgotten with the early steps.
    pub(super) fn state(&self) -> String {
        let changed: Vec<_> = self.draft.files.keys().map(String::as_str).collect();
        let state = format!(
            "Your plan: {}\nFiles that you have changed: {}",
            self.plan.join("; "),
            changed.join(", ")
        );
        self.assistant.hide(&state)
    }

    /// What a reply with no call comes to. To say that it is done is to submit.
    pub(super) fn implied_by(&self, reply: &str) -> Vec<ToolCall> {
        let call = |name: &str, arguments: Value| ToolCall {
            id: String::new(),
            name: name.to_owned(),
            arguments: arguments.to_string(),
        };
        let submit = call(
            "submit",
            json!({"summary": summary(reply, self.assignment.problem.title)}),
        );
        let said = reply.rsplit("</think>").next().unwrap_or(reply).trim();
        match self.assignment.goal {
            _ if has_edits(said) => vec![call(WRITTEN_EDITS, json!({"text": reply})), submit],
            _ if self.draft != self.judged => vec![submit],
            Goal::Revise { .. } if !said.is_empty() => vec![call("answer", json!({"text": said}))],
            _ => Vec::new(),
        }
    }

    pub(super) fn carry_out(
        &mut self,
        call: ToolCall,
        origin: &str,
        query: &Query,
        room: u32,
    ) -> Result<(ToolResult, Option<Ending>)> {
        let mut ending = None;
        let outcome = match self.arguments(&call) {
            _ if self.is_halted => Err("Not carried out, as the call before it failed.".to_owned()),
            Err(why) => Err(why),
            Ok(given) => {
                let about = ["path", "pattern", "command"]
                    .iter()
                    .find_map(|name| given[name].as_str());
                self.workshop.note(
                    format!("{} {}", call.name, about.unwrap_or_default())
                        .trim_end()
                        .to_owned(),
                );
                self.dispatch(&call.name, &given, origin, query, &mut ending)?
            }
        };
        let is_error = outcome.is_err();
        let (Ok(text) | Err(text)) = outcome;
        Ok((
            ToolResult {
                call,
                text: clipped(&text, room.min(LONGEST_RESULT)),
                is_error,
            },
            ending,
        ))
    }

    fn arguments(&self, call: &ToolCall) -> std::result::Result<Value, String> {
        let given: Value = serde_json::from_str(if call.arguments.is_empty() {
            "{}"
        } else {
            &call.arguments
        })
        .map_err(|error| format!("The arguments are not valid JSON: {error}."))?;
        let tools = catalogue::tools(&self.assignment.goal, self.workshop.takes_commands());
        let required = match tools.iter().find(|tool| tool.name == call.name) {
            Some(tool) => tool.parameters["required"]
                .as_array()
                .cloned()
                .unwrap_or_default(),
            None if call.name == WRITTEN_EDITS => Vec::new(),
            None => return Err(format!("There is no tool {}.", call.name)),
        };
        // The applier knows other names for the arguments of an edit.
        let is_missing = |name: &&Value| name.as_str().is_some_and(|name| given[name].is_null());
        match required
            .iter()
            .find(is_missing)
            .filter(|_| !call.name.ends_with("_file"))
        {
            Some(name) => Err(format!("{} needs the argument {name}.", call.name)),
            None => Ok(given),
        }
    }

    fn dispatch(
        &mut self,
        name: &str,
        given: &Value,
        origin: &str,
        query: &Query,
        ending: &mut Option<Ending>,
    ) -> Result<Outcome> {
        let (assistant, problem) = (self.assistant, self.assignment.problem);
        let tree = &Patched(problem.tree, &self.draft);
        let text = |name: &str| given[name].as_str().unwrap_or_default();
        let list = |name: &str| -> Vec<String> {
            let items = given[name]
                .as_array()
                .map_or(std::slice::from_ref(&given[name]), Vec::as_slice);
            items
                .iter()
                .filter_map(Value::as_str)
                .map(str::to_owned)
                .collect()
        };
        let hide = &|text: &str| assistant.hide(text);
        Ok(match name {
            "search" => reading::search(tree, text("pattern"), text("path"), hide),
            "read" => reading::read(
                tree,
                text("path"),
                ["first_line", "last_line"].map(|it| given[it].as_u64()),
                hide,
            ),
            "outline" => reading::outline(tree, text("path"), hide),
            "run_tests" => Ok(hide(&self.workshop.run_tests(&self.draft, &list("tests"))?)),
            "run_command" => Ok(hide(
                &self.workshop.run_command(&self.draft, text("command"))?,
            )),
            "plan" => {
                self.plan = list("steps");
                Ok("Noted. Take the steps in order.".to_owned())
            }
            "answer" | "give_up" => {
                *ending = Some(match name {
                    "answer" => Ending::Answered(text("text").to_owned()),
                    _ => Ending::Stopped(format!(
                        "The agent gave up: {}",
                        clipped(text("reason"), 150)
                    )),
                });
                Ok("Noted.".to_owned())
            }
            "submit" if self.draft == self.judged => {
                Err("Nothing has changed since the last judgement. Edit first.".to_owned())
            }
            "submit" => {
                self.judged = self.draft.clone();
                let stated = summary(&format!("Summary: {}", text("summary")), problem.title);
                let judged = self.workshop.submit(&self.draft, stated, origin)?;
                *ending = judged.is_done.then_some(Ending::Done);
                Ok(hide(&judged.report))
            }
            WRITTEN_EDITS => {
                let edits = assistant.edits_in(text("text"), tree, query)?;
                self.take(edits)
            }
            _ => {
                let merger = |it: &darner_patch::Abbreviated| assistant.merge(it, query.deadline);
                let edits =
                    darner_patch::from_call(name, &self.restored(given), tree, Some(&merger));
                self.take(refusal_apart(edits)?)
            }
        })
    }

    fn take(&mut self, edits: std::result::Result<Patch, String>) -> Outcome {
        let edits = edits.map_err(|why| self.assistant.hide(&why))?;
        let base = self.assignment.problem.tree;
        self.draft.files.extend(edits.files);
        self.draft
            .files
            .retain(|path, file| base.file(path) != *file);
        Ok(match self.draft.files.len() > 1 && self.plan.is_empty() {
            true => "Done. The fix now spans files: record what is left with `plan`.".to_owned(),
            false => "Done.".to_owned(),
        })
    }

    fn restored(&self, value: &Value) -> Value {
        match value {
            Value::String(text) => self.assistant.restore(text).into(),
            Value::Array(items) => items.iter().map(|it| self.restored(it)).collect(),
            Value::Object(fields) => fields
                .iter()
                .map(|(name, it)| (name.clone(), self.restored(it)))
                .collect(),
            other => other.clone(),
        }
    }
}
