//! Builds each package's test program with Go's own coverage, and runs it once for each test.

use std::collections::BTreeMap;
use std::path::PathBuf;

use darner_domain::{Coverage, Result, SourceTree, pattern};
use darner_sandbox::Shell;

use super::arguments::Arguments;
use super::packages::{self, Package};
use super::program::{go_name, link, start};
use super::results::split_id;
use crate::coverage::{Lines, Measured, collect, distance, groups};

const PROFILE: &str = "go.cover";

pattern!(TEST_BODY = r"\bfunc(?: Test\w*)?\((?<t>[A-Za-z]\w*) \*testing\.T\) \{");
/// A program that panics writes no profile.
const SURVIVES_PANIC: &str = "${0} defer func() { if recover() != nil { ${t}.FailNow() } }();";
pattern!(PASSED = r"(?m)^\s*--- PASS: (\S+) \(");
pattern!(BLOCK_THAT_RAN = r"(?m)^(.+)/([^/\n]+):(\d+)\.\d+,(\d+)\.\d+ \d+ [1-9]\d*$");

/// `covered` holds the patterns of all the project's packages.
pub(super) fn measure(
    shell: &Shell<'_>,
    arguments: &Arguments,
    covered: &[String],
    failing: &[String],
) -> Result<Coverage> {
    collect(shell, failing, |measured| {
        let everything = Arguments {
            patterns: covered.to_vec(),
            ..arguments.clone()
        };
        let all = packages::list(shell, &everything, &["-find"])?;
        let meter = Meter {
            shell,
            arguments: &everything,
            folders: all.into_iter().map(|it| (it.import_path, it.dir)).collect(),
        };
        let tested = packages::list(shell, arguments, &["-find"])?;
        let mut programs: Vec<_> = (tested.iter().enumerate())
            .map(|(number, package)| Program::of(shell, package, number, failing))
            .filter(|program| !program.files.is_empty())
            .collect();
        programs.sort_by_key(|it| (it.failing.is_empty(), distance(&it.files[0], failing)));
        let (near, far) = programs.split_at(programs.partition_point(|it| !it.failing.is_empty()));
        for program in near {
            meter.build(program)?;
            meter.run_failing(program, measured)?;
        }
        for program in near {
            meter.run_passing_subtests(program, measured)?;
            meter.run_passing(program, failing, measured)?;
        }
        for program in far {
            if measured.wants_more() && meter.build(program)? {
                meter.run_passing(program, failing, measured)?;
            }
        }
        Ok(())
    })
}

struct Program<'a> {
    package: &'a Package,
    executable: String,
    files: Vec<String>,
    failing: Vec<&'a str>,
}

impl<'a> Program<'a> {
    fn of(shell: &Shell<'_>, package: &'a Package, number: usize, failing: &'a [String]) -> Self {
        let files = package.test_files(shell);
        let is_own =
            |test: &&str| split_id(test).is_some_and(|(it, _)| files.iter().any(|own| own == it));
        Self {
            failing: failing.iter().map(String::as_str).filter(is_own).collect(),
            executable: shell.report_path(&format!("{number}.test")),
            package,
            files,
        }
    }

    fn has_failing_subtest(&self, test: &str) -> bool {
        let mut names = self.failing.iter().map(|other| go_name(other));
        let inside = go_name(test) + "/";
        names.any(|name| name.starts_with(&inside))
    }
}

struct Meter<'a> {
    shell: &'a Shell<'a>,
    arguments: &'a Arguments,
    /// By import path.
    folders: BTreeMap<String, PathBuf>,
}

struct CoveredRun {
    passed: bool,
    output: String,
    lines: Lines,
}

