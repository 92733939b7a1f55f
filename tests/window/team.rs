//! One queue with a teammate, who works by command line in another home.

use crate::support::{CONTROL, ENTER, Home, Project, SHIPPING, SHIPPING_TESTS, Window};

const TEAM: &str = "[aria-label=Team]";

/// Ours and Ada's, of one remote.
fn clones<'a>(home: &'a Home, their_home: &'a Home) -> (Project<'a>, Project<'a>) {
    let owners = ("CODEOWNERS", "*.py @Ada @ops\n");
    let theirs = their_home.project("shop", &[SHIPPING, SHIPPING_TESTS, owners]);
    theirs.git(&["config", "user.name", "Ada"]);
    theirs.git(&["config", "user.email", "ada@example.com"]);
    let remote = their_home.path().join("shop.git").display().to_string();
    theirs.git(&["clone", "--bare", ".", &remote]);
    theirs.git(&["remote", "add", "origin", &remote]);
    let ours = home.folder("shop", &[]);
    ours.git(&["clone", &remote, "."]);
    ours.git(&["config", "user.name", "Test"]);
    ours.git(&["config", "user.email", "test@example.com"]);
    (ours, theirs)
}

#[test]
fn a_teammates_claim_is_assigned_discussed_and_proven_again_before_it_lands() {
    let (home, their_home) = (Home::new(), Home::new());
    let (ours, theirs) = clones(&home, &their_home);

    let fixed = theirs.json(&["fix", "--no-model"]);
    let defect = fixed["defects"][0]["id"].as_str().unwrap();
    let patch = fixed["defects"][0]["candidates"][0]["id"].as_str().unwrap();
    theirs.darner(&["comment", defect, "Is 50 itself free?"]);
    theirs.darner(&["sync", "--enable"]);

    let window = Window::open(&home);
    window.click(".add-repository input");
    window.type_text(&format!("{}{ENTER}", ours.path.display()));
    window.sees(TEAM, "Not shared");
    window.await_checklist();
    window.click_action("setUpSync");
    window.sees(".dialog", "All who can read the remote");
    window.submit();
    window.click_action("syncNow");
    window.sees(TEAM, "received");

    window.go_to('q');
    window.sees(".row", "Teammate's");
    for place in [".assessment", ".proof"] {
        window.sees(place, "Verified by a teammate");
    }
    window.sees(".assessment", "the proof is from Ada");
    window.sees("[data-action=proveAgain]", "Prove here");
    window.sees_no(":is(.row, .candidates, .proof) .tone-good, [data-action=accept].primary");
    assert!(!window.texts("body")[0].contains("stale"));

    window.type_text("@");
    window.sees("[role=menuitem][data-focused]", "Me");
    window.type_text("ana");
    window.sees("[role=menuitem][data-focused]", "ana");
    window.photograph("assign");
    window.press(&[ENTER]);
    window.sees(".row .assignee", "ana");
    window.type_text("@");
    window.sees("[role=menuitem][data-focused]", "Me");
    window.press(&[ENTER]);
    window.sees(".row .assignee", "You");
    window.sees("[aria-label='Assigned to you']", "test_free");
    window.click_action("toggleFilters");
    window.click("[name=by-assignee] option[value=nobody]");
    window.sees_no(".row");
    window.click("[name=by-assignee] option[value=me]");
    window.sees(".row", "test_free_from_the_threshold");
    window.type_text("z");
    window.click(".bulk [data-action=assign]");
    window.sees("[role=menuitem][data-focused]", "Me");
    window.type_text("o");
    window.sees("[role=menuitem][data-focused]", "CODEOWNERS");
    window.press(&[ENTER]);
    window.sees(".row .assignee", "@Ada @ops");
    window.click("[name=by-assignee] option[value='@ada']");
    window.sees("[aria-label='Team comments']", "Is 50 itself free?");

    window.type_text(";");
    window.type_text(&format!("Yes, says sales{ENTER}"));
    window.sees(".remarks", "Yes, says sales");
    window.photograph("team-claim");

    // Ada rejects it unseen, since she syncs only once it has landed here.
    theirs.darner(&["reject", patch, "--reason", "The threshold is a draft"]);
    window.press(&[CONTROL, ENTER]);
    window.sees(".review .notice", "Accepted by Test");
    window.sees(".proof .status.tone-good", "Verified");
    assert_eq!(ours.git(&["rev-list", "--count", "HEAD"]), "2");
    theirs.darner(&["sync"]);
    window.go_to('r');
    window.await_checklist();
    window.click_action("syncNow");
    window.sees(TEAM, "received");

    window.click_action("writeBundle");
    window.fill("file", "../team.bundle");
    window.submit();
    window.sees(TEAM, "Wrote");
    let damaged = ours.read("../team.bundle").replace("sales", "nobody");
    ours.write("../team.bundle", &damaged);
    window.click_action("readBundles");
    window.fill("file1", "../team.bundle");
    window.submit();
    window.sees(TEAM, "1 record set aside");
    window.photograph("team-sync");
    window.click_action("stopSync");
    window.sees(TEAM, "Not shared");

    window.go_to('q');
    window.sees("[aria-label='Conflicting decisions'] .row", "Conflict");
    for words in ["Accepted by Test", "Rejected by Ada", "is a draft"] {
        window.sees(".conflict", words);
    }
    window.photograph("team-conflict");
    theirs.darner(&["sync"]);
    assert!(theirs.darner(&["show", defect]).contains("Yes, says sales"));
}

#[test]
fn a_patch_for_code_that_is_not_pulled_yet_is_said_to_wait() {
    let (home, their_home) = (Home::new(), Home::new());
    let (ours, theirs) = clones(&home, &their_home);
    theirs.edit(&[(SHIPPING.0, "total >", "0 + total >")]);
    theirs.commit("Reword");
    theirs.verify(&[(SHIPPING.0, "total >", "total >=")], &[]);
    theirs.darner(&["sync", "--enable"]);
    ours.darner(&["sync", "--enable"]);
    let window = Window::open(&home);
    window.go_to('r');
    window.sees(TEAM, "have not pulled");
    window.reveal(TEAM);
    window.photograph("team-waiting");
    window.go_to('q');
    window.sees("[aria-label='Next steps']", "A teammate has a patch");
    window.photograph("patch-awaits-pull");

    let defect = || ours.json(&["queue"])["defects"][0].take();
    assert!(
        ours.darner(&["show", defect()["id"].as_str().unwrap()])
            .contains("git pull")
    );
    ours.git(&[
        "pull",
        "--quiet",
        "--ff-only",
        theirs.path.to_str().unwrap(),
        "HEAD",
    ]);
    ours.darner(&["sync"]);
    assert_eq!(defect()["awaits_pull"], false);
}
