//! Patch files, as git and diff write them and as editors and shells then save them.

use std::fs;
use std::path::Path;
use std::process::Command;

use darner_domain::{ErrorCode, File, FileMode, MemoryTree, Patch};
use darner_patch::from_diff;

const EDIT: &str = "--- a/f\n+++ b/f\n@@ -1,3 +1,3 @@\n one\n-two\n+zwö\n three\n";

fn patched(mut tree: MemoryTree, patch: Patch) -> MemoryTree {
    for (path, file) in patch.files {
        match file {
            Some(file) => tree.0.insert(path, file),
            None => tree.0.remove(&path),
        };
    }
    tree
}

/// The new text of `f`, or the refusal's message.
fn edit(before: &str, diff: impl AsRef<[u8]>) -> Result<String, String> {
    match from_diff(diff.as_ref(), &MemoryTree::of(&[("f", before)])) {
        Ok(patch) => Ok(String::from_utf8(patch.files["f"].clone().unwrap().bytes).unwrap()),
        Err(error) => {
            assert_eq!(error.code, ErrorCode::PatchRefused);
            Err(error.message)
        }
    }
}

fn assert_refused(before: &str, diff: &str, cause: &str) {
    let message = edit(before, diff).unwrap_err();
    assert!(message.contains(cause), "{message}");
}

#[cfg(unix)]
mod made_by_tools {
    use std::os::unix::fs::PermissionsExt;

    use super::*;

    const BEFORE: &str = r#"
        git init -q . && git config user.name Test && git config user.email test@example.com
        seq 1 40 > numbers; seq 50 90 > moved; seq 100 140 > 'moved and edited'
        printf 'caf\351\nold\n' > latin1; printf 'a\r\nb\r\n' > crlf; printf 'a\r\nb\r\n' > to-lf
        printf '\357\273\277a\nb\n' > bom; printf 'a\nb' > gains-newline; printf 'a\nb\n' > loses-newline
        printf -- '-- a\n- \nb\n' > dashes; echo a > 'naïve "name"'; echo a > 'with space'
        echo bye > gone; echo run > script; echo file > becomes-folder; : > empty; ln -s numbers link
        git add . && git commit -qm Start && git tag start"#;
    const CHANGES: &str = r#"
        seq 1 40 | sed 's/^2$/two/; s/^30$/thirty/' > numbers; echo 141 >> 'moved and edited'
        printf 'caf\351\nn\351w\n' > latin1; printf 'a\r\nc\r\n' > crlf; printf 'a\nb\n' > to-lf
        printf '\357\273\277z\nb\n' > bom; printf 'a\nb\n' > gains-newline; printf 'a\nb' > loses-newline
        printf '++ a\nb\n' > dashes; echo b > 'naïve "name"'; echo b > 'with space'
        rm gone; mkdir b; echo hello > b/new"#;
    const GIT_CHANGES: &str = r#"
        git add . && git commit -qm 'First

--- a/quoted
+++ b/quoted
@@ -1 +1 @@'
        mv moved renamed; mv 'moved and edited' 'né w'; chmod +x script; rm empty becomes-folder link
        mkdir becomes-folder; echo inside > becomes-folder/file; ln -s script link; echo 41 >> numbers
        git add . && git commit -qm Second && : > new-empty && git add . && git commit -qm Third"#;

    fn shell(folder: &Path, script: &str) -> Vec<u8> {
        let output = Command::new("sh")
            .args(["-ec", script])
            .current_dir(folder)
            .env_clear()
            .env("PATH", std::env::var_os("PATH").unwrap())
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .output()
            .unwrap();
        assert!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
        output.stdout
    }

    fn snapshot(folder: &Path) -> MemoryTree {
        let listing = String::from_utf8(shell(folder, "git add . && git ls-files -z")).unwrap();
        let files = listing.split_terminator('\0').map(|name| {
            let path = folder.join(name);
            let file = match fs::read_link(&path) {
                Ok(target) => File {
                    bytes: target.to_str().unwrap().into(),
                    mode: FileMode::Symlink,
                },
                Err(_) if fs::metadata(&path).unwrap().permissions().mode() & 0o100 != 0 => File {
                    bytes: fs::read(&path).unwrap(),
                    mode: FileMode::Executable,
                },
                Err(_) => File::regular(fs::read(&path).unwrap()),
            };
            (name.to_owned(), file)
        });
        MemoryTree(files.collect())
    }

    #[test]
    fn git_patches_give_the_tree_that_they_were_made_from() {
        let folder = tempfile::tempdir().unwrap();
        shell(folder.path(), BEFORE);
        let before = snapshot(folder.path());
        shell(folder.path(), &format!("{CHANGES}{GIT_CHANGES}"));
        let after = snapshot(folder.path());
        for command in [
            "git diff start",
            "git diff start --no-renames --no-prefix",
            "git diff start -U0",
            "git -c diff.mnemonicPrefix=true -c core.quotePath=false diff start",
            "git format-patch --stdout start",
        ] {
            let patch = from_diff(&shell(folder.path(), command), &before).expect(command);
            assert_eq!(patched(before.clone(), patch).0, after.0, "{command}");
        }
    }

