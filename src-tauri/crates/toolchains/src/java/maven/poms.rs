//! What the POMs of a package say, as far as that can be read without running Maven.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use darner_domain::content_id;
use darner_sandbox::host;
use roxmltree::{Document, Node};

use crate::site::Site;

#[derive(Default)]
pub(super) struct Poms {
    /// Folders of the root module and those it lists, in any profile; in the form of `Site::package`.
    pub(super) modules: BTreeSet<String>,
    plugins: BTreeSet<String>,
    /// Whether one of them gives the tests' JVM options, variables or a folder.
    pub(super) configure_the_jvm: bool,
    /// Where a local repository keeps each declared dependency.
    dependencies: BTreeSet<PathBuf>,
    /// Of those, the ones that a module needs in every profile.
    direct: BTreeSet<PathBuf>,
    /// The modules' own `artifactId`s.
    artifacts: BTreeSet<String>,
}

impl Poms {
    pub(super) fn read(site: &Site<'_>) -> Self {
        let mut poms = Self::default();
        poms.add(site, "");
        poms
    }

    fn add(&mut self, site: &Site<'_>, module: &str) {
        let Some(xml) = site.text(&format!("{module}pom.xml")) else {
            return;
        };
        let is_new = self.modules.insert(module.to_owned());
        let Some(pom) = Document::parse(&xml).ok().filter(|_| is_new) else {
            return;
        };
        let project = pom.root_element();
        self.artifacts
            .extend(child(project, "artifactId").map(str::to_owned));
        let lists = project
            .children()
            .filter(|it| it.has_tag_name("dependencies"));
        self.direct.extend(
            lists
                .flat_map(|it| it.children())
                .filter_map(place_in_repository),
        );
        for node in pom.descendants() {
            match node.tag_name().name() {
                "module" | "subproject" => {
                    let listed = node.text().unwrap_or_default().trim();
                    let folder = Path::new(module).join(listed.trim_end_matches("pom.xml"));
                    self.add(site, &format!("{}/", host::normalized(&folder).display()));
                }
                "argLine"
                | "systemProperties"
                | "systemPropertyVariables"
                | "systemPropertiesFile"
                | "environmentVariables"
                | "workingDirectory" => self.configure_the_jvm = true,
                "plugin" => self
                    .plugins
                    .extend(child(node, "artifactId").map(str::to_owned)),
                "dependency" | "parent" => self.dependencies.extend(place_in_repository(node)),
                _ => {}
            }
        }
    }

    pub(super) fn has_plugin(&self, artifact: &str) -> bool {
        self.plugins.contains(artifact)
    }

    /// The `artifactId`s of which no repository has a version.
    pub(super) fn lacking(&self, repositories: &[&Path]) -> Vec<String> {
        let has_a_version = |folder: PathBuf| {
            let mut files = host::names_in(&folder)
                .into_iter()
                .flat_map(|it| host::names_in(&folder.join(it)));
            files.any(|it| it.ends_with(".pom"))
        };
        self.direct
            .iter()
            .filter(|place| !place.to_string_lossy().contains("${"))
            .filter(|place| !repositories.iter().any(|it| has_a_version(it.join(place))))
            .filter_map(|place| Some(place.file_name()?.to_str()?.to_owned()))
            .filter(|artifact| !self.artifacts.contains(artifact))
            .collect()
    }

    /// Releases never change, but `mvn install` replaces a snapshot under the same version.
    pub(super) fn snapshots_in(&self, repository: &Path) -> BTreeMap<String, String> {
        let mut stamps = Vec::new();
        for folder in self.dependencies.iter().map(|place| repository.join(place)) {
            let versions = host::names_in(&folder).into_iter();
            let snapshots = versions.filter(|version| version.ends_with("-SNAPSHOT"));
            stamps.extend(snapshots.map(|version| host::stamp(&folder.join(version))));
        }
        let digest = (!stamps.is_empty()).then(|| content_id(stamps));
        digest
            .map(|digest| ("maven snapshots".to_owned(), digest))
            .into_iter()
            .collect()
    }
}

fn place_in_repository(dependency: Node<'_, '_>) -> Option<PathBuf> {
    let parts = child(dependency, "groupId")?.split('.');
    let place: PathBuf = parts.chain([child(dependency, "artifactId")?]).collect();
    place.is_relative().then_some(place)
}

fn child<'a>(node: Node<'a, '_>, name: &str) -> Option<&'a str> {
    let child = node.children().find(|child| child.has_tag_name(name))?;
    child.text().map(str::trim)
}
