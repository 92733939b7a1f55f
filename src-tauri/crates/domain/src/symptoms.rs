use std::collections::{BTreeSet, HashMap};

use serde::{Deserialize, Serialize};

use crate::test_name::without_parameters;
use crate::{Failure, FailureKind, content_id};

/// How a defect shows itself. With nothing in it, it stands for "whatever fails".
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Symptoms {
    pub failures: Vec<Failure>,
    /// A command of the user's that fails while the defect is there.
    pub repro: Option<String>,
}

impl Symptoms {
    pub fn of(failures: Vec<Failure>) -> Self {
        Self {
            failures,
            repro: None,
        }
    }

    pub fn joined(parts: Vec<Self>) -> Self {
        let mut whole = Self::default();
        parts.into_iter().for_each(|part| whole.absorb(part));
        whole
    }

    pub fn is_empty(&self) -> bool {
        self.failures.is_empty() && self.repro.is_none()
    }

    pub fn of_kind(&self, kind: FailureKind) -> impl Iterator<Item = &Failure> {
        self.failures
            .iter()
            .filter(move |failure| failure.kind == kind)
    }

    pub fn tests(&self) -> Vec<String> {
        let tests = self
            .of_kind(FailureKind::TestFailure)
            .filter_map(|failure| failure.test.clone());
        tests.collect::<BTreeSet<_>>().into_iter().collect()
    }

    pub fn alerts_and_errors(&self) -> impl Iterator<Item = &Failure> {
        self.of_kind(FailureKind::Finding)
            .chain(self.of_kind(FailureKind::BuildError))
    }

    pub fn absorb(&mut self, other: Self) {
        self.failures.extend(other.failures);
        self.repro = self.repro.take().or(other.repro);
    }

    /// What it could be split into: one part for each test or other failure.
    pub fn parts(&self) -> Vec<Self> {
        let mut parts: Vec<Self> = Vec::new();
        for failure in &self.failures {
            match parts.iter_mut().find(|part| part.holds(failure)) {
                Some(part) => part.failures.push(failure.clone()),
                None => parts.push(Self::of(vec![failure.clone()])),
            }
        }
        parts
    }

    pub fn holds(&self, failure: &Failure) -> bool {
        self.failures.iter().any(|own| own.is_same_as(failure))
    }

    /// The same for one defect on any machine, and when its lines move.
    pub fn fingerprint(&self) -> String {
        match (&self.repro, self.tests().first(), self.failures.first()) {
            (Some(command), ..) => content_id(["repro", command]),
            (_, Some(test), _) => content_id(["test", without_parameters(test)]),
            (_, _, Some(failure)) => failure.fingerprint(),
            (None, None, None) => content_id([""; 0]),
        }
    }

    /// Groups failing tests that plainly share a cause: cases of one test, or the same error
    /// raised at the same line of the project's own code.
    pub fn by_cause(failures: Vec<Failure>, is_project_code: impl Fn(&str) -> bool) -> Vec<Self> {
        let keys = |failure: &Failure| {
            let test = failure
                .test
                .as_deref()
                .map(|test| without_parameters(test).to_owned());
            let raised_at = failure
                .frames
                .iter()
                .find(|frame| is_project_code(&frame.file));
            let place = raised_at
                .map(|frame| format!("{:?} {}:{}", failure.error_type, frame.file, frame.line));
            // A loop is stopped at any of its lines, and the suite ends only when no test hangs.
            let place = failure.is_a_hang().then(String::new).or(place);
            test.into_iter().chain(place).collect::<BTreeSet<_>>()
        };
        let (mut groups, mut first_with) = (Vec::new(), HashMap::new());
        for failure in failures {
            let own = keys(&failure);
            let known = own
                .iter()
                .filter_map(|it| first_with.get(it).copied())
                .min();
            let position = known.unwrap_or(groups.len());
            groups.extend(known.is_none().then(Self::default));
            groups[position].failures.push(failure);
            first_with.extend(own.into_iter().map(|key| (key, position)));
        }
        groups
    }

    pub fn hangs(&self) -> bool {
        self.failures.iter().any(Failure::is_a_hang)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Frame;

    fn failure(test: &str, error: &str, file: &str, line: u32) -> Failure {
        Failure {
            test: Some(test.into()),
            error_type: Some(error.into()),
            frames: vec![Frame {
                file: file.into(),
                line,
                function: None,
            }],
            ..Failure::default()
        }
    }

    #[test]
    fn failures_group_by_test_or_by_where_the_project_raised() {
        let failures = vec![
            failure("a[1]", "AssertionError", "test.py", 3),
            failure("b", "KeyError", "lib.py", 9),
            failure("a[2]", "AssertionError", "test.py", 3),
            failure("c", "KeyError", "lib.py", 9),
            failure("d", "TypeError", "lib.py", 9),
            failure("e", "AssertionError", "test.py", 3),
        ];
        let groups = Symptoms::by_cause(failures, |file| file == "lib.py");
        let tests: Vec<_> = groups.iter().map(|group| group.tests().join(" ")).collect();
        assert_eq!(tests, ["a[1] a[2]", "b c", "d", "e"]);
    }

    #[test]
    fn a_crash_is_known_by_its_type_and_function_and_not_by_its_data() {
        let crash = |message: &str, function: &str, line| Failure {
            kind: FailureKind::Crash,
            file: Some("lib.py".into()),
            message: message.into(),
            frames: vec![Frame {
                file: "lib.py".into(),
                line,
                function: Some(function.into()),
            }],
            ..Failure::default()
        };
        assert!(crash("'de'", "vat", 3).is_same_as(&crash("'fr'", "vat", 30)));
        assert!(!crash("'de'", "vat", 3).is_same_as(&crash("'de'", "net", 3)));
    }

    #[test]
    fn a_fingerprint_survives_moved_lines_and_other_parameters() {
        let fingerprint =
            |test, line| Symptoms::of(vec![failure(test, "E", "lib.py", line)]).fingerprint();
        assert_eq!(fingerprint("a[1]", 3), fingerprint("a[2]", 30));
        assert_ne!(fingerprint("a", 3), fingerprint("b", 3));
    }
}
