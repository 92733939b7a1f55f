//! The page that a lead shows to others.

use crate::support::{ALT, ESCAPE, Home, LEFT, SHIPPING, SHIPPING_TESTS, Window};

#[test]
fn it_opens_with_the_answer_warns_of_auto_merge_and_is_exported() {
    let home = Home::new();
    let shop = home.project("<b>shop", &[SHIPPING, SHIPPING_TESTS]);
    let fixed = shop.json(&["fix", "--no-model"]);
    shop.json(&[
        "accept",
        fixed["defects"][0]["candidates"][0]["id"].as_str().unwrap(),
    ]);
    let tests = SHIPPING_TESTS
        .1
        .replace("(49)", "(49) == shipping_cost(49.5)");
    let blog = home.project("blog", &[SHIPPING, (SHIPPING_TESTS.0, &tests)]);
    let fixed = blog.json(&["fix", "--no-model"]);
    for patch in fixed["defects"][0]["candidates"].as_array().unwrap() {
        blog.darner_command(&[
            "reject",
            patch["id"].as_str().unwrap(),
            "--category",
            "incorrect",
        ])
        .output()
        .unwrap();
    }

    let window = Window::open(&home);
    window.go_to('i');
    window.sees(".report-headline h2", "1 of 2 fixed, median");
    window.sees(".report-headline h2", "$0.00, 0 reverted");
    window.sees(
        "[aria-label='Where Darner failed']",
        "A person rejected the patch50% 1/2",
    );
    window.sees(".recharts-bar-rectangle path", "");
    window.sees(".advice", "not recommended");
    window.photograph("insights");

    window.click(".lead[name='resolution.rejected']");
    window.sees(".row", "blog");
    assert_eq!(window.texts(".row").len(), 1);
    window.press(&[ALT, LEFT]);
    window.sees("h1", "Insights");

    let export = |format: &str, file: &str| {
        window.click_action("exportInsights");
        window.choose("format", format);
        window.fill("file", home.path().join(file).to_str().unwrap());
    };
    export("html", "nowhere/insights.html");
    window.click(".dialog [type=submit]");
    window.sees(".dialog [role=alert]", "nowhere");
    window.press(&[ESCAPE]);
    window.sees_no(".dialog");
    export("html", "insights.html");
    window.submit();
    let page = shop.read("../insights.html");
    for part in ["1 of 2 fixed", "<svg", "&lt;b&gt;shop"] {
        assert!(page.contains(part), "{part}");
    }
    assert!(!page.contains("<script") && !page.contains("<b>"));
    export("csv", "insights.csv");
    window.submit();
    assert_eq!(
        shop.read("../insights.csv"),
        shop.darner(&["insights", "--all", "--csv"])
    );

    window.click(".advice li:has(.tone-warning) .lead");
    window.click("button[name=autoMergeOn]");
    window.sees(".dialog .notice", "1 of 1 went wrong or were turned down");
    window.sees(".dialog [type=submit]", "Switch on anyway");
    window.photograph("auto-merge-on");
}
