//! A change is reviewed, and its findings become marks, a repair and an evaluation.

use std::fs;

use serde_json::json;

use crate::cart::{BREAKS_A_TEST, HIDDEN_BUG, SHOWS_THE_BUG, cart, claim, reviewer, true_claim};
use crate::support::{ENTER, ESCAPE, Home, Window, serve};

const SELECTED: &str = ".finding[aria-current=true]";

#[test]
fn findings_are_marked_repaired_and_measured() {
    let home = Home::new();
    let project = cart(&home, &[("README.md", "A cart.\n")]);
    project.edit(&[HIDDEN_BUG, ("README.md", "A cart.", "A shopping cart.")]);
    project.commit("Tidy up");
    let invented = claim(40, "eval(total)", "other", "It runs <b>any</b> text.");
    let server = reviewer(vec![true_claim(), invented], &[SHOWS_THE_BUG]);
    home.settings(&server.settings("openai", ""));
    project.json(&["add"]);
    let window = Window::open(&home);

    review(&window);
    mark(&window);
    let sarif = home.path().join("review.sarif");
    window.click_action("saveSarif");
    window.fill("file", sarif.to_str().unwrap());
    window.submit();
    assert!(fs::read_to_string(sarif).unwrap().contains("exactly 50"));
    repair(&window);
    measure(&window, home.path().join("cases.jsonl").to_str().unwrap());
}

fn review(window: &Window) {
    window.go_to('v');
    window.sees(".empty", "No reviews yet");
    window.type_text("s");
    window.choose("kind", "range");
    window.fill("range", "nowhere");
    window.submit();
    window.sees(".item-body", "nowhere is no commit");
    window.type_text("s");
    window.fill("range", "HEAD");
    window.photograph("reviews-start");
    window.submit();

    let on_its_line = ".line.added[data-new='5'] + .finding";
    window.sees(on_its_line, "An order of exactly 50");
    window.sees(on_its_line, "Confirmed");
    window.sees(on_its_line, "cart.shipping(50)");
    window.sees("[aria-label='How it was reviewed']", "README.md");
    assert_eq!(window.texts(".finding").len(), 1);
    assert_eq!(window.texts(".row").len(), 1);
    window.sees_no("[aria-label='cart.py'] .context[data-new='1']");
    window.click("[aria-label='cart.py'] .fold");
    window.sees("[aria-label='cart.py'] .context[data-new='1']", "FREE_FROM");
    window.type_text("l");
    window.sees(".dialog .log", "test_claim");
    window.press(&[ESCAPE]);
}

fn mark(window: &Window) {
    window.type_text("w");
    window.sees(SELECTED, "Marked wrong");
    window.type_text("w");
    window.sees_no(".finding[data-mark]");
    window.type_text("y");
    window.sees(SELECTED, "Marked right");

    window.type_text("h");
    window.sees(SELECTED, "Invented");
    window.sees(".diff-aside + .finding", "It runs <b>any</b> text.");
    window.photograph("reviews-hidden");
    window.type_text("h");

    window.click("[aria-label='cart.py'] [data-new='7'] .line-pick");
    window.sees(".dialog", "return 5");
    window.type_text("The fee has no name.");
    window.choose("category", "style");
    window.photograph("reviews-add");
    window.click(".dialog [name=description]");
    window.press(&[ENTER]);
    window.sees_no(".dialog");
    window.sees(&format!("[data-new='7'] + {SELECTED}"), "The fee has no");
}

fn repair(window: &Window) {
    window.type_text("p");
    window.sees(SELECTED, "exactly 50");
    window.type_text("f");
    window.sees(&format!("{SELECTED} footer"), "Needs");
    window.photograph("reviews");
    window.type_text("o");
    window.sees(".proof", "Verified");
    window.sees(".line.added", "total >= FREE_FROM");

    window.click_action("secondOpinion");
    window.sees(".toasts", "Reviewed");
    window.click(".toasts [name=open]");
    window.sees(".item-header:has([data-action=saveSarif])", "Candidate");
    window.sees(".line.added", "total >= FREE_FROM");
}

