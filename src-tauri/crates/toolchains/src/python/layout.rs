//! What the files of a Python package say about how to test it.

use crate::site::Site;

pub(super) fn test_files<'a>(site: &'a Site<'_>) -> impl Iterator<Item = &'a str> {
    site.files().filter(|path| {
        let name = path.rsplit('/').next().unwrap_or(path);
        let is_fixture = path
            .split('/')
            .any(|part| ["fixtures", "testdata", "vendor"].contains(&part));
        !is_fixture
            && !darner_syntax::is_library_path(path)
            && (name.starts_with("test") && name.ends_with(".py") || name.ends_with("_test.py"))
    })
}

pub(super) fn configures_pytest(site: &Site<'_>) -> bool {
    let says = |file, section| site.text(file).is_some_and(|text| text.contains(section));
    site.has("pytest.ini")
        || site.has("pytest.toml")
        || says("pyproject.toml", "[tool.pytest")
        || says("setup.cfg", "[tool:pytest]")
        || says("tox.ini", "[pytest]")
}

/// Whether unittest would miss tests, or fail to import them.
pub(super) fn needs_pytest(site: &Site<'_>) -> bool {
    let mut texts = test_files(site)
        .filter_map(|file| site.text(file))
        .peekable();
    let is_pytest_style = |text: String| {
        text.contains("import pytest")
            || text.lines().any(|line| {
                line.starts_with("def test")
                    || line.starts_with("class Test") && !line.contains('(')
            })
    };
    texts.peek().is_none() || texts.any(is_pytest_style)
}

/// unittest looks only inside packages, so a plain folder of tests has to be named.
pub(super) fn discovery_arguments(site: &Site<'_>) -> Vec<String> {
    let is_plain_folder = |folder: &&str| {
        test_files(site).any(|file| file.starts_with(&format!("{folder}/")))
            && !site.has(&format!("{folder}/__init__.py"))
    };
    let start = ["tests", "test"].into_iter().find(is_plain_folder);
    let suffixed = test_files(site).all(|file| file.ends_with("_test.py"));
    let mut arguments = vec!["discover"];
    arguments.extend(start.into_iter().flat_map(|folder| ["-s", folder]));
    arguments.extend(
        suffixed
            .then_some(["-p", "*_test.py"])
            .into_iter()
            .flatten(),
    );
    arguments.into_iter().map(str::to_owned).collect()
}

/// The folders below this one that pytest should be started in separately: those with their own
/// environment or lock file, or all that have a manifest when this folder has none.
pub(super) fn independent_packages(site: &Site<'_>) -> Vec<String> {
    let manifests = super::PYTHON.manifests;
    let is_project = manifests.iter().any(|manifest| site.has(manifest));
    let folders = site.files().filter_map(|path| {
        let (folder, name) = path.rsplit_once('/')?;
        manifests.contains(&name).then(|| format!("{folder}/"))
    });
    folders
        .filter(|folder| {
            let is_locked = |lock| site.has(&format!("{folder}{lock}"));
            !is_project
                || site.folder().join(folder).join(".venv/pyvenv.cfg").exists()
                || ["uv.lock", "poetry.lock"].into_iter().any(is_locked)
        })
        .collect()
}
