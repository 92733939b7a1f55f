//! What the tests did while they ran.

use std::collections::{BTreeMap, HashSet};
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::Frame;

/// Line numbers, by path in the repository.
pub type LinesByFile = BTreeMap<String, Vec<u32>>;

/// The lines that each test ran. Empty when the toolchain cannot tell.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Coverage {
    pub tests: Vec<TestCoverage>,
    /// For the failing tests, where the toolchain can follow them this closely.
    pub moments: Vec<Moment>,
    pub typing: Typing,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TestCoverage {
    pub test: String,
    pub passed: bool,
    pub lines: LinesByFile,
}

/// How one test came to fail.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Moment {
    pub test: String,
    /// What ran since the test's last assertion that held.
    pub last_lines: LinesByFile,
    /// Those of them that had not run before it.
    pub new_lines: LinesByFile,
    /// Where the value that the assertion refused was first returned.
    pub made_at: Vec<Frame>,
    /// The variables on the line that raised the error.
    pub values: Vec<Value>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Value {
    pub file: String,
    pub line: u32,
    pub name: String,
    pub type_name: String,
    /// As code, for a plain value.
    pub text: Option<String>,
}

/// The types that values had while the failing tests ran.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Typing {
    pub functions: Vec<TypedFunction>,
    /// By type: each public member with its own type, or with an empty one if it is a method.
    pub members: BTreeMap<String, BTreeMap<String, String>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TypedFunction {
    pub file: String,
    /// Its first.
    pub line: u32,
    /// The type of each variable.
    pub variables: BTreeMap<String, String>,
}

impl Typing {
    pub fn add(&mut self, other: Self) {
        self.functions.extend(other.functions);
        self.members.extend(other.members);
    }
}

impl Coverage {
    /// A test that both have keeps the lines of `other`.
    pub fn add(&mut self, other: Self) {
        let new = HashSet::<_>::from_iter(other.tests.iter().map(|it| &it.test));
        self.tests.retain(|it| !new.contains(&it.test));
        self.tests.extend(other.tests);
        self.moments.extend(other.moments);
        self.typing.add(other.typing);
    }

    /// Those that run one of the lines, the narrowest first. The line on each side counts too,
    /// since an inserted line belongs with those around it.
    pub fn passing_tests_at(
        &self,
        path: &str,
        lines: RangeInclusive<u32>,
    ) -> impl Iterator<Item = &str> {
        let around = lines.start().saturating_sub(1)..=lines.end() + 1;
        let passing = self.tests.iter().filter(|it| it.passed);
        let mut near = Vec::from_iter(passing.filter_map(|it| Some((it, it.lines.get(path)?))));
        near.retain(|(_, ran)| ran.iter().any(|it| around.contains(it)));
        near.sort_by_key(|(_, ran)| ran.len());
        near.into_iter().map(|(it, _)| it.test.as_str())
    }

    /// Without the failing tests of other defects, which point at other causes.
    pub fn of_defect(&self, failing: &[String]) -> Self {
        let mut own = self.clone();
        own.tests
            .retain(|it| it.passed || failing.contains(&it.test));
        own.moments.retain(|it| failing.contains(&it.test));
        own
    }
}
