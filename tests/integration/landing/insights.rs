//! `darner insights` counts each defect once, and credits Darner only with its own patches.

use crate::members::{STOCK_FIX, clone, remote};
use crate::shop::{assert_says, id};
use crate::support::Home;

#[test]
fn a_patch_that_a_person_brought_is_not_darners_fix() {
    let home = Home::new();
    let project = clone(&home, &remote(&home, &[]), "one");
    assert!(project.darner(&["insights"]).contains("No defects"));
    let brought = project.verify(&[STOCK_FIX], &[]);
    project.json(&["accept", id(&brought)]);
    let fixed = project.json(&["fix", "--no-model"]);
    let own = id(&fixed["defects"][0]["candidates"][0]);
    project.json(&["accept", own]);

    let insights = project.json(&["insights", "--weeks", "2"]);
    assert_says(&insights["headline"], "1 of 2 fixed, median");
    assert_says(&insights["headline"], "$0.00, 0 reverted");
    let period = &insights["current"];
    assert_eq!(
        [&period["adoption"]["count"], &period["adoption"]["of"]],
        [1, 1]
    );
    assert_eq!(period["resolutions"][1]["resolution"], "fixed_by_a_person");
    assert_eq!(insights["previous"]["fixed"]["of"], 0);
    assert_eq!(insights["weeks"].as_array().unwrap().len(), 4);

    project.json(&["revert", own]);
    assert!(
        project
            .darner(&["insights"])
            .contains("0 of 2 fixed, $0.00, 1 reverted")
    );
    assert_says(&project.error(&["insights", "--weeks", "0"]), "weeks");
}
