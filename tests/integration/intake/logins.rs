//! Darner uses the login that the host's own command has, and proves that it is enough.

use serde_json::json;

use super::service::{Reply, Service};
use crate::shop::{assert_says, quick_shop};
use crate::support::{Home, answer};

#[test]
fn the_login_of_gh_or_glab_goes_to_its_own_server_unless_a_variable_is_named() {
    let home = Home::new();
    let project = quick_shop(&home, "shop", &[]);
    for (service, program, asked, path) in [
        (
            "github",
            "gh",
            "auth token --hostname",
            "/api/v3/repos/acme/shop/actions/runs",
        ),
        (
            "gitlab",
            "glab",
            "config get token --host",
            "/api/v4/projects/acme%2Fshop/pipelines",
        ),
    ] {
        let (own, other) = (Service::start(), Service::start());
        let host = own.url.trim_start_matches("http://");
        // They may give a token of the environment, or a global one, for any server.
        let script = format!(
            "#!/bin/sh\n[ \"$*\" = '{asked} {host}' ] && echo sesame || echo \"${{GH_TOKEN:-global}}\"\n"
        );
        let last_request = |server: &Service, flags: &[&str]| {
            server.serve(
                path,
                if service == "github" {
                    json!({"workflow_runs": []})
                } else {
                    json!([])
                },
            );
            let arguments = [
                &["connect", service, "acme/shop", "--url", &server.url],
                flags,
            ]
            .concat();
            answer(
                project
                    .darner_with_program(program, &script, &arguments)
                    .env("GH_TOKEN", "of-github-com"),
                &[0],
            );
            server.heard("per_page=1").pop().unwrap()
        };
        assert!(
            last_request(&own, &[]).contains("bearer sesame"),
            "{service}"
        );
        assert!(
            !last_request(&own, &["--token-env", "OWN_TOKEN"]).contains("bearer"),
            "{service}"
        );
        assert!(!last_request(&other, &[]).contains("bearer"), "{service}");
    }
}

#[test]
fn github_is_not_connected_while_it_keeps_its_logs_back() {
    let (home, github) = (Home::new(), Service::start());
    let project = quick_shop(&home, "shop", &[]);
    let path = |rest: &str| format!("/api/v3/repos/acme/shop/actions{rest}");
    github.serve(&path("/runs"), json!({"workflow_runs": [{"id": 1}]}));
    let connect = ["connect", "github", "acme/shop", "--url", &github.url];
    github.script(&path("/runs/1/jobs"), [Reply::status(403)]);
    assert_eq!(project.error(&connect)["code"], "service_failed");
    assert_eq!(github.heard("status=completed").len(), 1);

    github.serve(
        &path("/runs/1/jobs"),
        json!({"jobs": [{"id": 7, "name": "tests"}]}),
    );
    // The second answer is for a log that has expired.
    github.script(
        &path("/jobs/7/logs"),
        [Reply::status(403), Reply::status(410)],
    );
    assert_says(&project.error(&connect), "gh auth login");
    assert!(!project.darner(&["sources"]).contains("acme/shop"));
    assert_says(&project.json(&connect), "acme/shop");
}
