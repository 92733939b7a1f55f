//! Stage 1: what needs no review. In doubt, a file gets one.

use darner_domain::{FileMode, pattern};
use darner_syntax::{FileRole, Kind, Language, Source, examples};

use crate::FileChange;

pattern!(
    DOCUMENTATION = r"(?i)\.(md|markdown|rst|adoc)$|(^|/)(licen[sc]e|copying|notice|authors|readme|changelog|changes)([-_.](mit|apache|txt))?$|^docs?/.*\.(txt|png|jpe?g|gif|webp|svg|pdf)$"
);
pattern!(
    INERT = r"(^|/)(\.editorconfig|\.mailmap|\.git-blame-ignore-revs|CITATION\.cff|\.markdownlint\.(json|ya?ml)|\.prettierrc(\.json|\.ya?ml)?|\.?rustfmt\.toml)$|^\.github/(FUNDING\.yml|ISSUE_TEMPLATE/.*)$|^\.vscode/extensions\.json$"
);
// Comments that a tool acts on.
pattern!(
    DIRECTIVE = r"(?i)^#!|coding[:=]|noqa|nosec|nosem|nolint|nosonar|nopmd|pragma|(type|ruff|mypy|pyright|pylint|lint|checkstyle):|eslint|istanbul|@ts-|@jsx|@flow|<reference|//go:|\+build|#cgo|#include|//export|webpack|__PURE__|(?m)^\s*// (unordered )?output:"
);

/// Why the change to `file` cannot alter what is built, run or allowed.
pub fn why_inert(file: &FileChange) -> Option<&'static str> {
    let (path, sides) = (file.path.as_str(), [&file.old, &file.new]);
    let mut modes = sides.into_iter().flatten().map(|it| it.mode);
    let keeps_its_mode = file.old.as_ref().map(|it| it.mode) == file.new.as_ref().map(|it| it.mode);
    // A submodule has no file on either side.
    if sides == [&None, &None]
        || !keeps_its_mode && modes.any(|it| it != FileMode::Regular)
        || is_a_link(file)
    {
        None
    } else if INERT.is_match(path)
        || path.rsplit('/').next() == Some(".gitignore") && only_ignores_more(file)
    {
        Some("inert configuration")
    } else if !keeps_its_examples(file) {
        None
    } else if Language::of(path).is_some() {
        changes_only_remarks(file).then_some("comments and documentation")
    } else {
        (DOCUMENTATION.is_match(path)
            && FileRole::of(path) != FileRole::Test
            && !is_an_instruction(path))
        .then_some("documentation")
    }
}

fn is_a_link(file: &FileChange) -> bool {
    file.new
        .as_ref()
        .is_some_and(|it| it.mode == FileMode::Symlink)
}

/// Text that an installer, a model or a workflow follows.
fn is_an_instruction(path: &str) -> bool {
    path.ends_with(".txt") && FileRole::of(path) == FileRole::Build
        || path.starts_with(".github/workflows/")
        || path
            .split('/')
            .any(|it| ["prompts", "templates"].contains(&it))
}

fn only_ignores_more(file: &FileChange) -> bool {
    file.hunks.iter().all(|(old, _)| old.is_empty())
        && file.new_text.matches('!').count() == file.old_text.matches('!').count()
}

/// A runner may take them for tests.
fn keeps_its_examples(file: &FileChange) -> bool {
    let [old, new] = [&file.old_text, &file.new_text].map(|text| {
        Vec::from_iter(
            examples(&file.path, text.as_bytes())
                .into_iter()
                .filter_map(|it| text.get(it)),
        )
    });
    old == new
}

fn changes_only_remarks(file: &FileChange) -> bool {
    let read = |text: &String| {
        let source = Source::parse(&file.path, text.as_bytes())?;
        let (mut code, mut copied) = (String::new(), 0);
        for remark in source
            .flow()
            .into_iter()
            .filter(|it| it.kind == Kind::Remark)
        {
            if remark.bytes.start >= copied && !DIRECTIVE.is_match(&source.text(&remark.bytes)) {
                code += text.get(copied..remark.bytes.start)?;
                copied = remark.bytes.end;
            }
        }
        code += text.get(copied..)?;
        let lines = code.lines().map(str::trim_end).filter(|it| !it.is_empty());
        Some((Vec::from_iter(lines).join("\n"), source.meaning()))
    };
    let is_an_edit = file.old.is_some() && file.new.is_some();
    // Other line ends can break a script.
    let keeps_its_ends = file.old_text.contains('\r') == file.new_text.contains('\r');
    is_an_edit
        && keeps_its_ends
        && read(&file.old_text).is_some_and(|old| Some(old) == read(&file.new_text))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::change::change_of;

    fn is_inert(path: &str, old: &str, new: &str) -> bool {
        why_inert(&change_of(path, old, new).files[0]).is_some()
    }

    #[test]
    fn only_what_cannot_act_is_skipped() {
        for path in "README.md docs/guide.rst LICENSE docs/a.png .editorconfig .github/ISSUE_TEMPLATE/bug.yml".split(' ') {
            assert!(is_inert(path, "a\n", "b\n"), "{path}");
        }
        for path in ".github/workflows/ci.yml requirements.txt docs/requirements.txt package-lock.json CODEOWNERS .github/CODEOWNERS \
            docs/conf.py Dockerfile .vscode/tasks.json config.yml .gitignore tests/expected.md prompts/task.md README.sh"
            .split(' ')
        {
            assert!(!is_inert(path, "a\n", "b\n"), "{path}");
        }
        assert!(is_inert(".gitignore", "a\n", "a\nb\n"));
        assert!(!is_inert("README.md", ">>> f()\n1\n", ">>> f()\n2\n"));
    }

    #[test]
    fn a_comment_is_inert_unless_a_tool_reads_it() {
        let old = "def f(a):\n    return a\n";
        assert!(is_inert(
            "a.py",
            old,
            "# Why.\ndef f(a):\n    \"\"\"Gives it.\"\"\"\n    return a  # as it is\n"
        ));
        for new in [
            "def f(a):\n    return a  # noqa\n",
            "def f(a):\n    return  a\n",
            "def f(a):\r\n    return a\r\n",
            "def f(a):\n    '''\n    >>> f(1)\n    2\n    '''\n    return a\n",
        ] {
            assert!(!is_inert("a.py", old, new), "{new}");
        }
    }

    #[test]
    fn a_change_of_permission_is_not_inert() {
        let mut change = change_of("README.md", "a\n", "a\n");
        change.files[0].new.as_mut().unwrap().mode = FileMode::Executable;
        assert_eq!(why_inert(&change.files[0]), None);
    }
}
