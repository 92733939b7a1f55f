//! Keeps the checkout's ignored data from models. Tests see that data, and could print it in any
//! form. So a model hears only what was printed in a run that could not see it.

use darner_domain::{Failure, FailureKind, File, Isolation, Patch, Result, pattern};
use darner_git::Tree;

use crate::{Prover, Target};

/// Makes a tree differ from the base, which alone may write to the build caches.
const MARKER: &str = ".darner-private";

pattern!(VARYING = r"0x[0-9a-f]+|[0-9]+|/tmp\S*");

impl Prover {
    pub fn shows_data(&self) -> bool {
        !self.data.is_empty()
    }

    /// A prover whose runs see no ignored data. `None` if the sandbox cannot hide it.
    pub fn without_data(&self) -> Option<&Self> {
        match self.shows_data() {
            false => Some(self),
            true => (self.can_hide() && self.keeps_caches_apart())
                .then(|| &**self.twin.get_or_init(|| Box::new(self.hiding_data()))),
        }
    }

    /// Whether a run of another tree leaves the base's build caches as they are.
    pub(crate) fn keeps_caches_apart(&self) -> bool {
        let mut packages = self.project.packages.iter();
        self.binding().isolation == Isolation::Overlay
            || packages.all(|it| it.requirements.needs.caches.is_empty())
    }

    /// Runs the target without the data. A failure that is another one there depends on the data.
    pub(crate) fn mark_private(&self, target: &mut Target) -> Result<()> {
        let is_from_a_run = |it: &Failure| match it.kind {
            FailureKind::Finding => false,
            FailureKind::Crash => target.symptoms.repro.is_some(),
            FailureKind::TestFailure | FailureKind::BuildError => true,
        };
        let may_quote = target.symptoms.failures.iter().any(is_from_a_run);
        if !self.shows_data() || target.is_absent || !may_quote {
            return Ok(());
        }
        let seen = self.failures_without_data(target)?;
        for failure in &mut target.symptoms.failures {
            match seen.iter().find(|it| is_the_same(it, failure)) {
                Some(same) => failure.clone_from(same),
                None => failure.is_private = true,
            }
        }
        Ok(())
    }

    fn failures_without_data(&self, target: &Target) -> Result<Vec<Failure>> {
        let Some(twin) = self.without_data() else {
            return Ok(Vec::new());
        };
        let symptoms = &target.symptoms;
        let plan = match (&symptoms.repro, symptoms.tests()) {
            (Some(_), _) => {
                let again = twin.reproduce(symptoms.clone())?;
                return Ok(match again.fails_steadily() {
                    true => again.symptoms.failures,
                    false => Vec::new(),
                });
            }
            (None, tests) if tests.is_empty() || target.needs_suite => {
                let defects = twin.baseline(&Default::default())?.defects;
                return Ok(defects.into_iter().flat_map(|it| it.failures).collect());
            }
            (None, tests) => self.plan_for(&tests),
        };
        let tree = target.with_reproducer().unwrap_or(self.base());
        let runs = twin.run_tests(tree, &plan, &self.base_tests(&plan)?)?;
        Ok(runs.errors().chain(runs.failures()).cloned().collect())
    }
}

impl Target {
    /// Whether it fails in another way without the checkout's ignored data.
    pub fn depends_on_data(&self) -> bool {
        self.symptoms.failures.iter().any(|it| it.is_private)
    }
}

pub(crate) fn marked(tree: &Tree, text: &str) -> Result<Tree> {
    let files = [(MARKER.to_owned(), Some(File::regular(text)))].into();
    tree.patched(&Patch { files })
}

fn is_the_same(one: &Failure, other: &Failure) -> bool {
    let words = |it: &Failure| VARYING.replace_all(&it.headline(), "").into_owned();
    (&one.test, &one.file, one.line) == (&other.test, &other.file, other.line)
        && words(one) == words(other)
}
