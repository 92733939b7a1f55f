//! Reads a user's command, such as `cmake -B build && cmake --build build && ctest --test-dir build`.

use crate::words::{commands, plain_words};

/// Those of `ctest` that take a value and are passed on.
const VALUED: &str = "-R -E -L -LE -j --tests-regex --exclude-regex --label-regex --label-exclude \
    --parallel --timeout";
/// These only change what is printed, or would leave tests out.
const DROPPED: &str = "--output-on-failure --progress --stop-on-failure --no-tests=error -V -VV \
    --verbose --extra-verbose -Q --quiet";

#[derive(Debug, Default, PartialEq)]
pub(super) struct UserCommand {
    /// Its build folder.
    pub(super) folder: Option<String>,
    /// Each as `NAME=VALUE` or `NAME:TYPE=VALUE`.
    pub(super) definitions: Vec<String>,
    pub(super) configure_preset: Option<String>,
    pub(super) test_preset: Option<String>,
    pub(super) ctest: Vec<String>,
}

impl UserCommand {
    /// `None` if it has a step or a flag that the adapter would not carry out.
    pub(super) fn parse(line: &str) -> Option<Self> {
        let (mut command, mut has_tested) = (Self::default(), false);
        for step in commands(line) {
            let words = plain_words(&step.join(" ")).filter(|_| !has_tested)?;
            let words = Vec::from_iter(words.iter().map(String::as_str));
            match words.as_slice() {
                ["mkdir", ..] => {}
                ["cd", folder] if command.folder.as_deref().is_none_or(|it| it == *folder) => {
                    command.folder = Some((*folder).to_owned());
                }
                ["cmake", "--build", rest @ ..] => builds_everything(rest)?,
                ["make" | "ninja", rest @ ..] if rest.iter().all(|it| it.starts_with("-j")) => {}
                ["cmake", rest @ ..] => command.read_configuring(rest)?,
                ["ctest", rest @ ..] => {
                    command.read_testing(rest)?;
                    has_tested = true;
                }
                _ => return None,
            }
        }
        has_tested.then_some(command)
    }

    fn read_configuring(&mut self, words: &[&str]) -> Option<()> {
        let is_in_the_folder = self.folder.is_some();
        let source = if is_in_the_folder { ".." } else { "." };
        let mut words = words.iter().copied();
        while let Some(word) = words.next() {
            let (flag, value) = match word.split_at_checked(2) {
                _ if word == source || word == "--fresh" => continue,
                _ if word == "--preset" => ("--preset", words.next()?),
                _ if word.starts_with("--") => word.split_once('=')?,
                Some((flag, "")) => (flag, words.next()?),
                parts => parts?,
            };
            match flag {
                "-D" => self.definitions.push(value.to_owned()),
                "-B" if !is_in_the_folder => self.folder = Some(value.to_owned()),
                "--preset" if !is_in_the_folder => self.configure_preset = Some(value.to_owned()),
                "-S" if value == source => {}
                "-G" => {}
                _ => return None,
            }
        }
        Some(())
    }

    fn read_testing(&mut self, words: &[&str]) -> Option<()> {
        let is_among = |list: &str, word: &str| list.split_whitespace().any(|it| it == word);
        let mut words = words.iter().copied();
        while let Some(word) = words.next() {
            let (flag, value) = match word.strip_prefix("-j").filter(|it| !it.is_empty()) {
                _ if is_among(DROPPED, word) => continue,
                Some(count) => ("-j", count),
                None => word
                    .split_once('=')
                    .or_else(|| Some((word, words.next()?)))?,
            };
            match flag {
                "--test-dir" if value == "." => {}
                "--test-dir" => self.folder = Some(value.to_owned()),
                "--preset" => self.test_preset = Some(value.to_owned()),
                "-C" | "--build-config" => self.ctest.extend(["-C", value].map(str::to_owned)),
                _ if is_among(VALUED, flag) => self.ctest.extend([flag, value].map(str::to_owned)),
                _ => return None,
            }
        }
        Some(())
    }
}

/// A chosen target or configuration may do anything.
fn builds_everything(words: &[&str]) -> Option<()> {
    let chooses = |it: &&str| ["-t", "--"].contains(it) || it.starts_with("--target");
    (!words.iter().any(chooses)).then_some(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_is_read_only_if_all_of_it_is_understood() {
        let line = "cmake -S . -B out -G Ninja -DA=1 -D 'B=x y' && cmake --build out -j && \
                    ctest --test-dir out --output-on-failure -j4 -LE slow";
        let read = UserCommand::parse(line).unwrap();
        assert_eq!(read.folder.as_deref(), Some("out"));
        assert_eq!(read.definitions, ["A=1", "B=x y"]);
        assert_eq!(read.ctest, ["-j", "4", "-LE", "slow"]);
        let classic = UserCommand::parse("mkdir -p b && cd b && cmake .. && make && ctest");
        assert_eq!(classic.unwrap().folder.as_deref(), Some("b"));
        for other in [
            "make",
            "ctest && ./lint",
            "ctest --repeat until-pass:3",
            "cmake -S lib -B b && ctest",
            "cd lib && cmake -B b && ctest",
            "cmake --build b --target check && ctest",
        ] {
            assert_eq!(UserCommand::parse(other), None, "{other}");
        }
    }
}
