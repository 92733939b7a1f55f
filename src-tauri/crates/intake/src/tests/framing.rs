use super::*;

const LOGS: [&str; 8] = [
    "pytest.log",
    "unittest.log",
    "cargo-test.log",
    "jest.log",
    "vitest.log",
    "maven.log",
    "go-test.log",
    "python-chain.log",
];

#[track_caller]
fn assert_unchanged_by<Framed: AsRef<[u8]>>(frame: impl Fn(&str) -> Framed) {
    for name in LOGS {
        let log = sample(name);
        assert_eq!(
            reading(frame(&log)).defects,
            reading(&log).defects,
            "{name}"
        );
    }
}

fn utf16(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn github() {
    assert_unchanged_by(|log| prefixed("2026-03-01T10:00:00.1234567Z ", log));
    assert_eq!(found(github_step(TRACEBACK, true)), [CRASH]);
    assert_eq!(
        found(prefixed(
            "test (3.12)\tRun tests\t",
            &github_step(TRACEBACK, true)
        )),
        [CRASH]
    );
}

#[test]
fn gitlab() {
    assert_unchanged_by(|log| format!("section_start:1700000000:step_script\r\x1b[0K{log}"));
    assert_unchanged_by(|log| prefixed("2026-03-01T10:00:00.123456Z 01O ", log));
}

#[test]
fn containers_and_system_logs() {
    for prefix in [
        "web-1  | ",
        "#8 1.204 ",
        "[pod/web-7d/app] ",
        "Mar  1 10:00:00 host web[412]: ",
    ] {
        assert_unchanged_by(|log| prefixed(prefix, log));
    }
}

#[test]
fn buildkits_recap_is_no_second_error() {
    let error = sample("tsc.log");
    let log =
        prefixed("#8 1.204 ", &error) + "------\n > [4/4] RUN tsc:\n" + &prefixed("1.204 ", &error);
    assert_eq!(found(log), ["build a.ts:1 TS2322"]);
}

#[test]
fn containers_that_interleave() {
    let log = prefixed("web-1 | ", TRACEBACK).replace('\n', "\ndb-1  | checkpoint complete\n");
    assert_eq!(found(log), [CRASH]);
}

#[test]
fn colour_and_line_ends() {
    assert_unchanged_by(|log| prefixed("\x1b[1;31m", &log.replace('\n', "\x1b[0m\n")));
    assert_unchanged_by(|log| log.replace('\n', "\r\n"));
}

#[test]
fn text_copied_from_a_web_page() {
    assert_unchanged_by(|log| log.replace(' ', "\u{a0}"));
}

#[test]
fn byte_order_marks() {
    assert_unchanged_by(|log| format!("\u{feff}{log}"));
    assert_unchanged_by(|log| utf16(&format!("\u{feff}{log}")));
    for report in ["pytest.xml", "ruff.sarif"].map(sample) {
        assert_eq!(reading(format!("\u{feff}{report}")), reading(&report));
        assert_eq!(
            reading(utf16(&format!("\u{feff}{report}"))),
            reading(&report)
        );
    }
}

#[test]
fn other_encodings_are_named() {
    assert!(refusal(utf16(TRACEBACK)).contains("UTF-16 without a byte order mark"));
    let latin1 = reading(b"gr\xf6\xdfe.c:4:1: error: no");
    assert!(latin1.notes[0].contains("not UTF-8"));
}

#[test]
fn windows_paths() {
    let log = sample("pytest-short.log").replace("tests/", "tests\\");
    assert_eq!(
        found(log)[0],
        "tests/test_loans.py::test_desk tests\\test_loans.py:7 OSError"
    );
    assert_eq!(
        found("D:\\ci\\my app\\Bad.java:3: error: no"),
        ["build D:\\ci\\my app\\Bad.java:3"]
    );
}

#[test]
fn buildkite_and_teamcity() {
    for prefix in [
        "\x1b_bk;t=1772445600000\x07",
        "_bk;t=1772445600000",
        "[10:00:00]W:\t [Step 1/2] ",
        "[10:00:00] :\t\t [Run the tests] ",
        "[10:00:00][Step 4/8] ",
    ] {
        assert_unchanged_by(|log| prefixed(prefix, log));
    }
}

#[test]
fn azure_pipelines_tells_the_steps_that_failed() {
    let step = |name: &str, output: &str| {
        let step = format!("##[section]Starting: {name}\n{output}##[section]Finishing: {name}\n");
        prefixed("2026-03-01T10:00:00.1234567Z ", &step)
    };
    let (noisy, end) = (step("Seed", TRACEBACK), step("Finalize Job", ""));
    let failed = sample("tsc.log") + "##[error]Bash exited with code '2'.\n";
    assert_eq!(
        found(format!("{noisy}{}{end}", step("Check", &failed))),
        ["build a.ts:1 TS2322"]
    );
    assert!(reading(noisy + &end).passes.job);
}

#[test]
fn concurrently_interleaves_its_commands() {
    for name in LOGS {
        let log = prefixed("[web] ", &sample(name)).replace("] \n", "]\n");
        assert_eq!(
            found(log.replace('\n', "\n[1] listening\n")),
            found(sample(name)),
            "{name}"
        );
    }
    let ended = format!("[0] npm run lint exited with code 1\n[1] {PASSED}");
    assert_ne!(reading(ended).conclusion, darner_domain::Conclusion::Green);
}

#[test]
fn a_loggers_label_is_no_command() {
    let log = "[desk] TypeError: no\n    at due (/ci/loans.js:1:9)\n";
    assert_eq!(found(log), ["crash /ci/loans.js:1 TypeError"]);
}
