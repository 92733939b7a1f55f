//! Who has a defect, and what people say of it.

use std::collections::HashMap;
use std::path::Path;

use darner_domain::{
    Defect, DefectId, DefectRecord, Error, ErrorCode, MemoryTree, News, Result, SourceTree, Story,
    content_id, is_assigned_to,
};
use darner_locate::Withheld;
use darner_repair::trees_of;

use super::Team;
use crate::context::RepositoryContext;
use crate::queue::Queue;

const LONGEST_COMMENT: usize = 20_000;
const LONGEST_NAME: usize = 200;
/// The first that is there counts.
const CODEOWNERS: [&str; 4] = [
    ".github/CODEOWNERS",
    "CODEOWNERS",
    "docs/CODEOWNERS",
    ".gitlab/CODEOWNERS",
];

#[derive(Clone, Debug, serde::Deserialize, ts_rs::TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Assignee {
    Named {
        name: String,
    },
    Me,
    /// Of the file that its best patch changes, or else of its likeliest cause.
    Owners,
    Nobody,
}

impl RepositoryContext {
    pub(crate) fn me(&self) -> String {
        let address = || {
            Some(
                self.checkout
                    .user()?
                    .rsplit_once('<')?
                    .1
                    .trim_end_matches('>')
                    .to_owned(),
            )
        };
        self.settings
            .team
            .me
            .clone()
            .or_else(address)
            .unwrap_or_default()
    }
}

impl Team<'_> {
    /// The part of `queue` that is `assignee`'s.
    pub fn queue_of(
        &self,
        folder: Option<&Path>,
        with_closed: bool,
        assignee: &Assignee,
    ) -> Result<Vec<Defect>> {
        let (mut defects, mut names) = (Queue(self).queue(folder, with_closed)?, HashMap::new());
        defects.retain(|defect| {
            let me = || {
                self.connect(Path::new(&defect.repository.path))
                    .map(|it| it.me())
                    .unwrap_or_default()
            };
            match (assignee, &defect.discussion.assignee) {
                (Assignee::Named { name }, Some(to)) => is_assigned_to(to, name),
                (Assignee::Me, Some(to)) => is_assigned_to(
                    to,
                    names
                        .entry(defect.repository.path.clone())
                        .or_insert_with(me),
                ),
                (assignee, to) => matches!((assignee, to), (Assignee::Nobody, None)),
            }
        });
        Ok(defects)
    }

    pub fn assign(&self, id: &str, assignee: &Assignee) -> Result<Defect> {
        let defect = Queue(self).named_defect(id)?;
        let repo = self.connect(Path::new(&defect.repository.path))?;
        let to = match assignee {
            Assignee::Named { name } => Some(darner_domain::one_line(name)),
            Assignee::Me => Some(repo.me()),
            Assignee::Nobody => None,
            Assignee::Owners => Some(self.owners_of(&repo, &defect)?.ok_or_else(|| {
                Error::new(
                    ErrorCode::NotFound,
                    "No CODEOWNERS file names an owner for its code.",
                    "Assign it by name.",
                )
            })?),
        };
        if to
            .as_ref()
            .is_some_and(|it| it.is_empty() || it.len() > LONGEST_NAME)
        {
            return Err(Error::bad_input(
                "That is no name to assign it to.",
                "Give a handle or an address; for yourself, set `me` under [team].",
            ));
        }
        self.tell_the_team(&repo, &defect.id, News::Assignment { to })?;
        Queue(self).cached_defect(&defect.id)
    }

    pub fn comment(&self, id: &str, text: &str) -> Result<Defect> {
        let defect = Queue(self).named_defect(id)?;
        if text.trim().is_empty() || text.len() > LONGEST_COMMENT {
            return Err(Error::bad_input(
                "A comment takes from 1 to 20,000 bytes.",
                "Write it again.",
            ));
        }
        let repo = self.connect(Path::new(&defect.repository.path))?;
        self.tell_the_team(
            &repo,
            &defect.id,
            News::Comment {
                text: text.trim().to_owned(),
            },
        )?;
        Queue(self).cached_defect(&defect.id)
    }

    /// After a repair: to whoever is on call if it needs a confirmation, or else to its owners. A person's choice stays.
    pub(crate) fn assign_by_rule(
        &self,
        repo: &RepositoryContext,
        defect: &DefectRecord,
        on_call: Option<&String>,
    ) -> Result<()> {
        let Some(table) = repo.settings.sync.get(&repo.repository.path) else {
            return Ok(());
        };
        if Story::of(
            &self
                .store
                .records_about(&defect.repository.id, &defect.id)?,
        )
        .assignment()
        .is_some()
        {
            return Ok(());
        }
        let owners = table
            .codeowners
            .then(|| self.owners_of(repo, defect))
            .transpose()?
            .flatten();
        let to = on_call.cloned().or(owners);
        to.map_or(Ok(()), |to| {
            self.tell_the_team(repo, &defect.id, News::Assignment { to: Some(to) })
        })
    }

    /// It is kept here whether or not the repository syncs.
    fn tell_the_team(
        &self,
        repo: &RepositoryContext,
        defect_id: &DefectId,
        news: News,
    ) -> Result<()> {
        self.add_news(repo, defect_id, news)?;
        let _alone = self.home.lock(&content_id(["team", &repo.repository.id]))?;
        self.settle(repo, true).map(drop)
    }

    fn owners_of(&self, repo: &RepositoryContext, defect: &DefectRecord) -> Result<Option<String>> {
        let tree = repo.checkout.committed(&repo.objects)?.tree;
        let mut candidates = Queue(self).scored_candidates(defect)?;
        darner_domain::rank(&mut candidates);
        let trees = candidates
            .first()
            .and_then(|it| trees_of(&repo.objects, it).ok()?);
        let changed = trees
            .map(|(base, patched)| base.changed_paths(&patched))
            .transpose()?
            .unwrap_or_default();
        let code = changed
            .into_iter()
            .filter(|it| !darner_syntax::is_test_path(it));
        let suspects = defect.suspects.iter().map(|it| it.file.clone());
        let file = code
            .chain(suspects)
            .chain(
                defect
                    .symptoms
                    .failures
                    .iter()
                    .filter_map(|it| it.file.clone())
                    // Who owns a test says little of who owns the fault.
                    .filter(|it| !darner_syntax::is_test_path(it)),
            )
            .next();
        Ok(CODEOWNERS
            .iter()
            .find_map(|it| tree.text(it))
            .zip(file)
            .and_then(|(rules, file)| owners_in(&rules, &file)))
    }
}

