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

/// The folder of the package's one `manage.py`, which may lie one level down.
pub(super) fn django_folder<'a>(site: &'a Site<'_>) -> Option<&'a str> {
    let is_django = |file: &&str| site.text(file).is_some_and(|it| it.contains("django"));
    if site.has("manage.py") {
        return is_django(&"manage.py").then_some("");
    }
    let inner = site
        .files()
        .filter(|it| it.ends_with("/manage.py"))
        .filter(is_django);
    let mut folders = inner
        .filter_map(|it| it.strip_suffix("/manage.py"))
        .filter(|folder| {
            // A library keeps a sample project in such a folder.
            let holds_tests = test_files(site).all(|it| it.starts_with(&format!("{folder}/")));
            holds_tests && !folder.contains('/')
        });
    folders.next()
}

/// Whether pytest is told where Django's settings are.
pub(super) fn uses_pytest_django(site: &Site<'_>) -> bool {
    let says = |file: &str, words: &[&str]| {
        (site.text(file)).is_some_and(|text| words.iter().any(|it| text.contains(it)))
    };
    let settings = [
        "pytest.ini",
        "pytest.toml",
        "pyproject.toml",
        "setup.cfg",
        "tox.ini",
    ];
    let names_settings = |file: &&str| says(file, &["DJANGO_SETTINGS_MODULE", "--ds"]);
    let mut conftests = site.files().filter(|file| file.ends_with("conftest.py"));
    configures_pytest(site) && settings.iter().any(names_settings)
        || conftests.any(|file| {
            says(
                file,
                &[
                    "django.setup(",
                    "settings.configure(",
                    "DJANGO_SETTINGS_MODULE",
                ],
            )
        })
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
                || super::lock::FILES.into_iter().any(is_locked)
        })
        .collect()
}
