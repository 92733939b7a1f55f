//! Lines that say how a run went.

use std::sync::LazyLock;

use regex::Regex;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sign {
    /// Tests have begun, so earlier good news is not the last word.
    TestsStart,
    TestsFailed,
    TestsPassed,
    /// The count of tests, without which an `OK` could be any program's, or follow no test at all.
    TestsRan,
    BareOk,
    /// A compiler or an analyser ended well.
    Green,
    /// A build tool's word on all that it ran, which explains any error that was logged meanwhile.
    BuildPassed,
    /// The CI service's own word on the whole job.
    JobPassed,
    /// The last line of GitHub or Azure Pipelines, whatever the result.
    JobEnded,
    Infrastructure(&'static str),
    Red,
    /// A check other than a test has failed. A runner may print this inside its report.
    CheckFailed,
    /// Says nothing of the run as a whole, as the result of one test does.
    Detail,
    /// May be harmless, but nothing is green that ends on it.
    Doubt,
}

use Sign::*;
use darner_domain::pattern;

/// The cause that an error's text names, and the words that name it.
pub(super) fn infrastructure_in(text: &str) -> Option<(Sign, &str)> {
    static CAUSES: LazyLock<Vec<(Sign, Regex)>> = LazyLock::new(|| {
        let causes = SIGNS
            .iter()
            .filter(|(sign, _)| matches!(sign, Infrastructure(_)));
        causes
            .map(|(sign, source)| (*sign, Regex::new(source).expect("the pattern is valid")))
            .collect()
    });
    CAUSES
        .iter()
        .find_map(|(sign, cause)| Some((*sign, cause.find(text)?.as_str())))
}

/// The first line of `text` that says that a check has failed.
pub(super) fn failed_check_in(text: &str) -> Option<&str> {
    pattern!(
        ANY = &{
            let checks = SIGNS.iter().filter(|(sign, _)| *sign == CheckFailed);
            Vec::from_iter(checks.map(|(_, source)| *source)).join("|")
        }
    );
    text.lines().find(|line| ANY.is_match(line))
}

/// The first that matches a line counts.
pub(super) const SIGNS: &[(Sign, &str)] = &[
    // These come first, as the name of a test may hold any words.
    (
        Detail,
        concat!(
            r"^(?:[^ ]+::.+ (?:PASSED|SKIPPED|XFAIL)|(?:\[gw[0-9]+\] \[ *[0-9]+%\] )?(?:PASSED|SKIPPED|XFAIL) [^ ]+::|[^ ]+\.py \.+(?: +\[ *[0-9]+%\])?$",
            r"|test .+ \.\.\. (?:ok$|ignored)|[^ ]+ \([^ ]+\) \.\.\. ok$| *--- (?:PASS|SKIP): | *PASS +[^ ]| *ok [0-9]+ | *(?:✓|✔|﹣) | +Passed .+ \[[^\[]+s\]$",
            r"|[^ >].* > .+ (?:PASSED|SKIPPED)$|(?:\[INFO\] )?Tests run: [0-9]+, Failures: 0, Errors: 0, Skipped: 0, Time",
            r"|✖ [0-9]+ problems? \(0 errors|ERROR: pip's dependency resolver)",
        ),
    ),
    (
        TestsStart,
        r"^(?:=+ test session starts =+|running [0-9]+ tests?| +Finished `?test`? .*| +Running .*target[/\\].*| +Doc-tests .*|TAP version [0-9]+|\[INFO\]  T E S T S| RUN  v[0-9].*|\[={10}\] Running .*|Test project [^ ].*|Running [0-9]+ tests? using .*|Starting test execution, .*)$",
    ),
    (
        TestsFailed,
        r"^(?:=+ )?(?:[0-9]+ [a-z ]+, )*[0-9]+ (?:subtests )?(?:failed|errors?)(?:, [0-9]+ [a-z ]+)* in [0-9.]+ ?s",
    ),
    (
        TestsFailed,
        r"^(?:FAILED \([a-z]|test result: FAILED|(?:#|ℹ) (?:fail|cancelled) [1-9]| *(?:Test Suites:|Tests:|Test Files|Tests) +[0-9]+ failed| +[0-9]+ failing$)",
    ),
    (
        TestsFailed,
        // Surefire's count for one class is not its last word, since it may run the tests again.
        r"^(?:\[ERROR\] Tests run: [0-9]+, [^-<]*$|[0-9]+ tests? completed, [0-9]+ failed| +Summary \[.*[0-9]+ (?:failed|timed out))",
    ),
    (
        TestsFailed,
        concat!(
            r"^(?:Failed! +- |Test Run (?:Failed|Aborted)|Test (?:run )?summary: (?:Failed|.* failed: [1-9])|\[  FAILED  \] [0-9]+ tests?,",
            r"|test cases: .*[0-9] failed(?: \||$)|[0-9]+% tests passed, [1-9]|\[ +[1-9][0-9]* (?:tests|containers) failed +\]|FAILURES!|ERRORS!",
            r"|[0-9]+ (?:examples?|specs?), (?:[1-9][0-9]* failures?|.* occurred outside of examples)|  [0-9]+ (?:interrupted|did not run|errors? w.* not a part of any test))",
        ),
    ),
    (
        TestsPassed,
        concat!(
            r"^(?:Passed! +- Failed: +0, Passed: +[1-9]|Test Run Successful\.|Test (?:run )?summary: (?:Passed!|.* failed: 0, succeeded: [1-9])",
            r"|\[  PASSED  \] [1-9]|All tests passed \(|100% tests passed, 0 tests failed out of [1-9]|OK \([1-9][0-9]* tests?",
            r"|[1-9][0-9]* (?:examples?|specs?), 0 failures|  [0-9]+ passed \([0-9.]+[a-z]+\)$)",
        ),
    ),
    (
        TestsPassed,
        r"^(?:=+ )?[0-9]+ passed(?:, [0-9]+ [a-z ]+)* in [0-9.]+ ?s",
    ),
    (
        TestsRan,
        r"^Ran [1-9][0-9]* tests? in |^\[ +[1-9][0-9]* tests successful +\]",
    ),
    (BareOk, r"^OK(?: \([a-z].*\))?$|^\[ +0 tests failed +\]"),
    (
        TestsPassed,
        r"^(?:test result: ok\.|ok +\t[^ ]+\t|(?:#|ℹ) fail 0$| *Tests:? +(?:[0-9]+ [a-z]+, )*[0-9]+ passed| +[0-9]+ passing)",
    ),
    (
        TestsPassed,
        r"^(?:\[(?:INFO|WARNING)\] Tests run: [1-9][0-9]*, Failures: 0, Errors: 0, Skipped: [0-9]+(?:, Flakes: [0-9]+)?$| +Summary \[.*[0-9]+ passed)",
    ),
    (BuildPassed, r"^(?:\[INFO\] BUILD SUCCESS|BUILD SUCCESSFUL)"),
    (
        Green,
        r"^(?:All checks passed!|Success: no issues found|\s*No issues identified\.| +Finished .* target\(s\) in )",
    ),
    (JobPassed, r"^(?:Job succeeded|Finished: SUCCESS)$"),
    (
        JobEnded,
        r"^(?:Cleaning up orphan processes|Finishing: Finalize Job)$",
    ),
    (
        Infrastructure("the disk is full"),
        r"No space left on device|ENOSPC",
    ),
    (
        Infrastructure("the runner was lost or stopped"),
        r"runner has received a shutdown signal|lost communication with the server|Job failed \(system failure\)|^The operation was canceled\.|^ERROR: Job failed: canceled",
    ),
    (
        Infrastructure("it ran out of time"),
        r"has exceeded the maximum execution time|execution took longer than",
    ),
    (
        Infrastructure("it was killed, most likely for memory"),
        r"exit code:? 137|OOMKilled|^Killed$|Cannot allocate memory",
    ),
    (
        Infrastructure("a container could not be started"),
        r"Cannot connect to the Docker daemon|toomanyrequests|[Ff]ailed to pull image|ImagePullBackOff",
    ),
    (
        Infrastructure("the network or a registry failed"),
        r"Could not resolve host|Temporary failure (?:in name resolution|resolving)|Max retries exceeded with url|EAI_AGAIN|ETIMEDOUT|ECONNRESET|ENOTFOUND|TLS handshake timeout|: i/o timeout|Could not transfer artifact|spurious network error|ReadTimeoutError|npm (?:ERR!|error) (?:network|code E(?:429|5[0-9]{2}))|50[234] (?:Bad Gateway|Service Unavailable|Gateway Time)|Could not (?:GET|HEAD) 'http|fatal: unable to access|API rate limit exceeded",
    ),
    (
        Red,
        r"^(?:ERROR: Job failed|Finished: FAILURE|\[INFO\] BUILD FAILURE|BUILD FAILED|FAILURE: Build failed|npm (?:ERR!|error) |make(?:\[[0-9]+\])?: \*\*\*|FAIL(?:ED)?(?:$|[ \t:])|exit status [1-9]|Found [1-9][0-9]* errors?|Segmentation fault|Exited with code exit status)",
    ),
    (
        Red,
        r"^(?:Error: )?Process completed with exit code [1-9]|^[0-9]+ (?:examples?|tests?|runs?), (?:[0-9]+ assertions, )?[1-9][0-9]* failures?",
    ),
    // Exit statuses, as build tools, package managers and CI runners report them.
    (
        Red,
        concat!(
            r"^(?:[a-z0-9-]*make(?:\[[0-9]+\])?: (?:\*\*\*|.*Error [0-9]+)|ninja: build stopped|error Command failed|error: (?:script .* exited with|Recipe .* failed)",
            r"| *(?:ELIFECYCLE|ERR_PNPM_)| *ERROR +run failed|\[ERROR\] Failed to execute goal|> Task .* FAILED| *[^ ]+: FAIL code | *evaluation failed|nox > Session .* failed",
            r"|ERROR: script returned exit code|Finished: (?:UNSTABLE|ABORTED)|Build step .* marked build as failure|(?:The command .*|Done\. Your build) exited with [1-9]",
            r"|!+ .*(?:Interrupt|Exit)|INTERNALERROR>|Terminated$)",
            r"|The command exited with status [1-9]| exited with code '?(?:[1-9][0-9]*|SIG[A-Z]+)(?:'\.| \(Step: .*)?$|did not complete successfully: exit code|returned a non-zero code: |\(core dumped\)",
        ),
    ),
    // Coverage thresholds.
    (
        CheckFailed,
        concat!(
            r"Coverage failure: |^FAIL Required test coverage|^Jest: .*(?:threshold|Coverage data)|ERROR: Uncovered count for ",
            r"|[Cc]overage .*(?:does not meet|is below) .*(?:threshold|minimum|[0-9]%)|coverage threshold .*(?:not met|FAIL)",
            r"|Rule violated for |Coverage checks have not been met",
        ),
    ),
    // Errors outside any test.
    (
        CheckFailed,
        concat!(
            r"⎯ (?:Unhandled (?:Errors?|Rejection)|Uncaught Exception) ⎯|^ *(?:Type )?Errors +[1-9][0-9]* (?:error|failed)|UnhandledPromiseRejection|ERR_UNHANDLED_REJECTION",
            r"|generated asynchronous activity after|WARNING: DATA RACE|^Found [0-9]+ data race|(?:WARNING|ERROR|SUMMARY): [A-Za-z]+Sanitizer|^goleak: |^(?:panic|fatal error): ",
        ),
    ),
    // Compilers, type checkers, linters and formatters, where no format reads their report.
    (
        CheckFailed,
        concat!(
            r"error TS[0-9]+: |^[1-9][0-9]* errors?, [0-9]+ warnings?|^✖ [0-9]+ problems? \([1-9]|ESLint found too many warnings|Code style issues found",
            r"|^[Ww]ould reformat|Imports are incorrectly sorted|^Diff in .+\.rs|^[1-9][0-9]* issues:$|\.\.\.Failed$",
            r"|^error(?:\[E[0-9]+\]: |: (?:could not compile|(?:doc)?test failed|process didn't exit))",
        ),
    ),
    (
        Doubt,
        r"^\s*\[?(?i-u:error|fatal|fail(?:ed|ure|ures)?|aborted)[\]:! ]|(?-u:\b)(?:FAILED|[1-9][0-9]* (?:failed|failures?|failing))(?-u:\b)|command not found|exit(?:ed with)?(?: exit)? (?:code|status):? '?[1-9]|non-zero exit",
    ),
];
