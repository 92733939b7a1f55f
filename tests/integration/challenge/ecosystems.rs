//! In each ecosystem `initial` crashes for a blank name, and a test shows that for the empty one.
//! A model's examples are in each language too: one holds, one does not build, and one fails.

use super::{assert_stopped, assert_survives};
use crate::ecosystems::java::{self, SHIPPING, SHIPPING_TEST};
use crate::ecosystems::{go, rust};
use crate::model_server::{ModelServer, example, text};
use crate::shop::assert_says;
use crate::support::{Home, Project};

struct Patches<'a> {
    /// Each patch goes in front of this line of this file.
    place: (&'a str, &'a str),
    /// A guard that answers "?" if `CONDITION` holds.
    guard: &'a str,
    /// For the name as it is given, and for the trimmed one.
    is_empty: [&'a str; 2],
    /// It crashes for a name of one letter.
    overreach: &'a str,
    /// A test with `NAME`, which checks that `INPUT` gives `RESULT`.
    test: &'a str,
}

fn challenge(home: &Home, project: &Project<'_>, patches: &Patches<'_>) {
    let (file, line) = patches.place;
    let verify = |added: &str| project.verify(&[(file, line, &format!("{added}\n{line}"))], &[]);
    let [incomplete, right] = patches
        .is_empty
        .map(|it| patches.guard.replace("CONDITION", it));

    assert_says(
        &assert_stopped(&verify(&incomplete), "same_failure")["input"],
        " ",
    );
    assert_stopped(
        &verify(&format!("{right}\n{}", patches.overreach)),
        "new_crash",
    );

    let test = |name: &str, input: &str, result: &str| {
        let code = patches.test.replace("NAME", name).replace("INPUT", input);
        code.replace("RESULT", result)
    };
    let reply = [
        example(
            "fails",
            ("two spaces", "?"),
            &test("Spaces", "\"  \"", "\"?\""),
        ),
        example(
            "passes",
            ("broken", "A"),
            &test("Broken", "missing", "\"A\""),
        ),
        example("fails", ("a tab", "!"), &test("Tab", "\"\\t\"", "\"!\"")),
    ];
    let server = ModelServer::start(move |_| text(reply.concat()));
    home.settings(&server.settings("openai", ""));
    let candidate = verify(&right);
    let challenge = &candidate["proof"]["challenge"];
    assert_says(&assert_stopped(&candidate, "failed_example")["got"], "?");
    // So the model's mistaken example is all that speaks against the right patch.
    assert_eq!(
        challenge["counterexamples"].as_array().unwrap().len(),
        1,
        "{challenge:#}"
    );
    assert_eq!(
        challenge["examples"][0]["input"], "two spaces",
        "{challenge:#}"
    );
    assert!(challenge["unchanged"].as_u64() > Some(0), "{challenge:#}");
}

#[test]
fn smoke_python() {
    let home = Home::new();
    let source = "def initial(name):\n    trimmed = name.strip()\n    return trimmed[0]\n";
    let tests = "from names import initial\n\ndef test_no_name():\n    assert initial('') == '?'\n\ndef test_name():\n    assert initial('Ada') == 'A'\n";
    let project = home.project("names", &[("names.py", source), ("test_names.py", tests)]);
    let patches = Patches {
        place: ("names.py", "    return trimmed[0]"),
        guard: "    if CONDITION:\n        return '?'",
        is_empty: ["not name", "not trimmed"],
        overreach: "    if trimmed[1].isupper():\n        return trimmed[1]",
        test: "def test_NAME():\n    assert initial(INPUT) == RESULT",
    };
    challenge(&home, &project, &patches);
}

