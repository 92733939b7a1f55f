//! The user's Maven settings and local repository, without credentials.

use std::path::{Path, PathBuf};

use darner_domain::pattern;
use darner_sandbox::{Needs, host};
use roxmltree::{Document, Node};

use crate::site::{Site, may_pass};

pattern!(USER_IN_URL = r"://[^/<\s]*@");

/// Everything but these may hold a secret: servers do.
const KEPT: [&str; 5] = [
    "mirrors",
    "proxies",
    "profiles",
    "activeProfiles",
    "pluginGroups",
];
const SECRET: [&str; 2] = ["username", "password"];

pub(super) struct Settings {
    pub(super) repository: PathBuf,
    pub(super) needs: Needs,
}

impl Settings {
    /// Mirrors are kept even offline: Maven takes an artifact only from the source that it came from.
    pub(super) fn read(site: &Site<'_>, installation: Option<&Path>) -> Self {
        let folder = host::home().join(".m2");
        let global =
            installation.and_then(|home| home.join("conf/settings.xml").canonicalize().ok());
        let mut repository = repository_in_options();
        let mut needs = Needs::default();
        for file in [folder.join("settings.xml")].into_iter().chain(global) {
            if let Ok(bytes) = std::fs::read(&file) {
                let xml = String::from_utf8_lossy(&bytes);
                repository = repository.or_else(|| paths_in(&xml, "localRepository").pop());
                let may_pass = |name: &str, value: &str| may_pass(site, name, value);
                needs.inherit_file(file, without_credentials(&xml, &may_pass));
            }
        }
        let toolchains = folder.join("toolchains.xml");
        let listed = std::fs::read_to_string(&toolchains).unwrap_or_default();
        needs.read.extend(paths_in(&listed, "jdkHome"));
        needs.read.insert(toolchains);
        Self {
            repository: repository.unwrap_or_else(|| folder.join("repository")),
            needs,
        }
    }
}

fn repository_in_options() -> Option<PathBuf> {
    let options = ["MAVEN_ARGS", "MAVEN_OPTS"].map(|name| std::env::var(name).unwrap_or_default());
    let mut words = options
        .iter()
        .flat_map(|options| options.split_whitespace());
    let named = words.find_map(|word| word.strip_prefix("-Dmaven.repo.local="));
    named.map(PathBuf::from).filter(|path| path.is_absolute())
}

fn paths_in(xml: &str, element: &str) -> Vec<PathBuf> {
    let Ok(document) = Document::parse(xml) else {
        return Vec::new();
    };
    let home = host::home().display().to_string();
    let named = document
        .descendants()
        .filter(|node| node.has_tag_name(element));
    named
        .filter_map(|node| node.text())
        .map(|text| {
            text.trim()
                .replace("${user.home}", &home)
                .replace("${env.HOME}", &home)
        })
        .map(PathBuf::from)
        .filter(|path| path.is_absolute())
        .collect()
}

/// Decides on a property of a profile, by its name and value.
type MayPass<'a> = &'a dyn Fn(&str, &str) -> bool;

fn without_credentials(xml: &str, may_pass: MayPass<'_>) -> String {
    let kept = Document::parse(xml).map(|document| {
        let sections = document.root_element().children();
        sections
            .filter(|section| KEPT.contains(&section.tag_name().name()))
            .map(|node| written(node, may_pass))
            .collect::<String>()
    });
    format!("<settings>{}</settings>\n", kept.unwrap_or_default())
}

/// Without comments, which often hold an old password.
fn written(node: Node<'_, '_>, may_pass: MayPass<'_>) -> String {
    let name = node.tag_name().name();
    let is_property = node
        .parent()
        .is_some_and(|it| it.has_tag_name("properties"));
    let is_kept = || !is_property || may_pass(name, node.text().unwrap_or_default());
    if node.is_text() {
        let text = USER_IN_URL.replace_all(node.text().unwrap_or_default(), "://");
        darner_redact::redact(&text)
            .replace('&', "&amp;")
            .replace('<', "&lt;")
    } else if node.is_element() && !SECRET.contains(&name) && is_kept() {
        let inside: String = node
            .children()
            .map(|node| written(node, may_pass))
            .collect();
        format!("<{name}>{inside}</{name}>")
    } else {
        String::new()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn routes_stay_and_credentials_go() {
        let settings = "<settings xmlns='http://maven.apache.org/SETTINGS/1.0.0'>\
            <servers><server><id>a</id><password>hunter2</password></server></servers>\
            <mirrors><!-- hunter2 --><mirror><url>https://me:hunter2@a.example/m</url></mirror></mirrors>\
            <proxies><proxy><host>b.example</host><password>hunter2</password></proxy></proxies>\
            <profiles><profile><properties><pin>hunter2</pin><strict>true</strict></properties></profile></profiles>\
            </settings>";
        assert_eq!(
            without_credentials(settings, &|name, _| name == "strict"),
            "<settings><mirrors><mirror><url>https://a.example/m</url></mirror></mirrors>\
            <proxies><proxy><host>b.example</host></proxy></proxies>\
            <profiles><profile><properties><strict>true</strict></properties></profile></profiles></settings>\n"
        );
        assert_eq!(
            without_credentials("<settings>hunter2", &|_, _| true),
            "<settings></settings>\n"
        );
    }
}
