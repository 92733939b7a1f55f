//! Keeps the checkout's ignored data from models. Tests see that data, and could print it in any
//! form. So a model hears only what was printed in a run that could not see it.

use std::collections::{HashMap, HashSet};

use darner_domain::{Failure, FailureKind, File, Isolation, Patch, Result, SourceTree, pattern};
use darner_git::Tree;
use darner_toolchains::Report;

use crate::{Prover, Target};

/// Makes a tree differ from the base, which alone may write to the build caches.
const MARKER: &str = ".darner-private";

pattern!(VARYING = r"0x[0-9a-f]+|[0-9]+|/tmp\S*");
pattern!(WORD = r"[\p{L}\p{N}]+");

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

    /// Marks the failures of a run that could see the data. Only `mark_private` lifts that.
    pub(crate) fn as_private(&self, mut report: Report) -> Report {
        if self.shows_data() {
            let mut names = PublicNames::new(self.base());
            let of_tests = (report.tests.values_mut()).filter_map(|it| it.failure.as_mut());
            let all = of_tests.chain(&mut report.errors);
            for failure in all.filter(|it| it.kind != FailureKind::Finding) {
                let place = failure.frames.last().map(|it| it.file.as_str());
                let name = (failure.test.as_ref()).map(|it| names.of(it, place));
                failure.public_name = name.filter(|it| Some(it) != failure.test.as_ref());
                failure.is_private = true;
            }
        }
        report
    }

    /// The test's name, as a model may hear it.
    pub fn public_name(&self, test: &str) -> String {
        match self.shows_data() {
            true => PublicNames::new(self.base()).of(test, None),
            false => test.to_owned(),
        }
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

/// A test may make its cases, and their names, from the data.
struct PublicNames<'a> {
    tree: &'a dyn SourceTree,
    words: HashMap<String, HashSet<String>>,
}

impl<'a> PublicNames<'a> {
    fn new(tree: &'a dyn SourceTree) -> Self {
        let words = HashMap::new();
        Self { tree, words }
    }

    /// The name up to the first word that is not in its file. Not every id starts with that file,
    /// so `place` may name it.
    fn of(&mut self, test: &str, place: Option<&str>) -> String {
        let start = test.find("::").unwrap_or_default();
        let files = [&test[..start], place.unwrap_or_default()];
        let mut words = WORD.find_iter(&test[start..]);
        match words.find(|word| !files.iter().any(|it| self.is_in(it, word.as_str()))) {
            Some(word) => format!("{}…", &test[..start + word.start()]),
            None => test.to_owned(),
        }
    }

    fn is_in(&mut self, file: &str, word: &str) -> bool {
        let words = self.words.entry(file.to_owned()).or_insert_with(|| {
            let text = self.tree.text(file).unwrap_or_default();
            HashSet::from_iter(WORD.find_iter(&text).map(|it| it.as_str().to_owned()))
        });
        words.contains(word)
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

#[cfg(test)]
mod tests {
    use darner_domain::MemoryTree;

    use super::*;

    #[test]
    fn a_name_is_cut_where_its_code_no_longer_spells_it_out() {
        let tree = MemoryTree::of(&[("a.test", "test_total('small cart', 12) for row in rows")]);
        for (test, place, expected) in [
            ("a.test::test_total[small cart-12]", None, None),
            (
                "a.test::test_total[Alma-12]",
                None,
                Some("a.test::test_total[…"),
            ),
            (
                "a.test::total/small_4711",
                None,
                Some("a.test::total/small_…"),
            ),
            ("shop.ATest::total", Some("a.test"), None),
            ("shop.ATest::total", None, Some("shop.ATest::…")),
            ("Alma pays", None, Some("…")),
        ] {
            let name = PublicNames::new(&tree).of(test, place);
            assert_eq!(name, expected.unwrap_or(test));
        }
    }
}