#[test]
fn javascript() {
    let home = Home::new();
    let source = "exports.initial = function initial(name) {\n  const trimmed = name.trim();\n  return trimmed[0].toUpperCase();\n};\n";
    let tests = "const assert = require('node:assert');\nconst { test } = require('node:test');\nconst { initial } = require('./names');\n\n\
        test('no name', () => {\n  assert.strictEqual(initial(''), '?');\n});\ntest('a name', () => {\n  assert.strictEqual(initial('Ada'), 'A');\n});\n";
    let manifest = ("package.json", r#"{"scripts": {"test": "node --test"}}"#);
    let project = home.repository(
        "names",
        &[manifest, ("names.js", source), ("names.test.js", tests)],
    );
    let patches = Patches {
        place: ("names.js", "  return trimmed[0]"),
        guard: "  if (CONDITION) return '?';",
        is_empty: ["!name", "!trimmed"],
        overreach: "  if (trimmed[1].match(/[A-Z]/)) return trimmed[1];",
        test: "test('NAME', () => {\n  assert.strictEqual(initial(INPUT), RESULT);\n});",
    };
    challenge(&home, &project, &patches);
}

#[test]
fn go_with_a_table() {
    let home = Home::new();
    let source = "package shop\n\nimport \"strings\"\n\nfunc Initial(name string) string {\n\ttrimmed := strings.TrimSpace(name)\n\treturn trimmed[:1]\n}\n";
    let tests = r#"package shop

import "testing"

func TestNoName(t *testing.T) {
	for _, c := range []struct{ in, want string }{
		{in: "", want: "?"},
	} {
		if got := Initial(c.in); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestName(t *testing.T) {
	if got := Initial("Ada"); got != "A" {
		t.Errorf("got %q", got)
	}
}
"#;
    let project = go::shop(&home, &[("shop.go", source), ("shop_test.go", tests)]);
    let patches = Patches {
        place: ("shop.go", "\treturn trimmed[:1]"),
        guard: "\tif CONDITION {\n\t\treturn \"?\"\n\t}",
        is_empty: ["name == \"\"", "trimmed == \"\""],
        overreach: "\tif trimmed[1] < 'a' {\n\t\treturn trimmed[1:2]\n\t}",
        test: "import \"fmt\"\nimport \"testing\"\nfunc TestNAME(t *testing.T) {\n\tif got := fmt.Sprint(Initial(INPUT)); got != RESULT {\n\t\tt.Errorf(\"got %q\", got)\n\t}\n}",
    };
    challenge(&home, &project, &patches);
}

#[test]
fn rust_with_tests_in_the_source_file() {
    let home = Home::new();
    let source = r#"pub fn initial(name: &str) -> &str {
    let trimmed = name.trim();
    &trimmed[..trimmed.chars().next().unwrap().len_utf8()]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_name() {
        assert_eq!(initial(""), "?");
    }

    #[test]
    fn a_name() {
        assert_eq!(initial("Ada"), "A");
    }
}
"#;
    let project = rust::shop(&home, &[("src/lib.rs", source)]);
    let patches = Patches {
        place: ("src/lib.rs", "    &trimmed[.."),
        guard: "    if CONDITION {\n        return \"?\";\n    }",
        is_empty: ["name.is_empty()", "trimmed.is_empty()"],
        overreach: "    if trimmed.as_bytes()[1].is_ascii_uppercase() {\n        return &trimmed[1..2];\n    }",
        test: "#[test]\nfn test_NAME() {\n    assert_eq!(initial(INPUT), RESULT);\n}",
    };
    challenge(&home, &project, &patches);
}

#[test]
fn java_with_maven() {
    let home = Home::new();
    let source = "package shop;\n\npublic class Shipping {\n    static String initial(String name) {\n        String trimmed = name.trim();\n        return trimmed.substring(0, 1);\n    }\n}\n";
    let tests = r#"package shop;

import static org.junit.Assert.assertEquals;

public class ShippingTest {
    @org.junit.Test
    public void noName() {
        assertEquals("?", Shipping.initial(""));
    }

    @org.junit.Test
    public void aName() {
        assertEquals("A", Shipping.initial("Ada"));
    }
}
"#;
    let project = java::shop(&home, &[(SHIPPING, source), (SHIPPING_TEST, tests)]);
    let patches = Patches {
        place: (SHIPPING, "        return trimmed.substring"),
        guard: "        if (CONDITION) return \"?\";",
        is_empty: ["name.isEmpty()", "trimmed.isEmpty()"],
        overreach: "        if (Character.isUpperCase(trimmed.charAt(1))) return trimmed.substring(1, 2);",
        test: "import org.junit.Test;\n@Test\npublic void testNAME() {\n    assertEquals(RESULT, Shipping.initial(INPUT));\n}",
    };
    challenge(&home, &project, &patches);
}

#[test]
fn a_copy_of_a_test_finds_a_new_hang() {
    let home = Home::new();
    let source = "pub fn steps(from: u32) -> u32 {\n    from\n}\n\n#[test]\nfn counts_in_twos() {\n    assert_eq!(steps(4), 2);\n}\n";
    let project = rust::shop(
        &home,
        &[("src/lib.rs", source), ("darner.toml", "timeout = 8")],
    );
    let verify = |body: &str| project.verify(&[("src/lib.rs", "    from\n", body)], &[]);
    let endless = verify(
        "    let mut taken = 0u32;\n    while std::hint::black_box(from) == 0 {\n        taken = taken.wrapping_add(1);\n    }\n    taken + from / 2\n",
    );
    assert_eq!(assert_stopped(&endless, "new_hang")["input"], "steps(0)");
    let halved = verify("    from / 2\n");
    assert_survives(&halved, "low");
}
