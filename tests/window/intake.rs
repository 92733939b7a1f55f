//! Failures that are pasted, dropped or brought by a source, and what a person does with them.

use std::fs;

use serde_json::json;

use crate::support::{
    CONTROL, DELETE, ENTER, ESCAPE, Home, Project, SHIPPING, SHIPPING_TESTS, Window, serve,
};

const FAILING_TEST: &str = "test_free_from_the_threshold";

fn open(project: &Project<'_>) -> Window {
    let window = Window::open(project.home);
    window.click("input[name=path]");
    window.type_text(&format!("{}{ENTER}", project.path.display()));
    window.sees(".detected", "pytest");
    window.await_checklist();
    window
}

fn pytest_log(project: &Project<'_>) -> String {
    String::from_utf8(project.run("python3", &["-B", "-m", "pytest"]).stdout).unwrap()
}

#[test]
fn a_pasted_log_is_repaired_and_one_that_is_not_understood_says_so() {
    let home = Home::new();
    let project = home.project("shop", &[SHIPPING, SHIPPING_TESTS]);
    let window = open(&project);

    window.paste("Dear team, lunch is at <b id=planted>noon</b>.");
    window.sees(".dialog .notice", "not understood");
    window.photograph("import-not-understood");
    assert_eq!(window.texts("#planted"), [""; 0]);
    window.press(&[ESCAPE]);
    window.sees_no("[role=dialog]");

    let log = pytest_log(&project);
    window.type_text("i");
    window.sees("textarea:focus", "");
    window.paste(&log);
    window.photograph("import-form");
    window.click(".dialog [type=submit]");
    window.sees(".dialog .links", FAILING_TEST);
    window.photograph("import-done");
    window.click("[name=show]");
    window.sees(".proof", "Verified");
    window.sees("[aria-label=Occurrences]", "Pasted text");

    window.click("[name=job]");
    window.sees(".drawer-item", "Done");
    window.photograph("job-done");
}

#[test]
fn a_crash_that_cannot_be_repeated_gets_a_test_to_complete() {
    let home = Home::new();
    let loans = (
        "loans.py",
        "def renew(desk):\n    return desk.shelf().pop()\n",
    );
    let tests = (
        "test_loans.py",
        "import loans\n\n\ndef test_loads():\n    assert loans.renew\n",
    );
    let window = open(&home.project("library", &[loans, tests]));
    window.type_text("i");
    window.sees("textarea:focus", "");
    window.paste("Traceback (most recent call last):\n  File \"/srv/loans.py\", line 2, in renew\nIndexError: pop from empty list\n");
    window.click(".dialog [type=submit]");
    window.sees(".dialog .links", "IndexError");
    window.click("[name=show]");
    window.sees(".review .output", "renew(desk)");
    window.sees("[aria-label='Next steps']", "Allow a file or a port");
    window.sees("[data-action=giveReproducer]", "");
    window.photograph("crash-draft");
}

#[test]
fn dropped_files_go_to_the_repository_that_is_chosen() {
    let home = Home::new();
    let shop = home.project("shop", &[SHIPPING, SHIPPING_TESTS]);
    let sound = SHIPPING.1.replace('>', ">=");
    let other = home.project("other", &[(SHIPPING.0, &sound), SHIPPING_TESTS]);
    let window = open(&shop);
    window.press(&[CONTROL, 'o']);
    window.sees("input[name=path]:focus", "");
    window.type_text(&format!("{}{ENTER}", other.path.display()));
    window.sees("h1", "other");

    // As PowerShell writes it.
    let log = format!("\u{feff}{}", pytest_log(&shop));
    let utf16: Vec<_> = log.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let files = ["red.log", "green.log", "gone.log"].map(|name| home.path().join(name));
    fs::write(&files[0], utf16).unwrap();
    fs::write(&files[1], pytest_log(&other)).unwrap();

    window.drag("enter", &files);
    window.sees(".drop-target", "Drop to import");
    window.photograph("drop");
    window.drag("drop", &files);
    window.sees("select:focus option:checked", "other");
    window.type_text("s");
    window.sees("select option:checked", "shop");
    window.photograph("drop-choose");
    window.click(".dialog [type=submit]");
    window.sees(".dialog .links", FAILING_TEST);
    window.sees(".dialog .notice", "Nothing fails");
    window.sees(".dialog [role=alert]", "gone.log");
    window.photograph("drop-done");
    window.click("[name=show]");
    window.sees(".item-header", "shop");
}

