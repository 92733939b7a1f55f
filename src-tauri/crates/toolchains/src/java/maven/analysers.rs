//! The Maven plugins that run analysers.

use super::super::analysis::{Kind, Plugin};
use super::{Maven, output};
use crate::adapter::Analyser;
use crate::site::Site;
use darner_domain::Mention;

pub(super) struct MavenAnalyser {
    kind: Kind,
    pub(super) plugin: &'static str,
    pub(super) arguments: &'static [&'static str],
    reports: &'static str,
}

pub(super) const ANALYSERS: [MavenAnalyser; 2] = [
    MavenAnalyser {
        kind: Kind::Pmd,
        plugin: "maven-pmd-plugin",
        arguments: &[
            "-DlinkXRef=false",
            "test-compile",
            "org.apache.maven.plugins:maven-pmd-plugin:pmd",
        ],
        reports: "**/target/pmd.xml",
    },
    MavenAnalyser {
        kind: Kind::SpotBugs,
        plugin: "spotbugs-maven-plugin",
        arguments: &[
            "-Dspotbugs.fork=false",
            "test-compile",
            "com.github.spotbugs:spotbugs-maven-plugin:spotbugs",
        ],
        reports: "**/target/spotbugsXml.xml",
    },
];

pub(super) fn of(maven: &Maven, site: &Site<'_>) -> Vec<Box<dyn Analyser>> {
    let connected = |analyser: MavenAnalyser| -> Box<dyn Analyser> {
        let command = maven
            .offline_with(maven.launcher.program())
            .args(analyser.arguments.iter().copied());
        let advice = format!(
            "Add {} to pom.xml, and run {prepare}.",
            analyser.plugin,
            prepare = Mention::Prepare
        );
        Box::new(Plugin {
            kind: analyser.kind,
            missing: (!maven.poms.has_plugin(analyser.plugin)).then_some(advice),
            command: Box::new(move |_| Ok(command.clone())),
            reports: analyser.reports,
            reason: output::reason,
            base: site.tree.clone(),
        })
    };
    ANALYSERS.map(connected).into()
}
