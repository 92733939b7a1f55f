//! An agent's steps so far, cut to fit its context window.

use darner_models::{Message, Reply, Request, ToolResult};

const LONGEST_RECAP: usize = 100;
const MOST_RECAPPED: usize = 20;

/// All of its text has its secrets hidden.
pub(super) struct Step {
    reply: Reply,
    pub(super) results: Vec<ToolResult>,
    /// What the model is told if there are no results.
    reminder: String,
}

#[derive(Default)]
pub(super) struct History(Vec<Step>);

impl Step {
    pub(super) fn idle(reply: Reply, reminder: String) -> Self {
        Self {
            reply,
            results: Vec::new(),
            reminder,
        }
    }

    fn messages(&self, as_text: bool) -> [Message; 2] {
        let mut reply = self.reply.clone();
        if !as_text && !reply.calls.is_empty() {
            return [
                Message::Assistant(reply),
                Message::Results(self.results.clone()),
            ];
        }
        for call in std::mem::take(&mut reply.calls) {
            reply.text += &format!(
                "\n{{\"name\": \"{}\", \"arguments\": {}}}",
                call.name, call.arguments
            );
        }
        let results: Vec<_> = self
            .results
            .iter()
            .map(|it| format!("Result of {}:\n{}", it.call.name, it.text))
            .collect();
        let told = if results.is_empty() {
            self.reminder.clone()
        } else {
            results.join("\n\n")
        };
        [Message::Assistant(reply), Message::User(told)]
    }
}

impl History {
    pub(super) fn push(&mut self, step: Step) {
        self.0.push(step);
    }

    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    pub(super) fn has_calls(&self) -> bool {
        self.0.iter().any(|step| !step.reply.calls.is_empty())
    }

    /// The oldest steps give way to a line each, and to `state`, until the rest fits.
    pub(super) fn within(
        &self,
        tokens: u32,
        opening: Request,
        state: &str,
        as_text: bool,
    ) -> Request {
        let without = |count: usize| {
            let (gone, kept) = self.0.split_at(count);
            let mut request = opening.clone();
            if let (1.., Some(Message::User(task))) = (count, request.messages.first_mut()) {
                *task += &format!(
                    "\n\nYour first {count} steps are left out for lack of room:\n{}{state}",
                    recap(gone)
                );
            }
            request
                .messages
                .extend(kept.iter().flat_map(|step| step.messages(as_text)));
            request
        };
        let most = self.0.len().saturating_sub(1);
        (0..most)
            .map(without)
            .find(|it| it.tokens() <= tokens)
            .unwrap_or_else(|| without(most))
    }

    pub(super) fn transcript(&self, mut opening: Request) -> String {
        opening.tools.clear();
        opening
            .messages
            .extend(self.0.iter().flat_map(|step| step.messages(false)));
        opening.transcript()
    }
}

fn recap(steps: &[Step]) -> String {
    let short = |text: &str| {
        text.lines()
            .next()
            .unwrap_or_default()
            .chars()
            .take(LONGEST_RECAP)
            .collect::<String>()
    };
    let results: Vec<_> = steps.iter().flat_map(|step| &step.results).collect();
    let latest = results[results.len().saturating_sub(MOST_RECAPPED)..].iter();
    latest
        .map(|it| {
            format!(
                "- {} {}: {}\n",
                it.call.name,
                short(&it.call.arguments),
                short(&it.text)
            )
        })
        .collect()
}
