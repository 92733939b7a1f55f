//! Follows the folder in which a log's commands run, since their paths are relative to it.

use darner_domain::pattern;

#[derive(Default)]
pub(super) struct WorkingFolder {
    /// Of the shell, or of the task that a whole stream belongs to.
    shell: Option<String>,
    /// What the latest tool has said of itself: a path, or its package's name.
    tool: Option<String>,
}

impl WorkingFolder {
    pub(super) fn of_task(name: &str) -> Self {
        Self {
            shell: Some(name.to_owned()),
            tool: None,
        }
    }

    pub(super) fn current(&self) -> Option<String> {
        self.tool.clone().or_else(|| self.shell.clone())
    }

    pub(super) fn notice(&mut self, line: &str) {
        pattern!(
            ANY = r"^(?:[>$+] |\+\+ |Run |rootdir: | RUN |[a-z0-9-]*make|ninja: |Running in |in directory: |\[INFO\] --- | +working-directory: )"
        );
        if !ANY.is_match(line) {
            return;
        }
        let moved = pattern!(r#"^(?:\$|\++|Run) \(?(?:cd|pushd) ["']?([^\s"';&)]+)"#);
        let step = pattern!(r"^(?:Running in|in directory:| +working-directory:) (\S+)$");
        let announced = pattern!(concat!(
            r"^> \S+@\S* \S+ (\S.*)|^> (@?[^\s@]+)@\S* \S+$|^rootdir: ([^,]+)|^ RUN +v\S+ (.+)",
            r"|: Entering directory [`'‘](.+)['’]|^\[INFO\] --- .* @ (\S+) ---|^> Task :(\S+):[^\s:]+",
        ));
        let is_over = pattern!(r"^(?:\$|\++) |: Leaving directory |^> Task :");
        if let Some(found) = moved.captures(line) {
            let (to, from) = (&found[1], self.shell.take());
            let from = from.filter(|_| !to.starts_with('/'));
            self.shell = Some(from.map_or_else(|| to.to_owned(), |from| format!("{from}/{to}")))
                .filter(|_| !to.starts_with(['$', '-', '~']));
            self.tool = None;
        } else if let Some(found) = step.captures(line) {
            (self.shell, self.tool) = (Some(found[1].to_owned()), None);
        } else if let Some(found) = announced.captures(line) {
            let folder = found.iter().flatten().last().map_or("", |it| it.as_str());
            self.tool = Some(match line.starts_with("> Task") {
                true => folder.replace(':', "/"),
                false => folder.to_owned(),
            });
        } else if is_over.is_match(line) {
            self.tool = None;
        }
    }
}
