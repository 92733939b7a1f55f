//! Seeded mutations of sound input. `FUZZ_SECONDS` lets each test go on for that long, and `FUZZ_SEED` says where it starts.

use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Instant;

use darner_engine::{Engine, MemoryTree};
use fastrand::Rng;

use crate::members::{STOCK_FIX, clone, remote};
use crate::model_server::edit;
use crate::shop::id;
use crate::support::Home;
use crate::team::records;

const SPICES: [&str; 14] = [
    "\n",
    "\r",
    "\0",
    "é",
    "中",
    "\u{1b}[",
    "../",
    ".git/",
    "\"",
    "0",
    "-1",
    "4294967295",
    "99999999999999999999",
    "...",
];

fn mangled(sound: &[Vec<u8>], rng: &mut Rng) -> Vec<u8> {
    let mut bytes = rng.choice(sound).unwrap().clone();
    for _ in 0..rng.u8(1..5) {
        let start = rng.usize(..=bytes.len());
        let other = rng.choice(sound).unwrap();
        let from = rng.usize(..other.len());
        let (removed, put): (usize, &[u8]) = match rng.u8(0..6) {
            0 => (rng.usize(..80), &[]),
            1 => (1, &[rng.u8(..)]),
            2 => (0, &other[from..other.len().min(from + rng.usize(..200))]),
            _ => (rng.usize(..3), rng.choice(SPICES).unwrap().as_bytes()),
        };
        bytes.splice(start..bytes.len().min(start + removed), put.iter().copied());
    }
    bytes
}

fn fuzz(sound: &[Vec<u8>], rounds: u64, holds: impl Fn(&[u8])) {
    let setting = |name| std::env::var(name).map_or(0, |it| it.parse().unwrap());
    let (first, seconds, started) = (
        setting("FUZZ_SEED"),
        setting("FUZZ_SECONDS"),
        Instant::now(),
    );
    let seeds =
        (first..).take_while(|it| *it < first + rounds || started.elapsed().as_secs() < seconds);
    let tried = seeds.inspect(|seed| {
        let input = mangled(sound, &mut Rng::with_seed(*seed));
        let held = catch_unwind(AssertUnwindSafe(|| holds(&input)));
        assert!(
            held.is_ok(),
            "seed {seed}: {:?}",
            String::from_utf8_lossy(&input)
        );
    });
    println!("{} inputs", tried.count());
}

#[test]
fn a_mangled_log_is_read_or_refused_and_gives_no_secret_away() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../intake/samples/runs");
    let mut files = Vec::from_iter(fs::read_dir(folder).unwrap().map(|it| it.unwrap().path()));
    files.sort();
    let secret = format!("ghp_{}", "a1B2c3".repeat(6));
    fuzz(
        &Vec::from_iter(files.iter().map(|it| fs::read(it).unwrap())),
        400,
        |log| {
            let mut rng = Rng::with_seed(log.len() as u64);
            let (before, after) = log.split_at(rng.usize(..=log.len()));
            let planted = [before, format!(" {secret} ").as_bytes(), after].concat();
            for input in [log, &planted] {
                let said = format!("{:?}", darner_intake::read(input));
                assert!(!said.contains(&secret), "{said}");
            }
        },
    );
}

#[test]
fn a_mangled_edit_is_refused_or_stays_inside_the_repository() {
    let code = "def f(x):\n    if x:\n        return 'é'\n    return 2\n";
    let tree = MemoryTree::of(&[("a.py", code), ("src/b.py", "x = 1\r\ny = 2\r\n")]);
    let replies = [
        edit("Mend it", "a.py", "    return 2", "    return 3"),
        "diff --git a/a.py b/a.py\n--- a/a.py\n+++ b/a.py\n@@ -3,2 +3,2 @@\n         return 'é'\n-    return 2\n+    return 3\n".to_owned(),
        "diff --git a/a.py b/c.py\nsimilarity index 100%\nrename from a.py\nrename to c.py\n".to_owned(),
        "```diff\n--- /dev/null\n+++ b/new.py\n@@ -0,0 +1 @@\n+z = 1\n\\ No newline at end of file\n```\n".to_owned(),
        "*** Begin Patch\n*** Update File: src/b.py\n@@\n x = 1\n-y = 2\n+y = 3\n*** Add File: d.py\n+1\n*** End Patch\n".to_owned(),
        "a.py\n```python\ndef f(x):\n    # ... existing code ...\n        return 'é'\n    return 4\n```\n".to_owned(),
        "<write_to_file><path>e.py</path><content>\nw = 1\n</content></write_to_file>".to_owned(),
        r#"{"name": "delete_file", "arguments": {"path": "src/b.py"}}"#.to_owned(),
    ];
    fuzz(&replies.map(String::into_bytes), 2000, |reply| {
        let patches = [
            darner_patch::from_reply(&String::from_utf8_lossy(reply), &tree),
            darner_patch::from_diff(reply, &tree),
        ];
        for path in patches.iter().flatten().flat_map(|it| it.files.keys()) {
            let is_inside = !path
                .split('/')
                .any(|it| ["", ".", "..", ".git"].contains(&it));
            assert!(is_inside && !path.contains('\0'), "{path:?}");
        }
    });
}

#[test]
fn a_mangled_record_never_breaks_the_queue_or_passes_for_a_proof() {
    let home = Home::new();
    let project = clone(&home, &remote(&home, &[]), "author");
    let patch = project.verify(&[STOCK_FIX], &[]);
    project.json(&["comment", id(&patch), "Fine"]);
    project.json(&["reject", id(&patch), "--reason", "style"]);
    project.json(&["dismiss", id(&patch)]);
    let sound = Vec::from_iter(
        records(&project)
            .iter()
            .map(|it| it.to_string().into_bytes()),
    );
    let (engine, file) = (
        Engine::open(&home.path().join("reader")).unwrap(),
        [home.path().join("written.bundle")],
    );
    engine.team().read_bundles(&project.path, &file).unwrap();
    fuzz(&sound, 60, |record| {
        let record = String::from_utf8_lossy(record).replace('\n', " ");
        fs::write(
            &file[0],
            format!("{} {record}\n", darner_git::name_for(record.as_bytes())),
        )
        .unwrap();
        engine.team().read_bundles(&project.path, &file).unwrap();
        for candidate in engine
            .queue()
            .queue(None, true)
            .unwrap()
            .iter()
            .flat_map(|it| &it.candidates)
        {
            assert!(candidate.proven_elsewhere().is_some());
        }
    });
}
