//! Accepting several patches at once.

use super::is_mended;
use crate::shop::{FIX, assert_says, id, quick_shop, verified_fix};
use crate::support::Home;

#[test]
fn a_patch_with_a_rival_is_left_out_until_the_rival_is_rejected() {
    let home = Home::new();
    let project = quick_shop(&home, "shop", &[]);
    let right = verified_fix(&project);
    let rival = project.verify(&[(FIX.0, FIX.1, "total > 49.7")], &[]);
    assert_says(&rival["confidence"]["reasons"], "may behave differently");

    let done = project.json(&["accept", "--all"]);
    assert_says(&done["left_out"][0]["reason"], "may behave differently");
    assert_eq!(project.git(&["rev-list", "--count", "HEAD"]), "1");

    project.json(&["reject", id(&rival), "--category", "wrong-cause"]);
    assert_eq!(
        project.json(&["accept", "--all"])["accepted"][0]["candidate_id"],
        right
    );
    assert!(is_mended(&project));
}
