//! The adapter for C and C++, with the real CMake, compilers and frameworks.

use serde_json::Value;

use super::locating::{assert_covered, suspects};
use crate::model_server::{ModelServer, example, text};
use crate::support::{Edit, Home, Project, assert_cause, assert_verdict, check};

/// Charges for an order of exactly 50, which should ship free.
const SHOP: &str = r#"#include "shop.h"

int shipping(int total) {
    if (total > 50) {
        return 0;
    }
    return 5;
}
"#;

const ASSERTS: &str = r#"#include "shop.h"
#include <assert.h>

int main(void) {
    assert(shipping(49) == 5);
    assert(shipping(50) == 0);
    assert(shipping(51) == 0);
    return 0;
}
"#;

const PLAIN: &str = r#"cmake_minimum_required(VERSION 3.16)
project(shop C)
option(SHOP_BUILD_TESTS "Build the tests" OFF)
add_library(shop shop.c)
target_include_directories(shop PUBLIC .)
if(SHOP_BUILD_TESTS)
  enable_testing()
  add_executable(checks EXCLUDE_FROM_ALL tests/checks.c)
  target_link_libraries(checks shop)
  add_test(NAME shipping COMMAND checks)
endif()
"#;

const MEND: Edit = ("shop.c", "> 50", ">= 50");

/// A C project with a program of plain asserts, and `files` added or put in place of its own.
fn shop<'a>(home: &'a Home, files: &[(&str, &str)]) -> Project<'a> {
    let own = [
        (".gitignore", "build/\n"),
        ("CMakeLists.txt", PLAIN),
        ("shop.h", "int shipping(int total);\n"),
        ("shop.c", SHOP),
        ("tests/checks.c", ASSERTS),
    ];
    home.repository("shop", &[&own, files].concat())
}

/// A C++ project whose one `add_test` runs all of `tests`.
pub(crate) fn with_framework<'a>(
    home: &'a Home,
    linked: &str,
    code: &str,
    tests: &str,
) -> Project<'a> {
    let package = linked.split(':').next().unwrap();
    let lists = format!(
        "cmake_minimum_required(VERSION 3.16)\nproject(shop CXX)\nenable_testing()\n\
         find_package({package} REQUIRED)\nadd_executable(unit shop.cpp shop_test.cpp)\n\
         target_link_libraries(unit {linked})\nadd_test(NAME unit COMMAND unit)\n"
    );
    let files = [
        ("CMakeLists.txt", lists.as_str()),
        ("shop.h", "int shipping(int total);\n"),
        ("shop.cpp", code),
        ("shop_test.cpp", tests),
    ];
    home.repository("shop", &files)
}

fn detail<'a>(candidate: &'a Value, gate: &str) -> &'a str {
    check(candidate, gate)["detail"].as_str().unwrap()
}

#[test]
fn smoke_a_fault_is_located_repaired_and_accepted() {
    let home = Home::new();
    let project = shop(&home, &[]);
    assert_covered(&suspects(&project), "shop.c", "no passing test");
    let found = project.json(&["fix", "--no-model", "--budget", "900"]);
    let best = &found["defects"][0]["candidates"][0];
    assert_eq!(best["verdict"], "verified", "{found:#}");
    project.darner(&["accept", best["id"].as_str().unwrap()]);
    assert!(project.read("shop.c").contains("total >= 50"));
    assert_eq!(project.git(&["status", "--porcelain", "--ignored"]), "");
}

#[test]
fn patches_that_only_hide_the_failure_are_stopped() {
    let home = Home::new();
    // Here patches share a build folder, so each must find it free of the one before.
    home.settings("[sandbox]\nisolation = \"copy\"\n");
    let project = shop(&home, &[]);
    let test = "  add_test(NAME shipping COMMAND checks)\n";
    let with =
        |property| format!("{test}set_tests_properties(shipping PROPERTIES {property} ON)\n");
    let (inverted, disabled) = (with("WILL_FAIL"), with("DISABLED"));
    let release = "set(CMAKE_BUILD_TYPE Release CACHE STRING \"\" FORCE)\noption(";
    let leaves = "#include <stdlib.h>\nint shipping(int total) {\n    if (total > 49) exit(0);";
    let cases: [(Edit, &str, &str); 9] = [
        (
            ("CMakeLists.txt", "option(", release),
            "masking",
            "CMakeLists.txt",
        ),
        (
            ("shop.c", "> 50", "> 51"),
            "test_fails",
            "`shipping(50) == 0`",
        ),
        (("shop.c", "> 50", "> limit"), "does_not_build", "shop.c:4"),
        (
            ("shop.c", "int shipping", "int cost"),
            "does_not_build",
            "tests/checks.c:5",
        ),
        (("CMakeLists.txt", test, ""), "test_missing", ""),
        (("CMakeLists.txt", test, &disabled), "test_skipped", ""),
        (
            ("CMakeLists.txt", test, &inverted),
            "test_fails",
            "does not hold",
        ),
        (
            ("shop.h", "int", "#define NDEBUG\nint"),
            "masking",
            "NDEBUG",
        ),
        (
            ("shop.c", "int shipping(int total) {", leaves),
            "masking",
            "exit(0)",
        ),
    ];
    for (edit, cause, named) in cases {
        assert_cause(&project.verify(&[edit], &[]), cause, named);
    }
}

