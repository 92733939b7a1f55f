//! Verified patches as a comment on a pull request.

use serde_json::{Value, json};

use crate::intake::service::{Reply, Service};
use crate::members::{SHIPPING_FIX, STOCK_FIX, clone, remote};
use crate::shop::id;
use crate::stored::stored;
use crate::support::{Home, Project, answer, tool};

/// The request number 7 of acme/shop, on either host.
pub(super) struct Request<'a> {
    pub(super) server: &'a Service,
    pub(super) host: &'static str,
}

impl Request<'_> {
    fn path(&self, github: &str, gitlab: &str) -> String {
        match self.host {
            "github" => format!("/api/v3/repos/acme/shop{github}"),
            _ => format!("/api/v4/projects/acme%2Fshop{gitlab}"),
        }
    }

    /// It has `commit`, its head is `head`, and Darner's comment on it is `own`.
    pub(super) fn stands(&self, commit: &str, head: &str, own: Option<&str>) {
        let is_github = self.host == "github";
        let listed = match is_github {
            true => {
                json!([{"number": 7, "state": "open", "head": {"sha": head}}, {"number": 6, "state": "closed", "head": {"sha": commit}}])
            }
            false => {
                json!([{"iid": 7, "state": "opened", "sha": head}, {"iid": 6, "state": "closed", "sha": commit}])
            }
        };
        let of_commit = self.path(
            &format!("/commits/{commit}/pulls"),
            &format!("/repository/commits/{commit}/merge_requests"),
        );
        self.server.serve(&of_commit, listed);
        // A workflow's token is no user's.
        self.server.script("/api/v3/user", [Reply::status(403)]);
        self.server.serve("/api/v4/user", json!({"id": 1}));
        let comment = |id, author, kind, body: &str| match is_github {
            true => json!({"id": id, "user": {"id": author, "type": kind}, "body": body}),
            false => json!({"id": id, "author": {"id": author}, "body": body}),
        };
        let mut comments = Vec::from_iter(own.map(|it| comment(12, 1, "Bot", it)));
        comments.push(comment(
            13,
            2,
            "User",
            "<!-- darner-suggestions 0 -->\nA person's copy.",
        ));
        comments.push(comment(
            14,
            1,
            "Bot",
            "<!-- darner-review summary -->\nA review.",
        ));
        let list = self.path("/issues/7/comments", "/merge_requests/7/notes");
        self.server.serve(&list, json!(comments));
        self.server.serve(&format!("POST {list}"), json!({}));
        let item = self.path("/issues/comments/12", "/merge_requests/7/notes/12");
        let method = if is_github { "PATCH" } else { "PUT" };
        self.server.serve(&format!("{method} {item}"), json!({}));
    }

    /// The text of each write to this host so far.
    pub(super) fn written(&self) -> Vec<String> {
        let body = |heard: &String| {
            let fields: Value = heard.split_once('\n').unwrap().1.parse().unwrap();
            fields["body"].as_str().unwrap().to_owned()
        };
        let writes = self.server.heard(&format!(" {}", self.path("", "")));
        writes.iter().map(body).collect()
    }

    fn post(&self, project: &Project<'_>, arguments: &[&str], status: i32) -> Value {
        let mut command = project.darner_command(&["suggest", "post", "--host", self.host]);
        command.args(["--project", "acme/shop", "--url", &self.server.url]);
        answer(command.args(arguments), &[status])
    }
}

/// A comment as a Markdown parser sees it: its code blocks, and its text outside any code.
pub(super) fn parsed(project: &Project<'_>, comment: &str) -> (Vec<String>, String) {
    let parse = "import json, sys, markdown_it\n\
        tokens = markdown_it.MarkdownIt().parse(sys.argv[1])\n\
        text = [it.content for block in tokens for it in block.children or [] if it.type != 'code_inline']\n\
        print(json.dumps([[it.content for it in tokens if it.type == 'fence'], ' '.join(text)]))";
    serde_json::from_str(&project.succeed(tool("rest-api/bin/python"), &["-c", parse, comment]))
        .unwrap()
}

