use darner_domain::Conclusion;

use super::*;

const OVERFLOW: &str = "\
==7==ERROR: AddressSanitizer: heap-buffer-overflow on address 0x6020 at pc 0x55b1 bp 0x7ffd sp 0x7ffd
READ of size 4 at 0x6020 thread T0
    #0 0x55b1 in std::vector<int>::back() const /usr/include/c++/12/bits/stl_vector.h:1231
    #1 0x55b2 in lib::last(std::vector<int> const&) /ci/library/loans.cc:3:10
    #2 0x55b3 in _start (/ci/library/build/desk+0x5210)

0x6020 is located 0 bytes to the right of 8-byte region [0x6010,0x6018)
allocated by thread T0 here:
    #0 0x7f33 in main /ci/library/main.cc:7

SUMMARY: AddressSanitizer: heap-buffer-overflow /ci/library/loans.cc:3 in last
";

#[test]
fn googletest_with_an_exception_and_a_parameter() {
    let log = sample("googletest.log");
    let expected = [
        "Loans.TwoDays /ci/library/g.cc:5",
        "Loans.Throws",
        "Few/Days.Even/1 /ci/library/g.cc:11",
    ];
    assert_eq!(found(&log), expected);
    assert_eq!(
        reading(&log).passes.tests,
        ["Loans.Free", "Few/Days.Even/0"]
    );
    let in_brief = log.lines().filter(|it| !it.starts_with("[ RUN"));
    assert_eq!(found(Vec::from_iter(in_brief).join("\n")), expected);
}

#[test]
fn a_test_program_that_dies_blames_the_running_test() {
    let begun =
        "[ RUN      ] Shelf.Free\n[       OK ] Shelf.Free (0 ms)\n[ RUN      ] Shelf.Last\n";
    for (ending, place) in [
        (OVERFLOW, " /ci/library/loans.cc:3 AddressSanitizer"),
        (
            "desk: loans.cc:9: int fee(int): Assertion `days > 0' failed.\n",
            " loans.cc:9",
        ),
        ("Segmentation fault (core dumped)\n", ""),
    ] {
        assert_eq!(
            found(format!("{begun}{ending}")),
            [format!("Shelf.Last{place}")]
        );
    }
    let killed = reading(format!("{begun}ERROR: Job failed: exit code 137\n"));
    assert_eq!(killed.conclusion, Conclusion::Infrastructure);
}

#[test]
fn catch2() {
    let log = sample("catch2.log");
    assert_eq!(
        found(&log)[..2],
        ["two days /ci/library/c.cc:6", "throws /ci/library/c.cc:10"]
    );
    assert!(reading(&log).defects[0].failure.message.ends_with("4 == 5"));
    assert!(found(&log).iter().all(|it| !it.starts_with("warns")));
}

#[test]
fn ctest_gives_the_failure_inside_each_of_its_tests() {
    let log = sample("ctest.log");
    assert_eq!(
        found(&log),
        [
            "Loans.TwoDays /ci/library/g.cc:5",
            "two days /ci/library/c.cc:6",
            "shelf /ci/library/loans.h:3 AddressSanitizer",
            "asserts /ci/library/m.cc:11",
            "slow",
            "absent",
        ]
    );
    assert!(reading(&log).defects[4].failure.message.contains("Timeout"));
    let end = &log[log.find("The following tests").unwrap()..];
    assert_eq!(found(end)[..3], ["Loans.TwoDays", "catch_all", "shelf"]);
}

#[test]
fn ctest_when_verbose_and_as_junit() {
    let expected = ["shelf /ci/library/loans.cc:3 AddressSanitizer"];
    let output = prefixed("4: ", OVERFLOW);
    let log = format!(
        "4: Test command: /ci/desk\n{output}1/1 Test #4: shelf ....***Failed    0.11 sec\n"
    );
    assert_eq!(found(log), expected);
    let report = format!(
        "<testsuite><testcase name='shelf' status='fail'><failure message=''/><system-out><![CDATA[{OVERFLOW}]]></system-out></testcase></testsuite>"
    );
    assert_eq!(found(report), expected);
}

#[test]
fn a_sanitizers_report_is_a_crash_at_its_first_stack() {
    let crash = only(format!("{OVERFLOW}[  PASSED  ] 3 tests.\n"));
    assert_eq!(
        brief(&crash),
        "crash /ci/library/loans.cc:3 AddressSanitizer"
    );
    assert_eq!(crash.message, "heap-buffer-overflow");
    assert_eq!(crash.frames.len(), 2);
    assert_eq!(crash.frames[1].function.as_deref(), Some("lib::last"));
    let race = "WARNING: ThreadSanitizer: data race (pid=7)\n  Write of size 4 at 0x7f by thread T1:\n    #0 lend(void*) /ci/desk.c:5 (desk+0x12)\n";
    assert_eq!(found(race), ["crash /ci/desk.c:5 ThreadSanitizer"]);
    assert_eq!(
        found("loans.h:4:42: runtime error: signed integer overflow\n"),
        ["crash loans.h:4 UndefinedBehaviorSanitizer"]
    );
}