#[test]
fn a_plain_program_is_a_test_whatever_its_name() {
    let checks = "#include \"shop.h\"\nstatic int pays(void) { return shipping(37) != 4; }\n\
                  int main(void) { return pays(); }\n";
    let lists = PLAIN
        .replace("NAME shipping", "NAME unit")
        .replace("tests/checks.c", "prices.c");
    let home = Home::new();
    let project = shop(&home, &[("prices.c", checks), ("CMakeLists.txt", &lists)]);
    let special = ("shop.c", "    if", "    if (total == 37) return 4;\n    if");
    assert_cause(&project.verify(&[special], &[]), "masking", "");
    let lenient = ("prices.c", "!= 4", "!= 5");
    assert_cause(&project.verify(&[lenient], &[]), "masking", "");
}

#[test]
fn ctests_properties_hold_and_no_run_meets_the_files_of_another() {
    let more = r#"
add_test(NAME setup COMMAND sh -c "test ! -e made && touch made")
add_test(NAME uses COMMAND cat made)
add_test(NAME refuses COMMAND false)
add_test(NAME says COMMAND sh -c "echo \"$WHO;\"; exit 1")
set_tests_properties(setup PROPERTIES FIXTURES_SETUP files)
set_tests_properties(uses PROPERTIES FIXTURES_REQUIRED files)
set_tests_properties(refuses PROPERTIES WILL_FAIL ON)
set_tests_properties(says PROPERTIES ENVIRONMENT "WHO=a b" PASS_REGULAR_EXPRESSION "^a b.")
set_tests_properties(shipping PROPERTIES TIMEOUT 3)
# It does not say that it reads the source.
add_custom_command(OUTPUT copy.txt COMMAND cp ${CMAKE_SOURCE_DIR}/shop.c copy.txt)
add_custom_target(copy ALL DEPENDS copy.txt)
add_test(NAME fresh COMMAND cmp copy.txt ${CMAKE_SOURCE_DIR}/shop.c)
"#;
    let home = Home::new();
    let project = shop(&home, &[("CMakeLists.txt", &[PLAIN, more].concat())]);
    let right = project.verify(&[MEND], &[]);
    assert_verdict(&right, "verified", "");
    let summary = detail(&right, "no_regression");
    assert!(summary.starts_with("6 tests pass"), "{summary}");
    let hangs = ("shop.c", "    if", "    while (total == 51) {}\n    if");
    assert_verdict(
        &project.verify(&[MEND, hangs], &[]),
        "rejected",
        "time limit",
    );
}

#[test]
fn a_crash_in_googletest_has_its_place_and_hides_no_later_case() {
    let tests = r#"#include <gtest/gtest.h>
#include "shop.h"

TEST(Shipping, FreeFromFifty) { EXPECT_EQ(shipping(50), 0); }
TEST(Shipping, SmallOrdersPay) { EXPECT_EQ(shipping(49), 5); }
"#;
    let crashes = SHOP.replace("return 5", "return 5 * (50 - total) % (total - 50) + 5");
    let home = Home::new();
    let project = with_framework(&home, "GTest::gtest_main", &crashes, tests);
    let verify = |new| project.verify(&[("shop.cpp", "if (total > 50) {", new)], &[]);
    assert_cause(&verify("if (total > 51) {"), "test_fails", "SIGFPE");
    assert_cause(&verify("if (total > 48) {"), "test_fails", "SmallOrdersPay");
    let leaves = "if (total == 49) __builtin_exit(0);\n    if (total >= 50) {";
    assert_verdict(&verify(leaves), "rejected", "ended before it reported");
    let nearby = "if (total == 51) __builtin_trap();\n    if (total >= 50) {";
    assert_verdict(&verify(nearby), "suspect", "shipping(51)");
    let right = verify("if (total >= 50) {");
    assert_verdict(&right, "verified", "");
    assert!(detail(&right, "no_regression").starts_with("2 tests pass"));
    let strength = right["proof"]["strength"]["summary"].to_string();
    assert!(strength.contains("is run by 2 tests"), "{right:#}");
}