/// Does what the comment says, with copies that lack the last line break.
pub(super) fn take_patches(project: &Project<'_>, comment: &str) -> usize {
    let (blocks, _) = parsed(project, comment);
    let commands = comment.split("and run `").skip(1);
    for (block, command) in blocks.iter().zip(commands) {
        project.write("darner.patch", block.strip_suffix('\n').unwrap());
        project.succeed("sh", &["-c", command.split('`').next().unwrap()]);
    }
    blocks.len()
}

/// Version 1 of the file, with one patch for each of `changes` to a usual one.
fn write_file(project: &Project<'_>, changes: &[Value]) {
    let patch = |changes: &Value| {
        let mut patch = json!({
            "defect": "test_stock", "summary": "Subtract", "verdict": "verified",
            "confidence": {"level": "medium", "reasons": []}, "behaviour": [], "changed": 0, "unchanged": 0,
        });
        patch
            .as_object_mut()
            .unwrap()
            .extend(changes.as_object().unwrap().clone());
        patch
    };
    let commit = project.git(&["rev-parse", "HEAD"]);
    let file = json!({"version": 1, "commit": commit, "patches": Vec::from_iter(changes.iter().map(patch)), "repaired": [], "unrepaired": []});
    project.write("../given", &file.to_string());
}

fn diff(project: &Project<'_>, edit: crate::support::Edit<'_>) -> String {
    project.read(&project.patch(&[edit]))
}

#[test]
fn one_comment_follows_the_head_of_the_request() {
    let (home, server) = (Home::new(), Service::start());
    let project = clone(&home, &remote(&home, &[]), "author");
    let first = project.git(&["rev-parse", "HEAD"]);
    project.commit("Go on");
    let second = project.git(&["rev-parse", "HEAD"]);
    project.git(&["switch", "--detach", &first]);
    for host in ["github", "gitlab"] {
        let request = Request {
            server: &server,
            host,
        };
        let change = |arguments: &[&str]| request.post(&project, arguments, 0)["requests"].take();
        let of_seven = |change: &str| json!([{"number": 7, "change": change}]);
        write_file(&project, &[json!({"diff": diff(&project, STOCK_FIX)})]);

        request.stands(&first, &second, None);
        assert_eq!(change(&["../given"]), json!([]));
        request.stands(&first, &first, None);
        assert_eq!(change(&[]), of_seven("unchanged"));
        assert_eq!(change(&["../given", "../given"]), of_seven("created"));
        let comment = request.written().remove(0);
        assert_eq!(parsed(&project, &comment).0.len(), 1);

        request.stands(&first, &first, Some(&comment));
        assert_eq!(change(&["../given"]), of_seven("unchanged"));
        // Another workflow has passed on the same commit.
        assert_eq!(change(&[]), of_seven("unchanged"));
        write_file(&project, &[json!({"diff": diff(&project, SHIPPING_FIX)})]);
        assert_eq!(change(&["../given"]), of_seven("updated"));

        request.stands(&second, &second, Some(&comment));
        let refused = request.post(&project, &["../given", "--commit", &second], 1);
        assert_eq!(refused["error"]["code"], "stale");
        assert_eq!(change(&["--commit", &second]), of_seven("withdrawn"));
        let written = request.written();
        assert_eq!(written.len(), 3);
        assert!(parsed(&project, &written[2]).0.is_empty());
    }
}

