//! The pictures of the README: a real repair of the sample, and a history that is made up.

use crate::support::{Home, SHIPPING, SHIPPING_TESTS, Window};

#[test]
#[ignore = "`make screenshots` runs it"]
fn the_sample_is_reviewed_and_counted() {
    let home = Home::new();
    let mut sample = home.folder("scratch", &[]);
    let folder = home.path().join("lending");
    let report = sample.json(&["demo", folder.to_str().unwrap()]);
    sample.path = folder;
    let shop = home.project("shop", &[SHIPPING, SHIPPING_TESTS]);
    let fixed = shop.json(&["fix", "--no-model"]);
    let window = Window::open(&home);
    window.sees("[aria-label='Needs you'] h2", "5");
    window.type_text("j");
    window.sees(".proof", "Verified");
    window.photograph("readme-review");

    for (project, report) in [(&sample, &report), (&shop, &fixed)] {
        let best = &report["defects"][0]["candidates"][0]["id"];
        project.json(&["accept", best.as_str().unwrap()]);
    }
    let history = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/window/history.py");
    shop.succeed("python3", &[history, "../data/darner.db"]);
    window.sees("[aria-label='No fix found']", "");
    window.photograph("history-queue");
    window.go_to('i');
    window.click("[name=weeks] option[value='13']");
    window.sees(".report-headline", "13 weeks before");
    window.photograph("readme-insights");
    window.reveal("[name=by]");
    window.evaluate(
        "document.querySelector('.report-columns').scrollIntoView()",
        serde_json::json!([]),
    );
    window.photograph("history-insights");
}
