use super::*;

#[test]
fn each_compiler_gives_its_error_once_and_no_warning() {
    assert_samples(&["javac.log"], &["build src/main/java/lib/Bad.java:1"]);
    assert_samples(
        &["maven-compile.log"],
        &["build /ci/library/src/main/java/lib/Bad.java:1"],
    );
    assert_samples(&["tsc.log", "tsc-pretty.log"], &["build a.ts:1 TS2322"]);
    assert_samples(&["gcc.log"], &["build a.c:4"]);
}

#[test]
fn the_linker() {
    assert_samples(&["gcc-link.log"], &["build /ci/library/l.c:2"]);
    assert_eq!(
        found("l.c:(.text+0x5): undefined reference to `fee'"),
        ["build l.c"]
    );
}

#[test]
fn rustc() {
    let log = "warning: unused variable: `days`\n --> src/lib.rs:1:5\n  |\n\n\
               error[E0425]: cannot find value `fee` in this scope\n --> src/lib.rs:2:5\n  |\n";
    assert_eq!(found(log), ["build src/lib.rs:2 E0425"]);
}

#[test]
fn kotlin() {
    assert_eq!(
        found("e: file:///ci/Loans.kt:7:3 Unresolved reference: fee"),
        ["build /ci/Loans.kt:7"]
    );
}

#[test]
fn a_script_that_does_not_parse() {
    assert_samples(
        &["python-syntax.log"],
        &["build /ci/library/bad.py:1 SyntaxError"],
    );
    assert_samples(
        &["node-syntax.log"],
        &["build /ci/library/syntax.js:1 SyntaxError"],
    );
}
