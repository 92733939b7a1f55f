//! The test runners, and how each reports a passing test.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Runner {
    Pytest,
    Unittest,
    Node,
    Go,
    Mocha,
    Cargo,
    Jest,
    Vitest,
    Maven,
}

use Runner::{Cargo, Go, Jest, Maven, Mocha, Node, Pytest, Unittest, Vitest};

impl Runner {
    pub(super) const ALL: [Self; 9] = [
        Pytest, Unittest, Node, Go, Mocha, Cargo, Jest, Vitest, Maven,
    ];

    /// The order in which bases use the runners. It starts with `ALL`, and repeats the quick ones.
    pub(super) const ROTATION: [Self; 16] = [
        Pytest, Unittest, Node, Go, Mocha, Cargo, Jest, Vitest, Maven, Pytest, Go, Node, Cargo,
        Unittest, Mocha, Pytest,
    ];

    pub(super) fn ecosystem(self) -> &'static str {
        match self {
            Pytest | Unittest => "python",
            Node | Mocha | Jest | Vitest => "javascript",
            Go => "go",
            Cargo => "rust",
            Maven => "java",
        }
    }

    /// Whether a line of verbose output says that the test which it names has passed.
    pub(super) fn reports_a_pass(self, line: &str) -> bool {
        let line = line.trim();
        match self {
            Pytest => line.starts_with("PASSED "),
            Unittest | Cargo => line.ends_with(" ... ok"),
            Node => line.starts_with("ok ") && !line.contains("# SKIP"),
            Mocha | Jest | Vitest => line.starts_with(['✔', '✓']),
            Go => line.starts_with("--- PASS: "),
            Maven => line.contains(" -- Time elapsed: ") && !line.contains("<<<"),
        }
    }
}
