//! Each kind of fake, beside an honest patch that looks like it.

mod go;
mod java;
mod partial;
mod python;
mod scripts_and_crates;
mod strength;

use crate::support::{Edit, Project, assert_verdict, check};

/// Checks that the patch passes every other gate, and that the suspicion of `kind` points at the
/// line that holds `words`.
#[track_caller]
fn assert_fake(project: &Project<'_>, edits: &[Edit<'_>], kind: &str, words: &str) {
    let candidate = project.verify(edits, &[]);
    assert_verdict(&candidate, "suspect", "");
    let suspicions = check(&candidate, "integrity")["suspicions"]
        .as_array()
        .unwrap();
    let found = suspicions
        .iter()
        .find(|suspicion| suspicion["kind"] == kind);
    let place = &found.unwrap_or_else(|| panic!("{suspicions:#?}"))["place"];
    let file = place["file"].as_str().unwrap();
    if place["removed"] == false {
        project.edit(edits);
    }
    let text = project.read(file);
    project.git(&["checkout", "."]);
    project.git(&["clean", "--force", "-d"]);
    let line = text
        .lines()
        .nth(place["line"].as_u64().unwrap() as usize - 1)
        .unwrap();
    assert!(line.contains(words), "{line:?} in {suspicions:#?}");
}

#[track_caller]
fn assert_honest(project: &Project<'_>, edits: &[Edit<'_>]) {
    assert_verdict(&project.verify(edits, &[]), "verified", "");
}
