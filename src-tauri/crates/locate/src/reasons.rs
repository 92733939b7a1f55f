//! Says why a function is a suspect.

use crate::evidence::ChannelScores;
use crate::index::Index;
use crate::spectrum;

/// McCabe's own limit.
const NOTABLE_COMPLEXITY: usize = 10;

impl ChannelScores<'_> {
    pub(crate) fn reasons(&self, index: &Index) -> Vec<String> {
        let alert = self.alert.map(|alert| {
            let tool = alert.failure.tool.as_deref().unwrap_or("An analyser");
            format!(
                "{tool} has an alert on line {}: {}",
                alert.line,
                alert.failure.headline()
            )
        });
        let complexity = self.complexity();
        let complex = (complexity >= NOTABLE_COMPLEXITY)
            .then(|| format!("Its cyclomatic complexity is {complexity}."));
        let mut reasons = Vec::from_iter(self.breaking());
        reasons.extend(self.by_coverage().into_iter().flatten());
        reasons.extend(self.by_stack(index).into_iter().flatten());
        reasons.extend(self.by_names().into_iter().flatten());
        reasons.extend([alert, self.churn(), complex].into_iter().flatten());
        reasons
    }

    fn by_coverage(&self) -> [Option<String>; 4] {
        let covered = self.covered.map(spectrum::best).map(|runs| {
            let failing = counted(runs.failing, "failing test");
            let passing = counted(runs.passing, "passing test");
            format!("Its most suspicious line is run by {failing} and {passing}.")
        });
        let read = (self.read_by_covered > 0.0)
            .then(|| "A line that a failing test runs reads it.".to_owned());
        let made = (self.timing.made_on).map(|line| {
            format!("Line {line} is the first to return the wrong value that the test sees.")
        });
        let new = self.timing.new_lines.first().map(|line| {
            format!("Line {line} runs only after the test's last assertion that holds.")
        });
        [covered, read, made, new]
    }

    fn by_stack(&self, index: &Index) -> [Option<String>; 3] {
        let on_stack = self
            .on_stack
            .map(|frame| match (frame.depth, frame.lines[0]) {
                (0, line) => format!("The failure arises here, at line {line}."),
                (_, line) => format!("It is on the failure's stack, at line {line}."),
            });
        let values = self.on_stack.iter().flat_map(|frame| &frame.values);
        let values: Vec<_> = values
            .filter_map(|it| Some(format!("`{}` is `{}`", it.name, it.text.as_ref()?)))
            .collect();
        let values = (!values.is_empty()).then(|| format!("There, {}.", values.join(" and ")));
        let reached = self.reach.and_then(|reach| {
            let user = index.unit(reach.user?);
            let role = match (reach.feeds_failure, user.is_test) {
                (true, _) => "It gives a value to the line that fails in",
                (_, true) => "The failing test's code uses it, in",
                (_, false) => "The failure leads to it through",
            };
            Some(format!("{role} `{}`.", user.definition.name))
        });
        [on_stack, values, reached]
    }

    fn by_names(&self) -> [Option<String>; 3] {
        let words = (!self.shared.words.is_empty()).then(|| {
            let words = self.shared.words.join("`, `");
            format!("Its name and the failing test's name both have `{words}`.")
        });
        let quoted = (self.shared.quoted_line)
            .map(|line| format!("The failure's message repeats the text on line {line}."));
        let literal = (self.shared.literal_line)
            .map(|line| format!("The failing test has the same literal as line {line}."));
        [words, quoted, literal]
    }

    fn breaking(&self) -> Option<String> {
        match (self.past.breaking.first(), self.past.since_green.first()) {
            (Some(line), _) => Some(format!(
                "The change that brought the failure touched line {line}."
            )),
            (_, Some(line)) => Some(format!(
                "Line {line} has changed since the last green commit."
            )),
            _ => None,
        }
    }

    fn churn(&self) -> Option<String> {
        let commits = counted(self.past.commits, "recent commit");
        match (self.past.commits, self.past.fixes) {
            (0 | 1, 0) => None,
            (_, 0) => Some(format!("It was changed by {commits}.")),
            (_, fixes) => Some(format!(
                "It was changed by {commits}, {fixes} to fix something."
            )),
        }
    }
}

fn counted(count: usize, noun: &str) -> String {
    match count {
        0 => format!("no {noun}"),
        1 => format!("1 {noun}"),
        _ => format!("{count} {noun}s"),
    }
}
