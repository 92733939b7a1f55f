//! The user's own coding agent, which edits a private copy. After each turn the workshop judges that.

use std::path::Path;

use darner_domain::{ErrorCode, Patch, Result, Role, clipped};
use darner_models::{Query, Turn};
use darner_sandbox::Installed;
use serde_json::json;

use super::{Assignment, Ending, Goal, Workshop};
use crate::Assistant;
use crate::sampling::{labelled, shown, summary};

/// One turn holds many steps.
const MOST_TURNS: u32 = 8;
const MOST_COMMANDS: usize = 4;
/// In tokens.
const LONGEST_RESULT: u32 = 2_000;
const REMINDER: &str = "No file has changed. Edit files in this folder, or say that you give up.";

/// Where an agent works.
pub struct WorkingCopy<'a> {
    pub folder: &'a Path,
    pub dependencies: &'a [Installed],
    /// All that the agent has changed so far.
    pub edits: &'a dyn Fn() -> Result<Patch>,
}

impl Assistant<'_> {
    /// `edits` gives the patch that `folder` now stands for. Also gives the transcript.
    pub fn run_own_agent(
        &self,
        assignment: &Assignment,
        workshop: &dyn Workshop,
        copy: &WorkingCopy,
    ) -> Result<(Ending, String)> {
        let mut transcript = String::new();
        let ending = match self.take_turns(assignment, workshop, copy, &mut transcript) {
            Err(error) if error.code == ErrorCode::Cancelled => return Err(error),
            Err(error) => Ending::Stopped(error.in_full()),
            Ok(ending) => ending,
        };
        Ok((ending, transcript))
    }

    fn take_turns(
        &self,
        assignment: &Assignment,
        workshop: &dyn Workshop,
        copy: &WorkingCopy,
        transcript: &mut String,
    ) -> Result<Ending> {
        let Assignment {
            goal,
            problem,
            deadline,
            ..
        } = assignment;
        let pack = (problem.pack)(problem.tokens.load(std::sync::atomic::Ordering::Relaxed));
        let task =
            json!({"goal": goal, "pack": pack, "attempts": shown(assignment.attempts, &pack)});
        let rules = self.prompt(
            "session",
            &json!({"takes_commands": workshop.takes_commands()}),
        )?;
        let mut message = rules + "\n" + &self.prompt("task", &task)?;
        let mut conversation = self.converse(copy.folder, copy.dependencies, *deadline)?;
        let (mut judged, most_turns) = (
            assignment.draft.clone(),
            MOST_TURNS.min(assignment.most_steps),
        );
        for number in 1..=most_turns {
            let query = Query {
                role: Role::Agent,
                purpose: &format!("{}, turn {number}", goal.name().trim_end_matches(" step")),
                prompt: "session",
                deadline: *deadline,
            };
            *transcript += &format!("===== Prompt =====\n{}\n\n", self.hide(&message));
            let turn = conversation.say(&query, message.clone(), &|step| {
                workshop.note(self.hide(&step.replace(&format!("{}/", copy.folder.display()), "")));
            })?;
            let (said, patch) = (turn.answered.reply.text.trim(), (copy.edits)()?);
            *transcript += &turn.answered.reply.transcript();
            let commands = self.commands_in(&turn);
            message = if patch != judged
                && (commands.is_empty() || labelled(said, "Summary:").is_some())
            {
                let outcome =
                    workshop.submit(&patch, summary(said, problem.title), &turn.answered.origin)?;
                if outcome.is_done {
                    return Ok(Ending::Done);
                }
                judged = patch;
                format!(
                    "{}\n\nYour edits are still in place. Correct them, and submit again.",
                    outcome.report
                )
            } else if !commands.is_empty() {
                self.run_for_it(workshop, &patch, &commands)?
            } else if matches!(goal, Goal::Revise { .. })
                && !said.is_empty()
                && patch == assignment.draft
            {
                return Ok(Ending::Answered(said.to_owned()));
            } else if message == REMINDER || judged != assignment.draft && !said.is_empty() {
                return Ok(Ending::Stopped(format!(
                    "The agent changed nothing more. {}",
                    clipped(said, 150)
                )));
            } else {
                REMINDER.to_owned()
            };
            if workshop.is_needless() {
                return Ok(Ending::Done);
            }
        }
        Ok(Ending::Stopped(format!(
            "The agent reached its limit of {most_turns} turns."
        )))
    }

    fn commands_in(&self, turn: &Turn) -> Vec<String> {
        let written = labelled(&turn.answered.reply.text, "Run:").map(|it| it.trim_matches('`'));
        let mut commands = Vec::from_iter(turn.commands.iter().map(String::as_str).chain(written));
        commands.dedup();
        commands
            .into_iter()
            .take(MOST_COMMANDS)
            .map(str::to_owned)
            .collect()
    }

    fn run_for_it(
        &self,
        workshop: &dyn Workshop,
        patch: &Patch,
        commands: &[String],
    ) -> Result<String> {
        let mut results = Vec::new();
        let lines = commands
            .iter()
            .filter(|it| *it != "tests" && workshop.takes_commands());
        for line in lines {
            workshop.note(self.hide(&format!("Running in the sandbox: {line}")));
            results.push((format!("`{line}`"), workshop.run_command(patch, line)?));
        }
        if results.len() < commands.len() {
            workshop.note("Running the failing tests in the sandbox".to_owned());
            results.push((
                "the failing tests".to_owned(),
                workshop.run_tests(patch, &[])?,
            ));
        }
        let told = |(what, output): &(String, String)| {
            let output = clipped(&self.hide(output), LONGEST_RESULT);
            format!(
                "Darner ran {what} in its sandbox, with your edits:\n````text\n{output}\n````\n\n"
            )
        };
        Ok(results.iter().map(told).collect::<String>() + "Go on.")
    }
}