fn measure(window: &Window, export: &str) {
    window.go_to('e');
    window.sees(".view-bar", "Review cases");
    window.type_text("6");
    window.sees("[aria-label='Labelled by people']", "The changes in HEAD");
    window.sees(".finding", "The fee has no name.");
    window.photograph("eval-review-cases");
    window.click_action("exportCases");
    window.choose("set", "marks");
    window.fill("file", export);
    window.submit();
    window.sees(".toasts", "Exported 1 record");

    window.type_text("s");
    window.choose("set", "marks");
    window.unfold();
    window.fill("shard", "half");
    window.click(".dialog [type=submit]");
    window.sees(".dialog", "half is not a shard");
    window.photograph("eval-review-start");
    window.fill("shard", "1/1");
    window.submit();
    window.sees(".figures", "Precision100% 1/1");
    window.sees(".figures", "Recall50% 1/2");
    window.click(".toggles [name=unchecked]");
    window.sees("tbody tr", "All50% 1/2");
    window.click(".eval-cell");
    window.sees("[aria-label='The expected issues']", "The fee has no name.");
    window.photograph("eval-review-trial");
    window.press(&[ESCAPE]);

    window.type_text("s");
    window.choose("pipeline", "model_free_review");
    window.submit();
    window.sees(".figures", "Recall0% 0/2");
    window.click("select[name=baseline] option:last-child");
    window.sees("[aria-label=Comparison]", "F1, labelled by people67%0%");
    assert_eq!(window.texts(".row").len(), 2);
    window.photograph("eval-reviews");
}

#[test]
fn a_forks_request_is_run_and_commented_on_only_when_asked() {
    let home = Home::new();
    let project = cart(&home, &[]);
    let side = |name: &str| json!({"sha": project.git(&["rev-parse", "HEAD"]), "ref": "main", "repo": {"full_name": name}});
    let base = side("acme/cart");
    project.edit(&[BREAKS_A_TEST]);
    project.commit("Skip the first price");
    let request = json!({"title": "Sum faster", "html_url": "https://git.example/7", "base": base, "head": side("stranger/cart")});
    let replies = [
        ("user", json!({"id": 1})),
        ("repos/acme/cart", json!({"default_branch": "main"})),
        ("repos/acme/cart/actions/runs", json!({"workflow_runs": []})),
        ("repos/acme/cart/pulls/7", request),
        ("repos/acme/cart/pulls/7/comments", json!([])),
        ("repos/acme/cart/issues/7/comments", json!([])),
    ];
    let host = serve(
        replies
            .map(|(path, body)| (format!("/api/v3/{path}"), body.to_string()))
            .into(),
    );
    project.git(&["remote", "add", "origin", &format!("{host}/acme/cart.git")]);
    project.json(&["connect", "github"]);
    let window = Window::open(&home);

    window.go_to('v');
    for (allows, outcome) in [
        (false, "This review has gaps"),
        (true, "1 finding, confirmed"),
    ] {
        window.click_action("startReview");
        window.choose("kind", "request");
        window.fill("number", "7");
        if allows {
            window.click("[name=allowFork]");
        }
        window.submit();
        window.sees(".findings-summary", outcome);
    }
    window.sees("[data-new='11'] + .finding", "The tests");
    window.click_action("postComments");
    window.sees(".dialog", "https://git.example/7");
    window.photograph("reviews-comment");
    window.submit();
    window.sees(".toasts", "2 new, 0 updated");
}

#[test]
fn a_branch_is_picked_and_reviewed_against_the_one_it_left() {
    let home = Home::new();
    let project = cart(&home, &[]);
    project.git(&["switch", "--create", "faster"]);
    project.edit(&[BREAKS_A_TEST]);
    project.commit("Skip the first price");
    project.git(&["switch", "main"]);
    project.write("NOTES.md", "Later work on main.\n");
    project.commit("Add notes");
    project.json(&["add"]);
    let window = Window::open(&home);
    window.go_to('v');
    window.click_action("startReview");
    window.choose("kind", "branch");
    window.sees("[name=branch] option:checked", "faster");
    window.sees("[name=base] option:checked", "main");
    window.photograph("reviews-branch");
    window.submit();
    window.sees(".findings-summary", "1 finding, confirmed");
    window.sees_no("[aria-label='NOTES.md']");
}
