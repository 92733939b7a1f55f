//! Repositories as people have them.

use std::fs;
use std::os::unix::fs::symlink;

use crate::members::{STOCK_FIX, clone, remote};
use crate::shop::{FIX, contents, id, quick_shop};
use crate::support::{Home, Project, SHIPPING, assert_verdict};

const TESTS: &str = "\
import unittest
from shipping import shipping_cost

class Shipping(unittest.TestCase):
    def test_others(self):
        self.assertEqual([shipping_cost(it) for it in (49, 49.5, 51)], [5, 5, 0])
        self.assertEqual([open(it).read() for it in ('alias.txt', '资料 夹/说明.txt', 'vendor/lib/rates.txt')], ['5'] * 3)

    def test_threshold(self):
        self.assertEqual(shipping_cost(50), 0)
";
const POINTER: &str = "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a214614ab2935c943f9e0ff69d22eadbb8f32b1258daaa5e2ca24d17e2393\nsize 12345\n";

#[test]
fn a_fix_changes_one_byte_among_odd_names_encodings_links_and_a_submodule() {
    let home = Home::new();
    home.repository("rates", &[("rates.txt", "5")]);
    let files = [
        ("test_shipping.py", TESTS),
        ("darner.toml", "test = 'python3 -m unittest'\n"),
        ("资料 夹/说明.txt", "5"),
        (
            ".gitattributes",
            "*.bin filter=lfs diff=lfs merge=lfs -text\n",
        ),
        ("model.bin", POINTER),
    ];
    let project = home.project("我的 shop", &files);
    let source = |text: &str| {
        [
            b"# coding: latin-1\r\n# caf\xe9\r\n",
            text.replace('\n', "\r\n").as_bytes(),
        ]
        .concat()
    };
    fs::write(project.path.join(SHIPPING.0), source(SHIPPING.1)).unwrap();
    symlink("资料 夹/说明.txt", project.path.join("alias.txt")).unwrap();
    project.git(&[
        "-c",
        "protocol.file.allow=always",
        "submodule",
        "--quiet",
        "add",
        "../rates",
        "vendor/lib",
    ]);
    project.commit("Add the rest");
    let inside = Project {
        home: &home,
        path: project.path.join("资料 夹"),
    };

    let best = inside.json(&["fix"])["defects"][0]["candidates"][0].take();
    assert_verdict(&best, "verified", "threshold");
    inside.json(&["accept", id(&best)]);

    assert!(
        fs::read(project.path.join(SHIPPING.0)).unwrap() == source(&SHIPPING.1.replace('>', ">="))
    );
    assert_eq!(
        project.git(&["show", "--format=", "--name-only"]),
        SHIPPING.0
    );
    assert_eq!(project.git(&["status", "--porcelain"]), "");
    assert_eq!(project.read("model.bin"), POINTER);
}

#[test]
fn a_patch_lands_in_a_linked_worktree_a_shallow_clone_a_detached_head_and_under_autocrlf() {
    let home = Home::new();
    let url = remote(&home, &[]);
    let main = clone(&home, &url, "author");
    main.commit("Go on");
    main.git(&["push", "--quiet"]);
    let (patch, address) = (main.patch(&[STOCK_FIX]), format!("file://{url}"));
    let identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
    for (name, making) in [
        ("linked", vec!["worktree", "add", "-b", "linked"]),
        ("detached", vec!["worktree", "add", "--detach"]),
        (
            "shallow",
            [&["clone", "--depth=1"], &identity[..], &[&address]].concat(),
        ),
        (
            "windows",
            [
                &["clone", "-c", "core.autocrlf=true"],
                &identity[..],
                &[&url],
            ]
            .concat(),
        ),
    ] {
        let own = Home::new();
        let project = Project {
            home: &own,
            path: own.path().join(name),
        };
        main.git(&[&making[..], &[project.path.to_str().unwrap()]].concat());
        let mended = project.read("stock.py").replace('+', "-");
        let candidate = project.json(&["verify", "--patch", &patch]);
        assert_verdict(&candidate, "verified", "test_stock");
        assert_eq!(
            project.json(&["accept", id(&candidate)])["landing"]["kind"],
            "commit",
            "{name}"
        );
        assert_eq!(project.read("stock.py"), mended, "{name}");
        assert_eq!(project.git(&["status", "--porcelain"]), "", "{name}");
    }
    assert!(main.read("stock.py").contains("have + sold"));
}

#[test]
fn edits_that_index_flags_hide_are_seen_and_the_flags_stay() {
    for hiding in [
        &["update-index", "--assume-unchanged", FIX.0][..],
        &["update-index", "--skip-worktree", FIX.0],
    ] {
        let home = Home::new();
        let project = quick_shop(&home, "shop", &[]);
        project.edit(&[FIX]);
        project.commit("Ship 50 free");
        project.git(hiding);
        project.edit(&[(FIX.0, "= 50", "= 51")]);
        let index = || fs::read(project.path.join(".git/index")).unwrap();
        let before = index();

        let source = project.read(FIX.0);
        project.write("../mended.py", &source.replace("= 51", "= 50"));
        let diff = project.run(
            "diff",
            &[
                "-u",
                "--label=a/shipping.py",
                "--label=b/shipping.py",
                FIX.0,
                "../mended.py",
            ],
        );
        fs::write(home.path().join("fix.diff"), diff.stdout).unwrap();
        let candidate = project.json(&["verify", "--patch", "../fix.diff"]);
        assert_verdict(&candidate, "verified", "threshold");
        assert_eq!(candidate["proof"]["uncommitted"], true);

        let is_stale = || !project.json(&["show", id(&candidate)])["stale"].is_null();
        assert!(!is_stale());
        project.write(FIX.0, &format!("{source}# More\n"));
        assert!(is_stale());
        assert_eq!(index(), before);
    }
}

#[test]
fn a_sparse_checkout_has_no_uncommitted_work_until_a_file_outside_it_is_edited() {
    let home = Home::new();
    let project = quick_shop(
        &home,
        "shop",
        &[("docs/a.txt", "a\n"), ("docs/b.txt", "b\n")],
    );
    project.git(&[
        "sparse-checkout",
        "set",
        "--cone",
        "--sparse-index",
        "other",
    ]);
    assert!(!project.path.join("docs").exists());
    project.write(
        "../fix.diff",
        "--- a/shipping.py\n+++ b/shipping.py\n@@ -1 +1 @@\n-FREE_FROM = 50\n+FREE_FROM = 49.9\n",
    );
    let is_uncommitted =
        || project.json(&["verify", "--patch", "../fix.diff"])["proof"]["uncommitted"].take();
    let before = contents(&project);
    assert_eq!(is_uncommitted(), false);
    assert_eq!(contents(&project), before);
    project.write("docs/a.txt", "a\n");
    assert_eq!(is_uncommitted(), false);
    project.write("docs/a.txt", "edited\n");
    assert_eq!(is_uncommitted(), true);
}

#[test]
fn accepting_a_patch_keeps_the_index_flags_of_its_file() {
    let home = Home::new();
    let project = quick_shop(&home, "shop", &[]);
    let candidate = project.verify(&[FIX], &[]);
    for flag in ["--assume-unchanged", "--skip-worktree"] {
        project.git(&["update-index", flag, FIX.0]);
    }
    assert_eq!(
        project.json(&["accept", id(&candidate)])["landing"]["kind"],
        "commit"
    );
    assert!(project.read(FIX.0).contains(FIX.2));
    assert_eq!(project.git(&["ls-files", "-v", FIX.0]), "s shipping.py");
}