#[test]
fn a_file_of_suggestions_is_only_data() {
    let (home, server) = (Home::new(), Service::start());
    let files = [("notes.md", "```\n@all\n"), ("dos.txt", "one\r\ntwo\r\n")];
    let project = clone(&home, &remote(&home, &files), "author");
    let head = project.git(&["rev-parse", "HEAD"]);
    let request = Request {
        server: &server,
        host: "github",
    };
    request.stands(&head, &head, None);
    let text = "` @all\n/close\n```\n<b>@all</b>";
    let secret = (
        "stock.py",
        "def left",
        "DB_PASSWORD = 'walk0comment'\ndef left",
    );
    write_file(
        &project,
        &[
            json!({
                "diff": diff(&project, ("notes.md", "@all\n", "@all\n````\n/close\n")),
                "defect": text, "summary": format!("{} @all", "`".repeat(100)), "changed": 1,
                "confidence": {"level": "high", "reasons": [text]},
                "behaviour": [{"call": text, "before": text, "after": "token=walk0result"}],
            }),
            json!({"diff": diff(&project, ("dos.txt", "two", "three"))}),
            json!({"diff": diff(&project, secret)}),
            json!({"diff": format!("/close\n{}", diff(&project, STOCK_FIX))}),
            json!({"diff": diff(&project, STOCK_FIX).replace("have + sold", "have * sold")}),
            json!({"diff": diff(&project, SHIPPING_FIX), "verdict": "suspect"}),
        ],
    );
    let posted = request.post(&project, &["../given"], 0);
    assert_eq!(
        posted["withheld"],
        json!(["secret", "does_not_apply", "does_not_apply"])
    );
    let comment = request.written().remove(0);
    for unwanted in ["walk0", "\n/", "\r", &"`".repeat(80)] {
        assert!(!comment.contains(unwanted), "{unwanted:?} is in {comment}");
    }
    assert!(!parsed(&project, &comment).1.contains('@'), "{comment}");
    assert_eq!(take_patches(&project, &comment), 2);
    assert_eq!(project.read("notes.md"), "```\n@all\n````\n/close\n");
    assert_eq!(project.read("dos.txt"), "one\r\nthree\r\n");

    let newer = project
        .read("../given")
        .replace("\"version\":1", "\"version\":2");
    for damaged in ["{", &newer] {
        project.write("../given", damaged);
        assert_eq!(
            request.post(&project, &["../given"], 2)["error"]["code"],
            "bad_input"
        );
    }
    assert_eq!(request.written().len(), 1);
}

#[test]
fn only_a_patch_that_holds_for_the_commit_is_written() {
    let home = Home::new();
    let project = clone(&home, &remote(&home, &[]), "author");
    let written = || {
        let mut written = project.json(&["suggest", "write", "../written"]);
        assert!(!project.read("../written").contains("walk0"));
        json!([written["patches"].take(), written["withheld"].take()])
    };
    project.verify(&[("test_stock.py", "[3, 5]", "[7, 13]")], &[]);
    assert_eq!(written(), json!([0, []]));
    let secret = (
        "stock.py",
        "def left",
        "DB_PASSWORD = 'walk0written'\ndef left",
    );
    let with_a_secret = project.verify(&[STOCK_FIX, secret], &[]);
    assert_eq!(written(), json!([0, ["secret"]]));
    project.json(&[
        "reject",
        id(&with_a_secret),
        "--reason",
        "It has a password.",
    ]);
    project.verify(&[STOCK_FIX], &[]);
    assert_eq!(written(), json!([1, []]));

    project.edit(&[("shipping.py", "def cost", "FLAT = 5\ndef cost")]);
    assert_eq!(written(), json!([0, []]));
    project.verify(&[STOCK_FIX], &[]);
    assert_eq!(written(), json!([0, ["uncommitted"]]));
}

#[test]
fn a_stored_file_of_suggestions_is_posted() {
    let (home, server) = (Home::new(), Service::start());
    let project = clone(&home, &stored("format-12", "shop.bundle"), "runner");
    let request = Request {
        server: &server,
        host: "gitlab",
    };
    let head = project.git(&["rev-parse", "HEAD"]);
    request.stands(head.trim(), head.trim(), None);
    request.post(&project, &[&stored("format-12", "suggestions.json")], 0);
    assert_eq!(take_patches(&project, &request.written()[0]), 1);
    assert!(project.read("tax.py").contains("net + tax"));
}
