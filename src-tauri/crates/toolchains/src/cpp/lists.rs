//! What a project's CMake files say, as far as that can be told without running them.

use darner_domain::{SourceTree, file_name, pattern};
use darner_syntax::is_library_path;

use super::LISTS;
use super::files::is_of_a_framework;

pattern!(TOKEN = r#"(?s)#\[=*\[.*?\]=*\]|#[^\n]*|"(?:\\.|[^"\\])*"|[()]|[^\s()"\#]+"#);
pattern!(ADDS_TESTS = r"^(add_test|gtest_add_tests|\w+_discover_tests|parseandaddcatchtests)$");
// `SHOP_BUILD_TESTS` and `SHOP_TESTS`, but not `SHOP_FUZZ_TESTS`.
pattern!(
    TEST_OPTION = r"(?i)^(.*(build|enable|with)_?|[a-z0-9]+_|\$\{\w+\}_)?(unit_?)?test(s|ing)?$"
);
pattern!(
    OTHER_OPTION = r"(?i)(^|_)(no|not|skip|disable|without|install|run|fuzz|slow|long|cuda|gpu|perf|network|integration)_|gtest|googletest"
);

pub(super) fn is_script(name: &str) -> bool {
    name == LISTS || name.ends_with(".cmake")
}

pub(super) struct Call {
    /// In lower case.
    pub(super) command: String,
    /// Without their quotes.
    pub(super) arguments: Vec<String>,
    pub(super) is_in_a_branch: bool,
}

pub(super) struct Lists {
    /// Those of the package's own `CMakeLists.txt`.
    top: Vec<Call>,
    below: Vec<Call>,
}

impl Lists {
    pub(super) fn read(tree: &dyn SourceTree, package: &str) -> Self {
        let read = |path: &str| calls(&tree.text(path).unwrap_or_default());
        let mut paths = tree.paths();
        paths.retain(|path| {
            path.strip_prefix(package).is_some_and(|it| {
                it != LISTS
                    && is_script(file_name(it))
                    && !is_library_path(it)
                    && !is_of_a_framework(it)
            })
        });
        Self {
            top: read(&format!("{package}{LISTS}")),
            below: paths.iter().flat_map(|it| read(it)).collect(),
        }
    }

    pub(super) fn calls(&self) -> impl Iterator<Item = &Call> {
        self.top.iter().chain(&self.below)
    }

    pub(super) fn is_a_project_with_tests(&self) -> bool {
        self.project().is_some() && self.calls().any(|it| ADDS_TESTS.is_match(&it.command))
    }

    fn project(&self) -> Option<&String> {
        let call = self.top.iter().find(|it| it.command == "project")?;
        call.arguments.first()
    }

    /// The options by which the project builds its ordinary tests.
    pub(super) fn test_options(&self) -> Vec<String> {
        let project = self.project().map_or("", String::as_str);
        let options = self.calls().filter(|it| it.command.ends_with("option"));
        let mut names: Vec<_> = (options.filter_map(|it| it.arguments.first()))
            .filter(|name| TEST_OPTION.is_match(name) && !OTHER_OPTION.is_match(name))
            .map(|name| name.replace("${PROJECT_NAME}", project))
            .filter(|name| !name.contains('$'))
            .collect();
        names.sort();
        names.dedup();
        names
    }

    /// Whether it may copy source files in a way that goes by whole seconds, or by other files.
    pub(super) fn copies_sources(&self) -> bool {
        pattern!(SOURCES = r"\.[ch](pp|xx|c|h)?$|(?i:include|headers?|\bsrc\b)");
        self.calls().any(|call| {
            let has = |word: &str| call.arguments.iter().any(|it| it.starts_with(word));
            let copies = match call.command.as_str() {
                "file" => has("COPY") || has("INSTALL"),
                "add_custom_command" => has("TARGET") && has("copy"),
                _ => false,
            };
            copies && call.arguments.iter().any(|it| SOURCES.is_match(it))
        })
    }
}

fn calls(text: &str) -> Vec<Call> {
    let (mut calls, mut name) = (Vec::<Call>::new(), "");
    let (mut brackets, mut branches) = (0_usize, 0_usize);
    for token in TOKEN.find_iter(text).map(|it| it.as_str()) {
        match (token, brackets) {
            _ if token.starts_with('#') => {}
            ("(", 0) => {
                let command = name.trim_start_matches('\u{feff}').to_lowercase();
                match command.as_str() {
                    "if" | "function" | "macro" => branches += 1,
                    "endif" | "endfunction" | "endmacro" => branches = branches.saturating_sub(1),
                    _ => {}
                }
                calls.push(Call {
                    command,
                    arguments: Vec::new(),
                    is_in_a_branch: branches > 0,
                });
                brackets = 1;
            }
            ("(", _) => brackets += 1,
            (")", _) => brackets = brackets.saturating_sub(1),
            (_, 0) => name = token,
            _ => {
                if let Some(call) = calls.last_mut() {
                    call.arguments.push(token.trim_matches('"').to_owned());
                }
            }
        }
    }
    calls
}

#[cfg(test)]
mod tests {
    use darner_domain::MemoryTree;

    use super::*;

    fn lists(files: &[(&str, &str)]) -> Lists {
        Lists::read(&MemoryTree::of(files), "")
    }

    #[test]
    fn only_a_projects_own_tests_count() {
        let top = (LISTS, "PROJECT(shop) # add_test(a)\n#[[\nadd_test(b)\n]]");
        let with = |path| lists(&[top, (path, "add_test(NAME c COMMAND c)")]);
        assert!(with("tests/CMakeLists.txt").is_a_project_with_tests());
        assert!(!with("third_party/zip/CMakeLists.txt").is_a_project_with_tests());
        assert!(!lists(&[(LISTS, "add_test(a a)")]).is_a_project_with_tests());
    }

    #[test]
    fn the_options_for_ordinary_tests_are_told_from_others() {
        let names = "SHOP_BUILD_TESTS ${PROJECT_NAME}_TESTING JSON_BuildTests ENABLE_UNIT_TESTS \
                     SHOP_FUZZ_TESTS DISABLE_TESTS SHOP_NO_BUILD_TESTS INSTALL_GTEST USE_LATEST";
        let options = names
            .split(' ')
            .map(|it| format!("option({it} \"(a)\" OFF)\n"));
        let text = format!("project(shop C)\n{}", String::from_iter(options));
        assert_eq!(
            lists(&[(LISTS, &text)]).test_options().join(" "),
            "ENABLE_UNIT_TESTS JSON_BuildTests SHOP_BUILD_TESTS shop_TESTING"
        );
    }
}
