//! Decisions and mined commits become cases, on which models and prompts are compared.

use crate::labels::{
    BROKEN, WORDS, commit_fix, file, labels, right, settings, two_models, write_test,
};
use crate::support::{CONTROL, ENTER, ESCAPE, Home, Window};

const END: char = '\u{e010}';

/// Decides on a patch for each of two bugs, and exports the cases to `cases`.
fn decide_and_export(home: &Home, cases: &str) -> String {
    let project = labels(home, "labels");
    project.json(&["add"]);
    let window = Window::open(home);
    window.go_to('e');
    window.sees(".empty", "No cases yet");
    window.go_to('q');
    for word in &WORDS[..2] {
        write_test(&project, word);
        project.commit(&format!("Test the label of {word}"));
        project.verify(&[(&file(word), BROKEN, &right(word))], &[]);
        // The same edit is also offered for the other modules.
        window.open_defect(&format!("test_{word}"));
        window.sees(".line.added", word);
        window.click_action("accept");
        window.sees("[aria-label=Fixed]", word);
    }
    window.go_to('e');
    window.sees(".listing-side footer", "2 cases, 2 can be run");
    window.sees("[aria-label=Label]", "A person");
    window.photograph("eval-cases");
    window.click(".toggles [name=rejected]");
    window.sees(".empty", "No case matches");
    window.press(&[ESCAPE]);
    window.click_action("exportCases");
    window.fill("file", cases);
    window.photograph("eval-export");
    window.submit();
    window.sees(".toasts", "Exported 2 records");
    project.path.to_str().unwrap().to_owned()
}

#[test]
fn decisions_are_exported_imported_and_tell_two_models_apart() {
    let (first, second, server) = (Home::new(), Home::new(), two_models());
    let path = |name| first.path().join(name).to_str().unwrap().to_owned();
    let origin = decide_and_export(&first, &path("cases.jsonl"));

    let clone = second.folder("labels", &[]);
    clone.git(&["clone", "--quiet", &origin, "."]);
    clone.json(&["add"]);
    second.settings(&settings(&server, &["poor", "good"]));
    let window = Window::open(&second);
    window.go_to('e');
    window.click_action("importCases");
    window.fill("file", &path("cases.jsonl"));
    window.submit();
    window.sees(".toasts", "Imported 2 new cases");

    // A shard leaves the run unfinished, as a kill does.
    window.type_text("s");
    window.choose("pipeline", "sampling");
    window.choose("model", "poor");
    window.fill("name", "poor");
    window.unfold();
    window.fill("shard", "1/2");
    window.photograph("eval-start");
    window.submit();
    window.sees(".item-header", "Unfinished");
    window.sees(".eval-progress", "1 of 2 trials");
    window.click_action("resumeEval");
    window.sees(".item-header", "Finished");
    window.sees(".figures", "Verified0% 0/2");

    window.type_text("s");
    window.choose("model", "good");
    window.fill("name", "good");
    window.fill("repeats", "2");
    window.sees(".dialog .notice", "4 trials");
    window.submit();
    window.sees(".figures", "Verified100% 4/4");
    window.sees("[aria-label=Repeats]", "pass@2100%");
    window.click("select[name=baseline] option:last-child");
    window.sees(
        "[aria-label=Comparison]",
        "Too few cases to tell: 2 in common",
    );
    window.sees("[aria-label=Comparison] tbody tr:nth-child(3)", "+100");
    window.sees(".item-header", "Finished");
    window.photograph("eval-comparison");
    window.click(".toggles [name=worse]");
    window.sees(".eval-grid", "No bug got worse");
    window.click(".toggles [name=better]");
    assert_eq!(window.texts(".eval-grid td:last-child"), ["Better"; 2]);

    window.click(".eval-grid td:nth-child(3) button");
    window.sees("[aria-label=Transcript]", "You are fixing one defect");
    window.sees(".trial", "The same as the human fix, by its syntax tree");
    window.photograph("eval-trial");
    window.click("button[name=different]");
    window.sees(".trial", "Different from the human fix, by a person");
    window.click("select[name=trial] option:first-child");
    window.sees("[aria-label='Its patch']", "name.title()");
    window.click(".dialog [aria-label=Close]");
    window.sees(".figures", "human fix50% 2/4");

    window.click_action("writeEval");
    window.fill("file", &path("good.json"));
    window.submit();
    window.click_action("mergeEvals");
    window.fill("file1", &path("good.json"));
    window.submit();
    window.sees(".toasts", "4 of 4 trials are in");
}

