//! Sentry issues, scripted on loopback.

use serde_json::json;

use super::service::{Reply, Service, minutes_ago};
use super::{only_defect, watch_once};
use crate::shop::shop;
use crate::support::Home;

const ISSUES: &str = "/api/0/organizations/acme/issues/";

#[test]
fn an_event_becomes_a_located_defect_that_counts_and_ends_with_its_issue() {
    let home = Home::new();
    let project = shop(&home, &[]);
    let (sentry, commit) = (Service::start(), project.git(&["rev-parse", "HEAD"]));
    let issues = |count: &str, minutes| json!([{ "id": "41", "shortId": "SHOP-1", "count": count, "lastSeen": minutes_ago(minutes) }]);
    let link = |results| {
        format!(
            "<{}{ISSUES}?cursor=2>; rel=\"next\"; results=\"{results}\"",
            sentry.url
        )
    };
    sentry.script(ISSUES, [Reply::json(json!([])).with("link", link(true))]);
    let second_page = format!("{ISSUES}?cursor=2");
    sentry.script(
        &second_page,
        [Reply::json(issues("12", 9)).with("link", link(false))],
    );
    let frame = json!({ "filename": "shipping.py", "absPath": "/app/shipping.py", "lineNo": 6, "function": "shipping_cost", "inApp": true });
    let exception = json!({ "type": "TypeError", "value": "no total at postgres://shop:hunter2hunter2@db/shop", "stacktrace": { "frames": [frame] } });
    let event = json!({
        "eventID": "e1", "platform": "python", "release": { "version": format!("shop@{commit}") },
        "entries": [{ "type": "exception", "data": { "values": [exception] } }],
    });
    sentry.script(
        &format!("{ISSUES}41/events/latest/"),
        [
            Reply::status(429).with("retry-after", "1"),
            Reply::json(event),
        ],
    );
    project.json(&["connect", "sentry", "acme/shop", "--url", &sentry.url]);
    watch_once(&project);
    watch_once(&project);

    let defect = only_defect(&project);
    assert_eq!(
        (&defect["title"], &defect["count"]),
        (&json!("TypeError in shipping.py"), &json!(12))
    );
    assert_eq!(defect["sightings"][0]["occasion"]["commit"], commit);
    assert_eq!(defect["suspects"][0]["function"], "shipping_cost");
    assert!(!defect.to_string().contains("hunter2"), "{defect:#}");

    sentry.serve(&second_page, issues("15", 1));
    watch_once(&project);
    assert_eq!(only_defect(&project)["count"], 15);
    sentry.serve(&second_page, json!([]));
    watch_once(&project);
    assert_eq!(only_defect(&project)["status"], "obsolete");
}
