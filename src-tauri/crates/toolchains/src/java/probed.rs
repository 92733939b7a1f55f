//! Puts probes into the sandbox's copy of the sources, and makes each test method end with a record
//! of those that were hit. That needs no agent, and nothing of the test framework.

use darner_domain::{Result, file_name, pattern};
use darner_sandbox::Shell;
use darner_syntax::{Kind, Source, is_test_path, surround};

use super::sources::{Sources, module_and_class, package_of};
use crate::probes::{Probes, sources};

/// A line for each record: `CLASS::METHOD` and the probes' numbers. Set-up has no method's name.
pub(super) const LOG: &str = "probes.log";
/// Begins the names of the files that JVMs map.
pub(super) const FLAGS: &str = "probes-";

pattern!(PACKAGE = r"(?m)^\s*package\s+([\w.]+)\s*;");
// These match a method's head, up to the end of its name.
pattern!(
    TEST = r"@(?:\w+\.)*(?:\w*Test|TestTemplate|Theory|Property)\b|\bpublic\s+void\s+test\w*$"
);
pattern!(
    FIXTURE = r"@(?:\w+\.)*(?:Before|After)(?:Each|All|Class|Method)?\b|\s(?:setUp|tearDown)$"
);
pattern!(STATIC = r"\bstatic\s");

pub(super) struct Probed {
    pub(super) probes: Probes,
    /// Every file that was changed.
    pub(super) paths: Vec<String>,
    /// Each as `MODULE/CLASS`.
    pub(super) test_classes: Vec<String>,
}

pub(super) fn install(shell: &Shell<'_>, failing: &[String]) -> Result<Probed> {
    let package = package_of(shell);
    let is_wanted = |path: &str| {
        path.starts_with(&package)
            && path.ends_with(".java")
            && !path
                .split('/')
                .any(|part| part == "resources" || part == "buildSrc")
    };
    let mut probes = Probes::default();
    let (mut changed, mut test_classes) = (Vec::new(), Vec::new());
    for (file, (path, source)) in sources(shell, &near(shell, failing), is_wanted).enumerate() {
        let helper = format!("DarnerProbes{file}");
        let is_test = is_test_path(&path);
        let probed = if is_test {
            let class = class_of(&path, &source);
            if class.contains("Test") {
                test_classes.push(format!("{}{class}", module_of(&path[package.len()..])));
            }
            with_records(&path, &source, &class, &helper)
        } else {
            probes.insert(&path, &source, |probe| format!("{helper}.hit({probe})"))
        };
        changed.extend(probed.map(|probed| (path, probed, helper, is_test)));
    }
    let files: Vec<_> = changed
        .into_iter()
        .map(|(path, mut probed, helper, is_test)| {
            probed.extend(helper_class(shell, &helper, probes.count(), is_test).bytes());
            (path, probed)
        })
        .collect();
    shell.overwrite(&files)?;
    Ok(Probed {
        paths: files.into_iter().map(|(path, _)| path).collect(),
        probes,
        test_classes,
    })
}

/// The files of the failing tests, and where the code that they test would lie.
fn near(shell: &Shell<'_>, failing: &[String]) -> Vec<String> {
    let sources = Sources::of(shell);
    let files = failing.iter().filter_map(|test| {
        let (module, class) = module_and_class(test)?;
        sources.find(
            module,
            &format!("{}.java", class.split('$').next()?.replace('.', "/")),
        )
    });
    files
        .flat_map(|file| [file.to_owned(), file.replace("src/test/", "src/main/")])
        .collect()
}

fn module_of(path: &str) -> &str {
    match path.find("/src/").filter(|_| !path.starts_with("src/")) {
        Some(slash) => &path[..=slash],
        None => "",
    }
}

fn class_of(path: &str, source: &[u8]) -> String {
    let name = file_name(path).trim_end_matches(".java");
    match PACKAGE.captures(&String::from_utf8_lossy(source)) {
        Some(package) => format!("{}.{name}", &package[1]),
        None => name.to_owned(),
    }
}

fn with_records(path: &str, bytes: &[u8], class: &str, helper: &str) -> Option<Vec<u8>> {
    let source = Source::parse(path, bytes)?;
    let mut blocks = source.flow();
    blocks.retain(|node| node.kind == Kind::Block);
    let methods = source.nodes().iter().filter(|it| it.kind == Kind::Function);
    let bodies = methods.filter_map(|method| {
        let name = method.name.as_ref()?;
        let head = source.text(&(method.bytes.start..name.end));
        let recorded = match (FIXTURE.is_match(&head), TEST.is_match(&head)) {
            (true, _) => "".into(),
            (_, true) => source.text(name),
            _ => return None,
        };
        let owner = match STATIC.is_match(&head) {
            true => format!("\"{class}\""),
            false => "this.getClass().getName()".to_owned(),
        };
        let body = blocks.iter().find(|it| it.bytes.end == method.bytes.end)?;
        let after = format!(" finally {{ {helper}.record({owner}, \"{recorded}\"); }} }}");
        Some((body.bytes.clone(), "{ try ".to_owned(), after))
    });
    let bodies: Vec<_> = bodies.collect();
    (!bodies.is_empty()).then(|| surround(bytes, bodies))
}

fn helper_class(shell: &Shell<'_>, name: &str, probes: usize, records: bool) -> String {
    let literal = |report| serde_json::Value::from(shell.report_path(report)).to_string();
    include_str!("Probes.java.in")
        .replace(
            "$RECORD",
            if records {
                include_str!("record.java.in")
            } else {
                ""
            },
        )
        .replace("$CLASS", name)
        .replace("$COUNT", &probes.to_string())
        .replace("$FLAGS", &literal(FLAGS))
        .replace("$LOG", &literal(LOG))
}