/// The last rule that fits wins, also one that names nobody.
fn owners_in(rules: &str, path: &str) -> Option<String> {
    let owners = |line: &str| {
        let line = line.trim_start_matches('\u{feff}').replace("\\ ", "?");
        let mut words = line
            .split_whitespace()
            .take_while(|it| !it.starts_with('#'));
        let pattern = words.next().filter(|it| !it.starts_with(['[', '^']))?;
        let covers = |path| {
            Withheld::new(&MemoryTree::default(), &[pattern.to_owned()])
                .is_ok_and(|it| it.covers(path))
        };
        // Unlike in .gitignore, `docs/*` leaves out the folders below.
        let is_too_deep = pattern.ends_with("/*")
            && path
                .rsplit_once('/')
                .is_some_and(|(folder, _)| covers(folder));
        (covers(path) && !is_too_deep).then(|| Vec::from_iter(words).join(" "))
    };
    rules
        .lines()
        .rev()
        .find_map(owners)
        .filter(|it| !it.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_rule_that_fits_names_the_owners() {
        let rules = "# All\r\n* @all\r\n[Section]\n*.go @go @ops # both\n/docs/* @docs\n/vendor/\nmy\\ app/ @app\n";
        let owners = [
            "a.py",
            "x/a.go",
            "docs/a.md",
            "docs/deep/a.md",
            "vendor/a.go",
            "my app/a.py",
        ]
        .map(|it| owners_in(rules, it).unwrap_or_default());
        assert_eq!(owners, ["@all", "@go @ops", "@docs", "@all", "", "@app"]);
    }
}