#[test]
fn a_connected_folder_brings_defects_that_are_merged_split_and_dismissed() {
    let home = Home::new();
    let tax = ("tax.py", "def gross(net, tax):\n    return net - tax\n");
    let tax_test = "from tax import gross\n\ndef test_gross():\n    assert gross(10, 2) == 12\n";
    let files = [SHIPPING, SHIPPING_TESTS, tax, ("test_tax.py", tax_test)];
    let project = home.project("shop", &files);
    let logs = home.folder("logs", &[]);
    let window = open(&project);

    window.type_text("c");
    window.sees("select:focus", "");
    window.type_text("a");
    window.click("input[name=logs]");
    window.type_text("../logs");
    window.photograph("connect-logs");
    window.press(&[ENTER]);
    window.sees("[data-step=source]", "Failures arrive by themselves");
    window.go_to('s');
    window.sees(".item-header", "Healthy");
    logs.write("ci.log", &pytest_log(&project));
    window.sees("[aria-label=Health]", "ci.log");
    window.photograph("source");

    window.go_to('q');
    window.sees("[aria-label='Needs you'] .row-count", "2");
    logs.write("nightly.log", &pytest_log(&project));
    window.sees(".row .repeats", "×2");
    window.sees("[aria-label=Occurrences]", "nightly.log");
    window.sees("[aria-label='Needs you'] .row-count", "2");
    window.photograph("sightings");

    window.type_text("m");
    window.sees(".choices input:focus", "");
    window.type_text(" ");
    window.photograph("merge");
    window.click(".dialog [type=submit]");
    window.sees(".toasts", "Merged 2 defects");
    window.sees_no(".row + .row");
    // A defect cannot be split while it is being repaired.
    window.sees("[aria-label='No fix found']", FAILING_TEST);
    window.click_action("split");
    window.sees(".choices", "test_gross");
    window.photograph("split");
    window.click(".dialog [type=submit]");
    window.sees(".toasts", "Split into 2 defects");
    window.sees("[aria-label='Needs you'] .row-count", "2");

    let title = window.texts("h1").remove(0);
    window.press(&[DELETE]);
    window.click("[aria-label=Dismissed] .row");
    window.sees("h1", &title);
    window.sees(".review .notice", "dismissed");
    window.sees_no("[data-action=accept]");
    window.photograph("dismissed");
    window.type_text("u");
    window.sees_no("[aria-label=Dismissed]");

    window.go_to('s');
    fs::remove_dir_all(&logs.path).unwrap();
    window.sees(".item-header", "Failing");
    window.sees("[role=alert]", "logs");
    window.photograph("source-failing");
    window.click_action("disconnectSource");
    window.click(".dialog [type=submit]");
    window.sees(".empty", "Nothing is connected");
}

/// A GitHub on which a fork's pull request has just failed at `commit`.
fn github(project: &Project<'_>, commit: &str) -> String {
    let now = project.succeed("date", &["--utc", "+%FT%TZ"]);
    let run = json!({
        "id": 1, "name": "CI", "workflow_id": 1, "event": "pull_request", "conclusion": "failure",
        "head_sha": commit, "head_branch": "free-shipping", "created_at": now.trim(),
        "head_repository": { "full_name": "stranger/shop" },
        "repository": { "full_name": "acme/shop" },
    });
    let job = json!({
        "id": 7, "name": "tests", "conclusion": "failure",
        "html_url": "https://github.example.com/acme/shop/actions/runs/1/job/7",
    });
    let replies = [
        ("", json!({ "default_branch": "main" }).to_string()),
        ("/pulls", json!([{ "state": "open" }]).to_string()),
        (
            "/actions/runs",
            json!({ "workflow_runs": [run] }).to_string(),
        ),
        (
            "/actions/runs/1/attempts/1/jobs",
            json!({ "jobs": [job] }).to_string(),
        ),
        (
            "/actions/runs/1/artifacts",
            json!({ "artifacts": [] }).to_string(),
        ),
        ("/actions/jobs/7/logs", pytest_log(project)),
    ];
    serve(
        replies
            .map(|(rest, body)| (format!("/api/v3/repos/acme/shop{rest}"), body))
            .into(),
    )
}

#[test]
fn a_forks_job_waits_for_consent_and_can_be_cancelled_and_retried() {
    let home = Home::new();
    let project = home.project("shop", &[SHIPPING, SHIPPING_TESTS]);
    project.git(&["switch", "--create", "theirs"]);
    project.commit("A stranger's work");
    let commit = project.git(&["rev-parse", "HEAD"]);
    project.git(&["switch", "main"]);
    let server = github(&project, &commit);
    let window = open(&project);

    window.type_text("c");
    window.sees("select:focus", "");
    window.type_text("g");
    window.click("input[name=url]");
    window.type_text(&server);
    window.click("input[name=project]");
    window.type_text(&format!("acme/sho{ENTER}"));
    window.sees(".dialog [role=alert]", "acme/sho");
    window.photograph("connect-refused");
    window.type_text(&format!("p{ENTER}"));
    window.sees("[data-step=source]", "GitHub acme/shop");

    window.go_to('q');
    window.sees("[aria-label='Needs you']", FAILING_TEST);
    window.sees(".review .notice", "from a fork");
    window.sees("[aria-label=Occurrences]", "stranger:free-shipping");
    window.sees_no("a");
    window.photograph("held-defect");
    window.click(".copyable button");
    window.sees(".toasts", "Copied");

    window.go_to('a');
    window.sees(".drawer-item", "Needs consent");
    window.click(".drawer [name=cancel]");
    window.sees(".drawer-item", "Cancelled");
    window.click(".drawer [name=retry]");
    window.sees(".drawer-item", "Needs consent");
    window.photograph("held-job");
    window.click(".drawer [name=consent]");
    window.sees(".dialog", &commit);
    window.photograph("consent");
    window.click(".dialog [type=submit]");
    window.sees(".proof", "Verified");
}
