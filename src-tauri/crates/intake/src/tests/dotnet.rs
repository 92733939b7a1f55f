use darner_domain::Conclusion;

use super::*;

const ERROR: &str = "System.DivideByZeroException : Attempted to divide by zero.";
const FRAMES: &str = "   at Lib.Loans.Fee(Int32 days) in C:\\my ci\\Loans.cs:line 9
   at Lib.LoansTest.None() in C:\\my ci\\LoansTest.cs:line 4
   at System.RuntimeMethodHandle.InvokeMethod(Object target)";
const FAILURE: &str = "Lib.LoansTest::None C:\\my ci\\Loans.cs:9 System.DivideByZeroException";

#[test]
fn each_console_logger() {
    for log in [
        format!(
            "[xUnit.net 00:00:00.37]     Lib.LoansTest.None [FAIL]\n  Failed Lib.LoansTest.None [< 1 ms]\n  Error Message:\n   {ERROR}\n  Stack Trace:\n  {FRAMES}\n  Passed Lib.LoansTest.One [2 ms]\n\nFailed!  - Failed: 1, Passed: 1\n"
        ),
        format!(
            "    C:\\my ci\\LoansTest.cs(4): error TESTERROR:\n      Lib.LoansTest.None (3ms): Error Message: {ERROR}\n      Stack Trace:\n{FRAMES}\n\nTest summary: total: 2, failed: 1\n"
        ),
        format!(
            "failed Lib.LoansTest.None (3ms)\n  {ERROR}\n{}\n",
            FRAMES.replace("line ", "")
        ),
    ] {
        assert_eq!(found(&log), [FAILURE], "{log}");
        assert_eq!(only(&log).message, ERROR);
    }
}

#[test]
fn a_hang_names_its_test_and_a_program_crashes() {
    let hang =
        "The test running when the crash occurred: \nLib.LoansTest.Waits\n\nTest Run Aborted.\n";
    assert_eq!(found(hang), ["Lib.LoansTest::Waits"]);
    assert_eq!(
        found(format!(
            "Unhandled exception. System.Exception: no desk\n{FRAMES}\n"
        )),
        ["crash C:\\my ci\\Loans.cs:9 System.Exception"]
    );
}

fn trx(results: &str, outcome: &str) -> String {
    format!(
        "<TestRun xmlns='http://microsoft.com/schemas/VisualStudio/TeamTest/2010'><Results>
        <UnitTestResult testName='One' outcome='Passed'/><UnitTestResult testName='Later' outcome='NotExecuted'/>
        {results}</Results><TestDefinitions><UnitTest id='2'><TestMethod className='Lib.LoansTest, Lib'/></UnitTest>
        </TestDefinitions><ResultSummary outcome='{outcome}'/></TestRun>"
    )
}

#[test]
fn the_reports_of_vstest_nunit_and_xunit() {
    let failed = format!(
        "<UnitTestResult testId='2' testName='None' outcome='Failed'><Output><ErrorInfo><Message>{ERROR}</Message><StackTrace>{FRAMES}</StackTrace></ErrorInfo></Output></UnitTestResult>"
    );
    let failure =
        format!("<failure><message>{ERROR}</message><stack-trace>{FRAMES}</stack-trace></failure>");
    for report in [
        trx(&failed, "Failed"),
        format!(
            "<test-run result='Failed'><test-suite><failure/><test-case name='None' classname='Lib.LoansTest' result='Failed'>{failure}</test-case></test-suite></test-run>"
        ),
        format!(
            "<test-results total='1'><test-case name='Lib.LoansTest.None' success='False'>{failure}</test-case></test-results>"
        ),
        format!(
            "<assemblies><assembly><errors/><test name='Lib.LoansTest.None' type='Lib.LoansTest' result='Fail'>{failure}</test></assembly></assemblies>"
        ),
    ] {
        assert_eq!(found(&report), [FAILURE], "{report}");
    }
}

#[test]
fn a_run_that_was_aborted_is_not_green() {
    let passed = reading(trx("", "Completed"));
    assert_eq!(
        (passed.conclusion, passed.passes.tests),
        (Conclusion::Green, vec!["One".to_owned()])
    );
    assert_eq!(
        reading(trx("", "Failed")).conclusion,
        Conclusion::NotUnderstood
    );
}

#[test]
fn a_programs_own_words_are_no_failed_test() {
    let log = format!("Failed to connect [30s]\nfailed to renew (12ms)\n{TRACEBACK}");
    assert_eq!(found(log), [CRASH]);
}
