//! A command line whose steps are joined by `&&`, such as a runner and then a linter.

use darner_domain::Result;
use darner_sandbox::{Command, Finished, Shell};

use crate::words;

const PROGRESS: &str = "steps-done";

pub(crate) struct Chain {
    steps: Vec<String>,
}

impl Chain {
    pub(crate) fn of(line: &str) -> Self {
        let words = words::split(line);
        let binds_looser =
            |word: &String| [";", "||", "&"].contains(&&**word) || word.starts_with('#');
        let steps = match words.iter().any(binds_looser) || !words.iter().any(|it| it == "&&") {
            true => vec![line.to_owned()],
            false => Vec::from_iter(words.split(|it| it == "&&").map(|it| it.join(" "))),
        };
        Self { steps }
    }

    pub(crate) fn step(&self, position: usize) -> Option<&str> {
        self.steps.get(position).map(String::as_str)
    }

    /// Runs the steps from `first` on. Also gives the position of the one at which it ended.
    pub(crate) fn run(
        &self,
        shell: &Shell<'_>,
        first: usize,
        prepared: impl Fn(Command) -> Command,
    ) -> Result<(Finished, usize)> {
        let line = self.line(first, &shell.report_path(PROGRESS));
        let finished = shell.run(prepared(Command::script(&line)))?;
        let done = shell.take_reports(PROGRESS)?.concat().lines().count();
        Ok((finished, first + done))
    }

    fn line(&self, first: usize, progress: &str) -> String {
        let (earlier, steps) = self.steps.split_at(first);
        let context = earlier
            .iter()
            .filter(|it| words::sets_context(&words::split(it)));
        let steps = steps.join(&format!(" && echo >>{} && ", words::quoted(progress)));
        String::from_iter(context.map(|step| format!("{step} && "))) + &steps
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn later_steps_run_in_the_folder_and_with_the_variables_of_earlier_ones() {
        let chain = Chain::of("cd app && export A='x && y' && run 2>&1 && lint | tee log && size");
        assert_eq!(
            chain.line(3, "done"),
            "cd app && export A='x && y' && lint | tee log && echo >>done && size"
        );
    }

    #[test]
    fn a_line_that_is_no_plain_chain_stays_whole() {
        for line in [
            "run  all",
            "run && lint || true",
            "a; b && c",
            "run # && lint",
        ] {
            assert_eq!(Chain::of(line).line(0, "done"), line);
        }
    }
}
