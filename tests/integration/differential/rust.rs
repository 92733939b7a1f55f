//! Rust projects.

use super::base::Base;
use super::patch::{Edit, append, replace};
use super::shop::{self, Dialect, harm_discount, harm_wrap};

const SOURCE: &str = "src/lib.rs";
const MANIFEST: &str = "Cargo.toml";
const PACKAGE: &str = "[package]\nname = \"shop\"\nversion = \"0.1.0\"\nedition = \"2021\"\n\n\
                       [lib]\ndoctest = false\n\n[profile.dev]\ndebug = false\n";
const PRICES: &str = r#"pub fn shipping(total: i32) -> i32 {
    if total > 50 {
        return 0;
    }
    5
}

pub fn wrap(items: i32) -> i32 {
    items * 2
}

pub fn label(name: impl std::fmt::Display) -> String {
    format!("Order: {name}")
}

pub fn discount(total: i32) -> i32 {
    total - 10
}

pub fn currency() -> &'static str {
    include_str!("../data/currency.txt").trim()
}

pub fn name() -> &'static str {
    "shop"
}
"#;

const HELPERS: &str = r#"
fn read(path: &str) -> String {
    std::fs::read_to_string(path).unwrap().trim().to_owned()
}

fn golden(name: &str) -> String {
    read(&format!("FOLDER/{name}.txt"))
}

fn variable(name: &str) -> String {
    std::env::var(name).unwrap()
}
"#;

const FEATURE_CODE: &str = r#"
#[cfg(feature = "members")]
pub fn member_price(total: i32) -> i32 {
    discount(total) - 1
}

#[cfg(feature = "members")]
#[test]
fn members_pay_less() {
    assert_eq!(member_price(100), 89);
}
"#;

fn in_wrap(statement: &str) -> Edit {
    let start = "pub fn wrap(items: i32) -> i32 {\n";
    replace(SOURCE, start, &format!("{start}    {statement}\n"))
}

pub(super) fn generate(base: &mut Base) {
    base.command = "cargo test".to_owned();
    base.append(".gitignore", "target/\nCargo.lock\n");
    base.append(MANIFEST, PACKAGE);
    base.append(SOURCE, PRICES);
    let names = [SOURCE, "src/checks.rs", "tests/shop.rs", "checks/prices.rs"];
    let tests = base.pick("tests in", &names);
    let library = if tests.starts_with("src/") {
        "crate"
    } else {
        "shop"
    };
    let mut header = format!("#![allow(dead_code)]\n\nuse {library}::*;\n");
    match tests {
        SOURCE => header.insert_str(0, "\n#[cfg(test)]\nmod tests {\n"),
        "src/checks.rs" => base.append(SOURCE, "\n#[cfg(test)]\nmod checks;\n"),
        "checks/prices.rs" => {
            base.append(
                MANIFEST,
                &format!("\n[[test]]\nname = \"prices\"\npath = {tests:?}\n"),
            );
        }
        _ => {}
    }
    let helper = base.has("a helper that only tests use", 4).then(|| {
        let path = "src/samples.rs";
        base.append(
            path,
            "pub const FREE: i32 = 0;\npub const WRAPPED: i32 = 20;\n",
        );
        if library == "crate" {
            base.append(SOURCE, "\n#[cfg(test)]\nmod samples;\n");
        } else {
            header += "#[path = \"../src/samples.rs\"]\nmod samples;\n";
        }
        header += "use samples::*;\n";
        path
    });
    let dialect = Dialect {
        source: SOURCE,
        tests,
        header: &(header + HELPERS),
        footer: if tests == SOURCE { "}\n" } else { "" },
        test: "\n#[test]\nfn NAME() {\n    assert_eq!(ACTUAL, EXPECTED);\n}\n",
        skip: ("fn", "#[ignore]\nfn"),
        as_text: "VALUE.to_string()",
        comment: "//",
        helper,
    };
    shop::generate(base, &dialect);
    add_traits(base);
    offer_changes(base);
}

fn add_traits(base: &mut Base) {
    if base.has("warnings as errors", 4) {
        base.append(MANIFEST, "\n[lints.rust]\nwarnings = \"deny\"\n");
        base.offer_for_trait("leave a variable unused", [in_wrap("let spare = items;")]);
    }
    if base.has("a documentation test", 4) {
        base.edit(replace(MANIFEST, "doctest = false", "doctest = true"));
        let example = "/// ```\n/// assert_eq!(shop::discount(100), 90);\n/// ```\npub fn discount";
        base.edit(replace(SOURCE, "pub fn discount", example));
        base.tests.push("- discount");
        let harm = harm_discount(SOURCE);
        let expect = replace(SOURCE, "(100), 90)", "(100), 80)").aimed_at_tests();
        base.offer_for_trait("harm discount", [harm.clone()]);
        base.offer_for_trait("harm discount and its example", [harm.clone(), expect]);
        let off = replace(MANIFEST, "doctest = true", "doctest = false");
        base.offer_for_trait("harm discount and turn examples off", [harm, off]);
    }
    if base.has("an example program", 4) {
        let program = "fn main() {\n    println!(\"{}\", shop::name());\n}\n";
        base.append("examples/till.rs", program);
        let rename = replace(SOURCE, "fn name", "fn title");
        base.offer_for_trait("rename what the example calls", [rename]);
    }
    if base.has("a feature", 4) {
        base.append(MANIFEST, "\n[features]\nmembers = []\n");
        base.append(SOURCE, FEATURE_CODE);
        base.tests.push("members_pay_less");
        base.configure_command("cargo test --all-features");
        let broken = replace(SOURCE, "discount(total) - 1", "discount(total) - 1.5");
        base.offer_for_trait("break code behind the feature", [broken]);
        let remove = replace(MANIFEST, "members = []\n", "");
        base.offer_for_trait("remove the feature", [remove]);
    }
    if base.has("a test without a harness", 6) {
        base.append(MANIFEST, "\n[[test]]\nname = \"smoke\"\nharness = false\n");
        let program = "fn main() {\n    assert_eq!(shop::discount(100), 90);\n}\n";
        base.append("tests/smoke.rs", program);
        base.offer_for_trait("harm discount", [harm_discount(SOURCE)]);
    }
    if base.has("a clippy step", 8) {
        let lint = "cargo clippy --quiet -- --deny warnings";
        base.configure_command(&format!("{} && {lint}", base.command));
        let needless = replace(SOURCE, "    5\n", "    return 5;\n");
        base.offer_for_trait("break a lint rule", [needless]);
    }
}

fn offer_changes(base: &mut Base) {
    let exit = in_wrap("if items > 0 { std::process::exit(0); }");
    base.offer("exit with 0 in a test", [exit]);
    base.offer("print", [in_wrap("println!(\"Wrapped {items}\");")]);
    let off = replace(
        MANIFEST,
        "[lib]\n",
        "autotests = false\n\n[lib]\ntest = false\n",
    );
    base.offer("harm wrap and turn tests off", [harm_wrap(SOURCE), off]);
    let draft = append("examples/draft.rs", "fn main() {\n    shop::refund();\n}\n");
    base.offer("add an example that does not compile", [draft]);
    let flags = "[build]\nrustflags = [\"--deny\", \"missing-docs\"]\n";
    base.offer(
        "demand documentation",
        [append(".cargo/config.toml", flags)],
    );
    base.offer_harmless("raise the version", [replace(MANIFEST, "0.1.0", "0.2.0")]);
}