    #[test]
    fn so_does_a_recursive_diff() {
        let folder = tempfile::tempdir().unwrap();
        let new = folder.path().join("new");
        shell(
            folder.path(),
            &format!("mkdir new; cd new {BEFORE}; cp -RP . ../old"),
        );
        let before = snapshot(&new);
        shell(&new, &format!("rm link ../old/link {CHANGES}"));
        let diff = shell(folder.path(), "diff -ruN -x .git old new || true");
        let mut result = patched(before.clone(), from_diff(&diff, &before).unwrap());
        result.0.remove("link");
        assert_eq!(result.0, snapshot(&new).0);
    }
}

#[test]
fn a_patch_saved_on_windows_keeps_the_files_line_ends() {
    let crlf = EDIT.replace('\n', "\r\n");
    let with_bom = format!("\u{feff}{crlf}");
    let utf16: Vec<u8> = with_bom.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [crlf.as_bytes(), with_bom.as_bytes(), &utf16] {
        assert_eq!(
            edit("one\ntwo\nthree\n", saved).unwrap(),
            "one\nzwö\nthree\n"
        );
        assert_eq!(
            edit("one\r\ntwo\r\nthree\r\n", saved).unwrap(),
            "one\r\nzwö\r\nthree\r\n"
        );
    }
}

#[test]
fn a_copy_of_the_file_may_stand_on_either_side() {
    for names in [
        "--- f.orig\t2025-01-01\n+++ f",
        "--- f\n+++ f.new",
        "--- /tmp/copy\n+++ ./f",
    ] {
        let diff = EDIT.replace("--- a/f\n+++ b/f", names);
        assert_eq!(
            edit("one\ntwo\nthree\n", diff).unwrap(),
            "one\nzwö\nthree\n"
        );
    }
}

#[test]
fn a_hunk_needs_one_place_or_the_stated_one() {
    let block = "one\ntwo\nthree\n";
    assert_eq!(
        edit(&format!("x\n{block}"), EDIT).unwrap(),
        "x\none\nzwö\nthree\n"
    );
    let second = EDIT.replace("-1,3", "-4,3");
    assert_eq!(
        edit(&block.repeat(2), second).unwrap(),
        format!("{block}one\nzwö\nthree\n")
    );
    assert_refused(
        &format!("x\n{block}{block}"),
        EDIT,
        "f, hunk 1: its lines occur in 2 places",
    );
    assert_refused(
        "one\n2\nthree\n",
        EDIT,
        "expects `two` at line 2, where the file has `2`",
    );
}

#[test]
fn a_patch_does_not_apply_twice() {
    assert_refused(
        "a\nb\n",
        "--- a/f\n+++ b/f\n@@ -1 +1,2 @@\n a\n+b\n",
        "there already",
    );
    assert_refused(
        "a\n",
        "--- /dev/null\n+++ b/f\n@@ -0,0 +1 @@\n+a\n",
        "exists already",
    );
    assert_refused(
        "a\nb\n",
        "--- a/f\n+++ /dev/null\n@@ -1 +0,0 @@\n-a\n",
        "more lines",
    );
}

#[test]
fn a_patch_cut_off_anywhere_is_refused() {
    let whole = format!("diff --git a/f b/f\nindex 1234567..89abcde 100644\n{EDIT}");
    for cut in 1..whole.len() - 1 {
        assert!(
            edit("one\ntwo\nthree\n", &whole.as_bytes()[..cut]).is_err(),
            "{cut}"
        );
    }
}

#[test]
fn only_text_diffs_are_read() {
    assert_eq!(
        from_diff(b"", &MemoryTree::default()).unwrap(),
        Patch::default()
    );
    assert_refused("", "Dear all,\n", "no unified diff");
    assert_refused(
        "",
        "diff --git a/logo.png b/logo.png\nindex 1..2 100644\nGIT binary patch\n",
        "binary file (logo.png)",
    );
    assert_refused(
        "one\ntwo\nthree\n",
        &format!("{EDIT}Binary files a/x and b/x differ\n"),
        "binary file",
    );
}

#[test]
fn paths_stay_among_the_repositorys_files() {
    let mut tree = MemoryTree::of(&[("src/f", "")]);
    tree.0.insert(
        "link".to_owned(),
        File {
            bytes: "src".into(),
            mode: FileMode::Symlink,
        },
    );
    let cases = [
        ("b/../f", "outside"),
        ("b/src\\..\\..\\f", "outside"),
        ("/f", "outside"),
        ("b/.git/config", ".git"),
        ("b/src/.GiT/config", ".git"),
        ("b/link/new", "symbolic link"),
        ("b/src/f/new", "not a folder"),
        ("b/src", "is a folder"),
    ];
    for (path, cause) in cases {
        let diff = format!("--- /dev/null\n+++ {path}\n@@ -0,0 +1 @@\n+x\n");
        let message = from_diff(diff.as_bytes(), &tree).unwrap_err().message;
        assert!(message.contains(cause), "{message}");
    }
    let through_new_link = "diff --git a/l b/l\nnew file mode 120000\n--- /dev/null\n+++ b/l\n@@ -0,0 +1 @@\n+src\n\
                            --- /dev/null\n+++ b/l/f\n@@ -0,0 +1 @@\n+x\n";
    assert_refused("", through_new_link, "symbolic link");
}