impl Meter<'_> {
    fn build(&self, program: &Program<'_>) -> Result<bool> {
        let surviving = |file: &String| {
            let path = self.shell.relative(file);
            let text = self.shell.tree().text(&path)?;
            let changed = TEST_BODY.replace_all(&text, SURVIVES_PANIC);
            (changed != text).then(|| (path, changed.as_bytes().to_vec()))
        };
        if !program.failing.is_empty() {
            let files: Vec<_> = program.files.iter().filter_map(surviving).collect();
            self.shell.overwrite(&files)?;
        }
        let covered = format!("-coverpkg={}", self.arguments.patterns.join(","));
        let flags = ["-cover".to_owned(), covered];
        let command = link(self.arguments, &flags, program.package, &program.executable);
        Ok(self.shell.run(command)?.succeeded())
    }

    fn run_failing(&self, program: &Program<'_>, measured: &mut Measured<'_>) -> Result<()> {
        for test in &program.failing {
            if !program.has_failing_subtest(test) && !self.shell.time_left().is_zero() {
                let run = self.run(program, &[go_name(test)])?;
                measured.add(test, run.passed, run.lines);
            }
        }
        Ok(())
    }

    /// The rows of a table that pass say most about the row that fails.
    fn run_passing_subtests(
        &self,
        program: &Program<'_>,
        measured: &mut Measured<'_>,
    ) -> Result<()> {
        let with_subtests = program
            .failing
            .iter()
            .filter(|it| program.has_failing_subtest(it));
        let functions: BTreeMap<_, _> = with_subtests
            .filter_map(|test| split_id(test).map(|(file, function)| (function, file)))
            .collect();
        for (function, file) in functions {
            if !measured.wants_more() {
                break;
            }
            let output = self.run(program, &[function.to_owned()])?.output;
            let passed = PASSED.captures_iter(&output);
            let subtests = passed.filter_map(|found| Some(found[1].split_once('/')?.1.to_owned()));
            let rows = subtests.filter(|subtest| !subtest.contains('/'));
            let tests: Vec<_> = rows
                .map(|row| format!("{file}::{function}[{row}]"))
                .collect();
            self.run_groups(program, &tests, measured)?;
        }
        Ok(())
    }

    fn run_passing(
        &self,
        program: &Program<'_>,
        failing: &[String],
        measured: &mut Measured<'_>,
    ) -> Result<()> {
        let declared = program.package.declarations(self.shell).into_iter();
        let mut tests: Vec<_> = declared
            .filter(|(function, _)| function != "TestMain")
            .map(|(function, (file, _))| format!("{file}::{function}"))
            .filter(|test| !failing.contains(test) && !program.has_failing_subtest(test))
            .collect();
        tests.sort_by_cached_key(|test| distance(test, failing));
        self.run_groups(program, &tests, measured)
    }

    fn run_groups(
        &self,
        program: &Program<'_>,
        tests: &[String],
        measured: &mut Measured<'_>,
    ) -> Result<()> {
        for group in groups(tests, !program.failing.is_empty()) {
            if !measured.wants_more() {
                break;
            }
            let names: Vec<_> = group.iter().map(|test| go_name(test)).collect();
            let run = self.run(program, &names)?;
            if PASSED.is_match(&run.output) {
                measured.add(&group[0], run.passed, run.lines);
            }
        }
        Ok(())
    }

    fn run(&self, program: &Program<'_>, names: &[String]) -> Result<CoveredRun> {
        let shell = self.shell;
        // One test that hangs must not take the time of all.
        let patience = (shell.time_left() / 3).as_millis().max(1);
        let command = start(self.arguments, program.package, &program.executable).args([
            format!("-test.run={}", filter(names)),
            format!("-test.timeout={patience}ms"),
            format!("-test.coverprofile={}", shell.report_path(PROFILE)),
        ]);
        let finished = shell.run(command)?;
        Ok(CoveredRun {
            passed: finished.succeeded(),
            output: finished.output,
            lines: self.read(&shell.take_reports(PROFILE)?.concat()),
        })
    }

    fn read(&self, profile: &str) -> Lines {
        let mut lines = Lines::new();
        let ran = profile.lines().filter(|line| !line.ends_with(" 0"));
        for block in ran.filter_map(|line| BLOCK_THAT_RAN.captures(line)) {
            if let (Some(folder), Ok(first), Ok(last)) = (
                self.folders.get(&block[1]),
                block[3].parse::<u32>(),
                block[4].parse(),
            ) {
                let path = self
                    .shell
                    .relative(&folder.join(&block[2]).to_string_lossy());
                lines.entry(path).or_default().extend(first..=last);
            }
        }
        lines
    }
}

/// Go matches each level of a name on its own. `names` differ only in the last.
fn filter(names: &[String]) -> String {
    let mut levels: Vec<Vec<String>> = Vec::new();
    for name in names {
        for (depth, part) in name.split('/').map(regex::escape).enumerate() {
            match levels.get_mut(depth) {
                Some(level) if level.contains(&part) => {}
                Some(level) => level.push(part),
                None => levels.push(vec![part]),
            }
        }
    }
    let levels: Vec<_> = levels
        .iter()
        .map(|it| format!("^({})$", it.join("|")))
        .collect();
    levels.join("/")
}