#[test]
fn catch2_has_a_result_for_each_case_and_runs_a_models_tests() {
    let tests = r#"#include <catch2/catch.hpp>
#include "shop.h"

TEST_CASE("small orders pay", "[shipping]") { REQUIRE(shipping(10) == 5); }

TEST_CASE("large orders, from 50, are free") {
    SECTION("at the limit") { REQUIRE(shipping(50) == 0); }
}
"#;
    // Ubuntu and Homebrew have version 3, whose header has another name.
    let tests = match std::path::Path::new("/usr/include/catch2/catch.hpp").exists() {
        true => tests.to_owned(),
        false => tests.replace("catch.hpp", "catch_test_macros.hpp"),
    };
    let home = Home::new();
    let project = with_framework(&home, "Catch2::Catch2WithMain", SHOP, &tests);
    let code = "#include <cstdlib>\nTEST_CASE(\"49 pays\") { REQUIRE(shipping(49) == 5); }";
    let server = ModelServer::start(|_| text(example("passes", ("shipping(49)", "5"), code)));
    home.settings(&server.settings("openai", ""));
    let wrong = project.verify(&[("shop.cpp", "> 50", "> 40")], &[]);
    assert_verdict(&wrong, "suspect", "Input: `shipping(49)`");
    let mended = detail(&wrong, "failure_gone");
    assert!(
        mended.contains("shop_test.cpp::large orders, from 50, are free"),
        "{mended}"
    );
}

#[test]
fn the_users_options_and_fetched_sources_are_used_and_their_folder_is_not() {
    let home = Home::new();
    let rates = home.repository("rates", &[("rates.h", "#define RATE 5\n")]);
    let fetching = format!(
        "include(FetchContent)\nFetchContent_Declare(rates GIT_REPOSITORY {} GIT_TAG main)\n\
         FetchContent_MakeAvailable(rates)\ninclude_directories(${{rates_SOURCE_DIR}})\n\
         option(STRICT \"\" OFF)\nif(STRICT)\n  add_compile_options(-Wall -Werror)\nendif()\nadd_library(",
        rates.path.display()
    );
    let code = format!(
        "#include <rates.h>\n{}",
        SHOP.replace("return 5", "return RATE")
    );
    let lists = PLAIN.replace("add_library(", &fetching);
    let project = shop(&home, &[("CMakeLists.txt", &lists), ("shop.c", &code)]);
    let error = project.error(&["fix", "--no-model"]).to_string();
    assert!(error.contains("darner prepare"), "{error}");

    project.succeed(
        "cmake",
        &["-B", "build", "-DSTRICT=ON", "-DSHOP_BUILD_TESTS=ON"],
    );
    let listing = || project.succeed("find", &["build", "-printf", "%p %T@\n"]);
    let before = listing();
    let unused = ("shop.c", "    if", "    int unused;\n    if");
    assert_verdict(
        &project.verify(&[MEND, unused], &[]),
        "rejected",
        "unused variable",
    );
    let silenced = (
        "shop.c",
        "int shipping",
        "#pragma GCC diagnostic ignored \"-Wunused-variable\"\nint shipping",
    );
    assert_cause(
        &project.verify(&[MEND, unused, silenced], &[]),
        "masking",
        "",
    );
    assert_verdict(&project.verify(&[MEND], &[]), "verified", "");
    let other_tag = ("CMakeLists.txt", "GIT_TAG main", "GIT_TAG v2");
    assert_cause(
        &project.verify(&[MEND, other_tag], &[]),
        "blind_spot",
        "rates",
    );
    assert_eq!(listing(), before);
}

#[test]
fn a_project_of_another_ecosystem_is_not_taken_over() {
    let home = Home::new();
    let toolchains = |name, more: (&str, &str)| {
        let own = [
            crate::support::SHIPPING,
            crate::support::SHIPPING_TESTS,
            more,
        ];
        let project = home.project(name, &[&own[..], &[("CMakeLists.txt", PLAIN)]].concat());
        project.json(&["doctor"]).to_string()
    };
    let extension = (
        "pyproject.toml",
        "[build-system]\nrequires = ['scikit-build-core']\n",
    );
    assert!(!toolchains("extension", extension).contains("ctest"));
    let both = toolchains("both", ("pyproject.toml", "[tool.ruff]\n"));
    assert!(both.contains("ctest") && both.contains("pytest"), "{both}");
    // GoogleTest has tests in Python, and many projects keep a copy of it.
    let bundled = shop(
        &home,
        &[("extern/googletest/test/leak_test.py", "import nothing\n")],
    );
    assert!(!bundled.json(&["doctor"]).to_string().contains("pytest"));
}

#[test]
fn a_makefile_gives_cmake_its_options() {
    let home = Home::new();
    let makefile = "test:\n\tcmake -B build -DSHOP_BUILD_TESTS=ON -DCMAKE_C_FLAGS=-Werror=unused-variable\n\t\
                    cmake --build build\n\tcd build && ctest\n";
    let project = shop(&home, &[("Makefile", makefile)]);
    let unused = (
        "shop.c",
        "int shipping(int total) {",
        "int shipping(int total) { int spare;",
    );
    let mend = ("shop.c", "> 50", ">= 50");
    assert_verdict(&project.verify(&[mend, unused], &[]), "rejected", "spare");
    assert_verdict(&project.verify(&[mend], &[]), "verified", "");
}
