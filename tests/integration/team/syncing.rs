//! Teammates and a bare remote.

use serde_json::json;

use super::{bundle, defect, failure_of, of_kind, records, take_in};
use crate::members::{SHIPPING_FIX, STOCK_FIX, clone, member, remote, shared_view};
use crate::shop::{assert_says, contents, id};
use crate::support::{Home, Project, answer, assert_error};

fn sync_at_once(projects: &[&Project<'_>]) {
    std::thread::scope(|scope| {
        for project in projects {
            scope.spawn(|| project.json(&["sync"]));
        }
    });
}

/// The second round brings each what the others sent in the first.
fn converge(projects: &[&Project<'_>]) {
    sync_at_once(projects);
    for project in projects {
        assert_eq!(project.json(&["sync"])["sent"], 0);
        assert_eq!(shared_view(project), shared_view(projects[0]));
    }
}

#[test]
fn smoke_two_homes_and_a_shard_pair_converge() {
    let homes: [_; 4] = std::array::from_fn(|_| Home::new());
    let url = remote(&homes[0], &[]);
    let [lead, author, first, second] = [(0, "lead"), (1, "author"), (2, "ci-1"), (3, "ci-2")]
        .map(|(at, name)| member(&homes[at], &url, name));
    let all = [&lead, &author, &first, &second];

    let repaired = [(&first, "1/2"), (&second, "2/2")].map(|(shard, part)| {
        let report = shard.json(&["fix", "--shard", part]);
        assert_says(&report["summary"], "1 of 1 defect with a verified patch");
        id(&report["defects"][0]).to_owned()
    });
    assert_ne!(repaired[0], repaired[1]);
    let own = author.verify(&[STOCK_FIX], &[]);
    let untouched = contents(&lead);
    converge(&all);
    assert_eq!(contents(&lead), untouched);
    assert_eq!(shared_view(&lead).as_object().unwrap().len(), 2);
    let shipping = defect(&lead, "test_shipping");
    let claim = &shipping["candidates"][0];
    assert_says(&claim["proof"]["binding"]["elsewhere"], "ci-");
    assert_eq!(claim["risk"]["route"], "review");
    assert!(
        lead.darner(&["show", id(claim)])
            .contains("verified (on a teammate's machine)")
    );
    assert_eq!(
        defect(&author, "test_stock")["candidates"][0]["stale"],
        json!(null)
    );

    // The author is offline, and turns down what the lead accepts meanwhile.
    author.git(&["remote", "set-url", "origin", "../nowhere.git"]);
    author.json(&["reject", id(&own), "--reason", "too broad"]);
    author.json(&["comment", id(&own), "Returns are <b>not</b> counted."]);
    assert_error(&author.error(&["sync"]), "service_failed", "enable_sync");
    assert_says(
        &author.json(&["sync", "--status"])["error"],
        "could not be exchanged",
    );
    lead.json(&["accept", id(&own)]);
    assert_eq!(
        defect(&lead, "test_stock")["candidates"][0]["proof"]["binding"]["elsewhere"],
        json!(null)
    );
    lead.json(&["assign", id(claim), "@Author"]);
    lead.json(&["sync"]);
    author.git(&["remote", "set-url", "origin", &url]);
    converge(&all);
    let stock = defect(&author, "test_stock");
    assert_eq!(stock["status"], "fixed");
    assert_eq!(stock["discussion"]["conflict"].as_array().unwrap().len(), 2);
    for command in ["queue", "sync"] {
        assert_says(&first.darner(&[command]).into(), "decided differently on");
    }
    let shown = first.darner(&["show", id(&stock)]);
    for words in [
        "Conflict: lead",
        "Conflict: author",
        "too broad",
        "<b>not</b>",
    ] {
        assert!(shown.contains(words), "{shown}");
    }
    assert_says(
        &answer(&mut author.darner_command(&["undo", id(&own)]), &[1, 2]),
        "another machine",
    );
    for project in all {
        assert_eq!(project.json(&["metrics"])["adoption"]["count"], 1);
        let case = project.json(&["export"]);
        assert_eq!(case["decision"], "accepted");
        assert_says(&case["passing_tests"], "test_others");
    }
    let late = first.json(&["accept", id(&own)]);
    assert_says(&late, "accepted already, by lead");
    assert_says(&late, "so pull");

    // A patch that mends nothing, under the proof of one that does.
    let mut forged = records(&lead)
        .into_iter()
        .find(|it| it["candidate_id"] == claim["id"])
        .unwrap();
    let diff =
        std::fs::read_to_string(lead.patch(&[("shipping.py", "else 5", "else 2 + 3")])).unwrap();
    let forged_id = darner_engine::content_id([id(&shipping), &diff]);
    (forged["candidate_id"], forged["diff"]) = (json!(forged_id), json!(diff));
    forged["proof"]["id"] = json!("f".repeat(16));
    take_in(&author, &bundle([&forged]));
    converge(&all);
    assert_says(&lead.json(&["show", &forged_id])["stale"], "comes from ci-");
    let head = lead.git(&["rev-parse", "HEAD"]);
    assert_says(
        &lead.json(&["accept", &forged_id])["error"],
        "Nothing was written",
    );
    assert_eq!(lead.git(&["rev-parse", "HEAD"]), head);
    assert_eq!(lead.json(&["show", &forged_id])["verdict"], "rejected");
    converge(&all);
}

#[test]
fn a_teammate_who_has_not_pulled_reopens_nothing_and_a_real_return_raises_the_alarm() {
    let homes = [Home::new(), Home::new()];
    let url = remote(&homes[0], &[]);
    let [lead, author] =
        [(0, "lead"), (1, "author")].map(|(at, name)| member(&homes[at], &url, name));
    let patch = lead.verify(&[SHIPPING_FIX], &[]);
    lead.json(&["accept", id(&patch)]);
    lead.git(&["push", "--quiet"]);
    let look = || {
        author.json(&["fix", "--budget", "1"]);
        for project in [&author, &lead, &lead, &author] {
            project.json(&["sync"]);
        }
        defect(&lead, "test_shipping")
    };
    converge(&[&lead, &author]);
    assert_eq!(look()["status"], "fixed");

    author.git(&["pull", "--quiet"]);
    assert_eq!(look()["status"], "fixed");
    assert_eq!(defect(&author, "test_shipping")["status"], "fixed");

    author.edit(&[(
        "shipping.py",
        "def cost(total):",
        "def cost(total):\n    total -= 0.25",
    )]);
    author.commit("Round down");
    author.git(&["push", "--quiet"]);
    assert_says(&look()["landed"]["alarm"], "fails again (author");
}

#[test]
fn defects_go_to_their_owners_or_to_whoever_is_on_call() {
    let homes = [Home::new(), Home::new()];
    let owners = "* @all\r\nstock.py @warehouse @lead\r\n";
    let url = remote(&homes[0], &[(".github/CODEOWNERS", owners)]);
    homes[0]
        .settings("[team]\nme = 'lead'\n[landing]\nnotify = 'echo \"$DARNER_MESSAGE\" >>told'\n");
    let (lead, author) = (
        member(&homes[0], &url, "lead"),
        clone(&homes[1], &url, "author"),
    );
    author.json(&["sync", "--enable", "--codeowners"]);
    author.json(&["fix", "--from", &failure_of(&author, "test_stock")]);
    homes[1].settings(
        &(author.read("../data/settings.toml")
            + "[risk]\nauto_below = 0\non_call = 'night-shift'\n"),
    );
    author.json(&["fix", "--from", &failure_of(&author, "test_shipping")]);
    // The watcher syncs by itself.
    for project in [&author, &lead] {
        project.darner(&["watch", "--once"]);
    }

    let titles = |name| {
        let queue = lead.json(&["queue", "--assignee", name]);
        Vec::from_iter(
            queue["defects"]
                .as_array()
                .unwrap()
                .iter()
                .map(|it| it["title"].to_string()),
        )
        .concat()
    };
    assert!(titles("me").contains("test_stock") && !titles("me").contains("test_shipping"));
    assert!(titles("@Night-Shift").contains("test_shipping"));
    assert_eq!(titles("nobody") + &titles("ware"), "");
    assert_says(
        &lead.darner(&["queue", "--assignee", "ware"]).into(),
        "is assigned to ware",
    );
    assert!(
        lead.read("../data/told")
            .contains("test_stock is assigned to you")
    );
    let shipping = defect(&lead, "test_shipping");
    assert_eq!(
        lead.json(&["assign", id(&shipping), "--owners"])["discussion"]["assignee"],
        "@all"
    );
    lead.json(&["assign", id(&shipping), "nobody"]);
    assert!(titles("nobody").contains("test_shipping"));
}

#[test]
fn nothing_is_sent_without_consent_to_a_ref_in_use_or_with_a_secret() {
    let home = Home::new();
    let url = remote(&home, &[]);
    let author = clone(&home, &url, "author");
    let secret = format!("ghp_{}", "a1B2c3".repeat(6));
    let mended = format!("have - sold  # {secret}");
    let leaky = author.verify(&[("stock.py", "have + sold", &mended)], &[]);
    author.json(&["comment", id(&leaky), &format!("Try {secret}")]);
    let refs = || author.git(&["ls-remote", "origin"]);
    let before = refs();

    assert_error(&author.error(&["sync"]), "bad_input", "enable_sync");
    assert_says(
        &author.error(&["sync", "--enable", "--ref", "team"]),
        "no full name",
    );
    assert_error(
        &author.error(&["sync", "--enable", "--remote", "other"]),
        "bad_input",
        "other",
    );
    assert_error(
        &author.error(&["sync", "--enable", "--ref", "refs/heads/main"]),
        "bad_input",
        "refs/heads/main",
    );
    assert_eq!(refs(), before);

    let sent = author.json(&["sync", "--enable", "--ref", "refs/heads/darner-team"]);
    assert_says(&sent["notes"], "its diff holds what looks like a secret");
    let published = author.git(&["-C", &url, "log", "--patch", "darner-team"]);
    assert!(published.contains("Try [REDACTED-") && !published.contains(&secret));
    assert!(
        !published.contains(home.path().to_str().unwrap()),
        "{published}"
    );
    assert_eq!(
        of_kind(&records(&author), "comment")["author"],
        "author <author@example.com>"
    );

    let after = refs();
    author.json(&["sync", "--disable"]);
    author.json(&["comment", id(&leaky), "For myself"]);
    author.darner(&["watch", "--once"]);
    assert_eq!(refs(), after);

    let shallow = home.folder("shallow", &[]);
    shallow.git(&[
        "clone",
        "--quiet",
        "--depth=1",
        &format!("file://{url}"),
        ".",
    ]);
    assert_says(&shallow.error(&["sync", "--enable"]), "shallow");
}

#[test]
fn a_rejection_counts_again_when_the_acceptance_is_undone_and_only_its_author_undoes_it() {
    let homes = [Home::new(), Home::new()];
    let url = remote(&homes[0], &[]);
    let [lead, author] =
        [(0, "lead"), (1, "author")].map(|(at, name)| member(&homes[at], &url, name));
    let patch = lead.verify(&[STOCK_FIX], &[]);
    converge(&[&lead, &author]);
    lead.json(&["accept", id(&patch)]);
    let rejection = author.json(&["reject", id(&patch), "--reason", "style"]);
    let standing = || {
        converge(&[&lead, &author]);
        author.json(&["show", id(&patch)])["decision"]["decision"].take()
    };
    let is_elsewhere = || author.json(&["show", id(&patch)])["is_decided_elsewhere"] == true;
    assert_eq!((standing(), is_elsewhere()), ("accepted".into(), true));
    lead.json(&["undo", id(&patch)]);
    assert_eq!((standing(), is_elsewhere()), ("rejected".into(), false));

    let mut undoing = of_kind(&records(&lead), "undoing");
    undoing["decision_id"] = rejection["id"].clone();
    take_in(&author, &bundle([&undoing]));
    assert_eq!(author.json(&["show", id(&patch)])["decision"], rejection);
}

#[test]
fn a_pass_on_another_branch_closes_no_teammates_defect_and_equal_merges_are_one() {
    let homes = [Home::new(), Home::new()];
    let url = remote(&homes[0], &[]);
    let [lead, author] =
        [(0, "lead"), (1, "author")].map(|(at, name)| member(&homes[at], &url, name));
    author.git(&["switch", "--quiet", "--create", "feature"]);
    author.commit("Start a feature");
    author.git(&["push", "--quiet", "origin", "feature"]);
    author.json(&["fix", "--budget", "1"]);
    converge(&[&lead, &author]);
    let [shipping, stock] =
        ["test_shipping", "test_stock"].map(|it| id(&defect(&lead, it)).to_owned());
    let open_after_a_run = || {
        lead.json(&["fix", "--budget", "1"]);
        converge(&[&lead, &author]);
        author.json(&["queue"])["defects"].as_array().unwrap().len()
    };
    lead.edit(&[SHIPPING_FIX, STOCK_FIX]);
    lead.commit("Mend both on another branch");
    assert_eq!(open_after_a_run(), 2);

    let whole = lead.json(&["merge", &shipping, &stock]);
    assert_eq!(
        author.json(&["merge", &stock, &shipping])["id"],
        whole["id"]
    );
    for project in [&lead, &author, &lead] {
        project.json(&["sync"]);
    }
    assert_eq!(shared_view(&author).as_object().unwrap().len(), 1);

    lead.json(&["split", id(&whole)]);
    for project in [&lead, &author] {
        project.json(&["sync"]);
    }
    assert_eq!(shared_view(&author).as_object().unwrap().len(), 2);
    assert_eq!(id(&defect(&author, "test_shipping")), shipping);
    assert_eq!(id(&defect(&author, "test_stock")), stock);
}

#[test]
fn another_clones_work_and_a_diff_that_cannot_be_searched_stay_at_home() {
    let (home, other) = (Home::new(), Home::new());
    let url = remote(&home, &[]);
    let public = member(&home, &url, "author");
    let private = home.folder("private", &[]);
    private.git(&["clone", "--quiet", "../first", "."]);
    private.verify(&[SHIPPING_FIX], &[]);
    assert_says(&public.error(&["sync"]), "with another remote");
    private.json(&["remove"]);
    assert_eq!(public.json(&["sync"])["sent"], 0);

    std::fs::write(
        public.path.join("stock.py"),
        b"# coding: latin-1\ndef left(have, sold):\n    return have + sold  # caf\xe9\n",
    )
    .unwrap();
    public.commit("Save it as Latin-1");
    let report = public.json(&["fix", "--from", &failure_of(&public, "test_stock")]);
    public.json(&["accept", id(&report["defects"][0]["candidates"][0])]);
    assert_says(&public.json(&["sync"])["notes"], "not UTF-8");
    assert_says(&public.json(&["export"])["withheld"], "not UTF-8");
    assert_eq!(member(&other, &url, "lead").json(&["sync"])["waiting"], 0);
}

#[test]
fn a_patch_with_a_rival_from_elsewhere_is_not_clear_cut() {
    let homes: [_; 2] = std::array::from_fn(|_| Home::new());
    let url = remote(&homes[0], &[]);
    let [lead, author] =
        [(0, "lead"), (1, "author")].map(|(at, name)| member(&homes[at], &url, name));
    let is_clear_cut = || defect(&lead, "test_stock")["is_clear_cut"].take();
    lead.verify(&[STOCK_FIX], &[]);
    assert_eq!(is_clear_cut(), true);

    let rival = author.verify(&[("stock.py", "have + sold", "-sold + have")], &[]);
    converge(&[&lead, &author]);
    assert_eq!(is_clear_cut(), false);
    assert_eq!(defect(&lead, "test_stock")["count"], 2);
    lead.json(&["reject", id(&rival), "--category", "style"]);
    assert_eq!(is_clear_cut(), true);
}
