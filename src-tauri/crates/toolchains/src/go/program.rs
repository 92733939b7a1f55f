//! A package's test program, which is linked once and run without the `go` command.

use darner_domain::{Failure, RANDOM_PART, Result, TestResult};
use darner_sandbox::{Command, Shell};

use super::arguments::{Arguments, is_for_loading};
use super::installation::BUILD_CACHE;
use super::packages::{self, Package};
use super::results::split_id;
use super::runner::filter;
use crate::adapter::Tester;
use crate::report::Report;

const FOR_BUILDING: [&str; 4] = ["-ldflags", "-gcflags", "-msan", "-asan"];
/// They change what the tests do, so only the `go` command runs tests with them.
const FOR_RUNNING: [&str; 5] = ["-run", "-skip", "-cpu", "-shuffle", "-parallel"];

/// The command that links the program of `package` as `executable`.
pub(super) fn link(
    arguments: &Arguments,
    own_flags: &[String],
    package: &Package,
    executable: &str,
) -> Command {
    let flags = arguments.flags.iter().filter(|flag| {
        is_for_loading(flag) || FOR_BUILDING.iter().any(|name| flag.starts_with(name))
    });
    Command::new(["go", "test", "-c", "-vet=off"])
        .args(own_flags)
        .args(flags)
        .args(["-o", executable, &package.import_path])
}

/// The command that runs it, in its package's folder as `go test` does.
pub(super) fn start(arguments: &Arguments, package: &Package, executable: &str) -> Command {
    let is_short = arguments.flags.iter().any(|flag| flag == "-short");
    Command::new(["sh", "-c", r#"cd "$0" && exec "$@""#])
        .args([package.dir.display().to_string()])
        .args([executable, "-test.v", &format!("-test.short={is_short}")])
}

/// `TestTotal/empty` for `cart_test.go::TestTotal[empty]`.
pub(super) fn go_name(test: &str) -> String {
    let name = test.split_once("::").map_or(test, |(_, name)| name);
    match name.strip_suffix(']').and_then(|it| it.split_once('[')) {
        Some((function, subtest)) => format!("{function}/{subtest}"),
        None => name.to_owned(),
    }
}

/// Tells only whether each of `tests` passes. `None` unless they all lie in one program.
pub(super) fn screener<'a>(
    shell: &Shell<'_>,
    arguments: &Arguments,
    tests: &'a [String],
) -> Result<Option<Tester<'a>>> {
    let is_for_running = |flag: &String| FOR_RUNNING.iter().any(|it| flag.starts_with(it));
    let ids = tests.iter().map(|it| split_id(it));
    let ids = ids.collect::<Option<Vec<_>>>();
    // Only the usual run can stop a hang, or match a name that differs from run to run.
    let is_plain = shell.patience().is_none()
        && !tests.iter().any(|it| it.contains(RANDOM_PART))
        && !arguments.flags.iter().any(is_for_running);
    let Some(ids) = ids.filter(|_| is_plain) else {
        return Ok(None);
    };
    let holds_all = |package: &Package| {
        let files = package.test_files(shell);
        (ids.iter()).all(|(file, _)| files.iter().any(|own| own == file))
    };
    let listed = packages::list(shell, arguments, &["-find"])?;
    let Some(package) = listed.into_iter().find(holds_all) else {
        return Ok(None);
    };
    // Only a cache is kept from one run to the next.
    let executable = format!("{}/darner.test", shell.cache(BUILD_CACHE));
    let linked = shell.run(link(arguments, &[], &package, &executable))?;
    let only = filter(ids.iter().map(|(_, function)| *function));
    let command = start(arguments, &package, &executable).args([format!("-test.run={only}")]);
    Ok(linked.succeeded().then(|| {
        Tester::new(move |shell| {
            let (output, mut report) = (shell.run(command.clone())?.output, Report::default());
            for test in tests {
                let result = match output.contains(&format!("--- PASS: {} (", go_name(test))) {
                    true => TestResult::PASSED,
                    false => TestResult::failed(Failure::default()),
                };
                report.add(test, result);
            }
            Ok(report)
        })
    }))
}