#[test]
fn mined_fixes_are_checked_and_a_prompt_is_tried_promoted_and_rolled_back() {
    let (home, server) = (Home::new(), two_models());
    let project = labels(&home, "labels");
    for word in &WORDS[..2] {
        commit_fix(
            &project,
            word,
            &format!("Fix the label of {word}\n\nIt lacked its kind."),
        );
    }
    project.json(&["add"]);
    home.settings(&settings(&server, &["poor"]));
    let window = Window::open(&home);
    window.go_to('e');
    window.click_action("mine");
    window.submit();
    window.sees(".evaluation-notice", "2 cases in 3 commits, 2 proven");
    window.click("button[name=dismiss]");

    window.type_text("2");
    window.sees(".sample-commit", "It lacked its kind.");
    window.type_text("n");
    window.sees(".sample-precision", "0% 0/1");
    window.photograph("eval-sample");
    window.type_text("k");
    window.sees(".sample-keys", "You said: not a fix");
    window.type_text("yj");
    window.click("button[name=skipped]");
    window.type_text("y");
    window.sees(".sample-precision", "100% 2/2");
    window.sees(".sample-summary", "Trusted");
    window.type_text("3");
    window.sees(".splits", "The blind set has not been used");
    window.photograph("eval-splits");

    window.type_text("5");
    window.sees("h1", "repair: Built in");
    let built_in = window.texts(".item-header code").remove(0);
    window.type_text("e");
    window.press(&[CONTROL, END]);
    window.type_text(&format!("Think first.{ESCAPE}15"));
    window.sees(".prompt-editor", "A draft");
    window.type_text("e");
    window.press(&[CONTROL, 's']);
    window.sees(".item-header", "Not in use");
    window.sees("textarea:focus", "Think first.");
    window.click_action("renamePrompt");
    window.fill("label", "Thinks first");
    window.submit();
    window.sees("h1", "repair: Thinks first");
    window.click_action("promotePrompt");
    window.sees(".dialog", "No run has results");
    window.press(&[ESCAPE]);
    window.sees_no(".dialog");
    window.press(&[CONTROL, ENTER]);
    window.submit();
    window.sees(".links", "100% 2/2");
    window.click("button[name=runRival]");
    window.submit();
    window.sees(".toggles", "Better 2");
    window.photograph("eval-prompt");

    window.click_action("promotePrompt");
    window.sees(".item-header", &format!("Replaced {built_in}"));
    let in_use = || project.json(&["eval", "prompt", "repair"]);
    assert!(in_use()["text"].as_str().unwrap().contains("Think first."));
    window.click_action("rollBackPrompt");
    window.sees(".item-header", "Not in use");
    assert_eq!(in_use()["version"], built_in);
}

#[test]
fn a_blind_run_is_stopped_and_only_a_press_compares_it() {
    let (home, server) = (Home::new(), two_models());
    let project = labels(&home, "labels");
    commit_fix(&project, "apple", "Fix the label of apple");
    project.json(&["eval", "mine"]);
    home.settings(&settings(&server, &["good"]));
    project.json(&["eval", "run", "--pipeline", "sampling"]);
    write_test(&project, "birch");
    let patch = project.patch(&[("birch.py", BROKEN, "    return ': '.join(['birch', name])")]);
    let window = Window::open(&home);
    window.go_to('e');
    window.click_action("addCase");
    window.fill("patch", &patch);
    window.unfold();
    window.choose("split", "blind");
    window.submit();
    window.sees(".item-header", "Split: Blind");

    window.type_text("s");
    window.sees(".dialog", "Pipeline");
    window.unfold();
    window.choose("split", "blind");
    window.choose("pipeline", "sampling");
    window.fill("repeats", "20");
    window.submit();
    window.sees(".figures", "Verified100%");
    window.type_text("x");
    window.sees(".item-header", "Unfinished");
    window.sees(".item-body", "A blind run gives totals only");
    window.click("select[name=baseline] option:last-child");
    window.click("button[name=compare]");
    window.sees("[aria-label=Comparison]", "no bug in common");
    window.type_text("34");
    window.sees("[aria-label=Comparison]", "no bug in common");
    window.type_text("3");
    window.sees(".splits", "has been used twice");
}
