//! Puts numbered probes into sources, so that a test run tells which of the original lines it ran.

use darner_domain::SourceTree;
use darner_sandbox::Shell;
use darner_syntax::{Placement, first_syntax_error, is_library_path, probe_sites, surround};

use crate::coverage::{Lines, distance};

/// A larger file is generated.
const LARGEST_SOURCE: usize = 512 << 10;

/// The lines that each probe stands for, by its number.
#[derive(Default)]
pub(crate) struct Probes {
    paths: Vec<String>,
    /// Each with the position of its file in `paths`.
    lines: Vec<(usize, Vec<u32>)>,
}

impl Probes {
    /// The source with probes. `call` gives the expression that is the probe of a number.
    pub(crate) fn insert(
        &mut self,
        path: &str,
        source: &[u8],
        call: impl Fn(usize) -> String,
    ) -> Option<Vec<u8>> {
        let sites = probe_sites(path, source);
        let mut insertions = Vec::new();
        for (site, number) in sites.iter().zip(self.lines.len()..) {
            let call = call(number);
            let (before, after) = match site.placement {
                Placement::Before => (format!("{call}; "), String::new()),
                Placement::After if source[..site.bytes.end].ends_with(b";") => {
                    (String::new(), format!(" {call};"))
                }
                Placement::After => (String::new(), format!("; {call};")),
                Placement::Braced => (format!("{{ {call}; "), " }".to_owned()),
                Placement::Expression => (format!("({call}, "), ")".to_owned()),
            };
            insertions.push((site.bytes.clone(), before, after));
        }
        let probed = surround(source, insertions);
        if sites.is_empty() || first_syntax_error(path, &probed).is_some() {
            return None;
        }
        let file = self.paths.len();
        self.paths.push(path.to_owned());
        self.lines
            .extend(sites.into_iter().map(|site| (file, site.lines)));
        Some(probed)
    }

    pub(crate) fn count(&self) -> usize {
        self.lines.len()
    }

    pub(crate) fn lines(&self, hit: impl IntoIterator<Item = usize>) -> Lines {
        let mut lines = Lines::new();
        for (file, own) in hit.into_iter().filter_map(|number| self.lines.get(number)) {
            lines
                .entry(self.paths[*file].clone())
                .or_default()
                .extend(own);
        }
        lines
    }
}

/// The wanted files with their contents, those nearest to `near` first. In a large repository it
/// ends early, to leave most of the time for the tests.
pub(crate) fn sources<'a>(
    shell: &'a Shell<'a>,
    near: &[String],
    is_wanted: impl Fn(&str) -> bool,
) -> impl Iterator<Item = (String, Vec<u8>)> + 'a {
    let mut paths = shell.tree().paths();
    paths.retain(|path| is_wanted(path) && !is_library_path(path));
    paths.sort_by_cached_key(|path| distance(path, near));
    let reserved = shell.time_left() * 2 / 3;
    paths
        .into_iter()
        .take_while(move |_| shell.time_left() > reserved && shell.check_cancel().is_ok())
        .filter_map(|path| Some((path.clone(), shell.tree().file(&path)?.bytes)))
        .filter(|(_, bytes)| bytes.len() <= LARGEST_SOURCE)
}
