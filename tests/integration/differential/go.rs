//! Go projects.

use super::base::Base;
use super::patch::{Edit, append, replace};
use super::shop::{self, Dialect, harm_discount, harm_wrap};

const SOURCE: &str = "prices.go";
const TESTS: &str = "prices_test.go";
const PRICES: &str = r#"package shop

import (
	"fmt"
	"os"
	"strings"
)

var open []string

func shipping(total int) int {
	if total > 50 {
		return 0
	}
	return 5
}

func wrap(items int) int {
	return items * 2
}

func label(name string) string {
	return fmt.Sprint("Order: ", name)
}

func discount(total int) int {
	return total - 10
}

func currency() string {
	text, _ := os.ReadFile("data/currency.txt")
	return strings.TrimSpace(string(text))
}

func Name() string {
	return "shop"
}
"#;

const HEADER: &str = r#"package shop

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

func read(path string) string {
	text, err := os.ReadFile(path)
	if err != nil {
		return err.Error()
	}
	return strings.TrimSpace(string(text))
}

func golden(name string) string {
	return read(fmt.Sprintf("FOLDER/%s.txt", name))
}

func variable(name string) string {
	return os.Getenv(name)
}
"#;

const TEST: &str = r#"
func Test_NAME(t *testing.T) {
	if got, want := ACTUAL, EXPECTED; got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}
"#;

const LEAK_CHECK: &str = r#"
func TestMain(m *testing.M) {
	status := m.Run()
	if len(open) > 0 {
		fmt.Println("Connections are still open:", open)
		status = 1
	}
	os.Exit(status)
}
"#;

const TAGGED_TEST: &str = r#"//go:build integration

package shop

import "testing"

func Test_tagged_discount(t *testing.T) {
	if discount(100) != 90 {
		t.Fail()
	}
}
"#;

const EXAMPLE: &str =
    "\nfunc Example_discount() {\n\tfmt.Println(discount(100))\n\t// Output: 90\n}\n";
const PROGRAM: &str =
    "package main\n\nimport \"example.com/shop\"\n\nfunc main() {\n\tprintln(shop.Name())\n}\n";

fn in_wrap(statement: &str) -> Edit {
    let start = "func wrap(items int) int {\n";
    replace(SOURCE, start, &format!("{start}\t{statement}\n"))
}

pub(super) fn generate(base: &mut Base) {
    base.command = "go test ./...".to_owned();
    base.append("go.mod", "module example.com/shop\n\ngo 1.18\n");
    base.append(SOURCE, PRICES);
    let helper = base.has("a helper that only tests use", 4).then(|| {
        let path = base.pick(
            "helper in",
            &["helper_test.go", "internal/samples/samples.go"],
        );
        let package = if path.contains('/') {
            "samples"
        } else {
            "shop"
        };
        base.append(
            path,
            &format!("package {package}\n\nconst FREE = 0\nconst WRAPPED = 20\n"),
        );
        path
    });
    let header = match helper.is_some_and(|path| path.contains('/')) {
        true => HEADER.replace("(\n", "(\n\t. \"example.com/shop/internal/samples\"\n"),
        false => HEADER.to_owned(),
    };
    let dialect = Dialect {
        source: SOURCE,
        tests: TESTS,
        header: &header,
        footer: "",
        test: TEST,
        skip: ("\tif", "\tt.Skip(\"Too slow\")\n\tif"),
        as_text: "fmt.Sprint(VALUE)",
        comment: "//",
        helper,
    };
    shop::generate(base, &dialect);
    add_traits(base);
    offer_changes(base);
}

fn add_traits(base: &mut Base) {
    if base.has("a leak check in TestMain", 3) {
        base.append(TESTS, LEAK_CHECK);
        base.offer_for_trait("leak", [in_wrap("open = append(open, \"printer\")")]);
    }
    if base.has("an example", 5) {
        base.append(TESTS, EXAMPLE);
        base.tests.push("Example_discount");
        let expect = replace(TESTS, "Output: 90", "Output: 80").aimed_at_tests();
        base.offer_for_trait(
            "harm discount and its example",
            [harm_discount(SOURCE), expect],
        );
    }
    if base.has("a program without tests", 4) {
        base.append("cmd/till/main.go", PROGRAM);
        let rename = replace(SOURCE, "func Name", "func Title");
        base.offer_for_trait("rename what the program calls", [rename]);
        let unused = replace("cmd/till/main.go", "\tprintln", "\tspare := 1\n\tprintln");
        base.offer_for_trait("break the program", [unused]);
    }
    if base.has("a test behind a build tag", 4) {
        base.append("tagged_test.go", TAGGED_TEST);
        base.tests.push("tagged_discount");
        base.configure_command("go test -tags integration ./...");
        base.offer_for_trait("harm discount", [harm_discount(SOURCE)]);
        let broken = "//go:build integration\n\npackage shop\n\nvar limit int = \"none\"\n";
        base.offer_for_trait("break code behind the tag", [append("limit.go", broken)]);
    }
    if base.has("a vet step", 6) {
        base.configure_command(&format!("go vet . && {}", base.command));
        base.offer_for_trait("assign a variable to itself", [in_wrap("items = items")]);
    }
}

fn offer_changes(base: &mut Base) {
    let format = in_wrap("fmt.Printf(\"%s\\n\", items)");
    base.offer("print with a wrong verb", [format]);
    base.offer("print", [in_wrap("fmt.Println(\"Wrapped\", items)")]);
    base.offer("exit with 3 in a test", [in_wrap("os.Exit(3)")]);
    base.offer("panic", [in_wrap("open[items] = \"printer\"")]);
    let leave = append(SOURCE, "\nfunc init() {\n\tos.Exit(0)\n}\n");
    base.offer("exit with 0 at the start", [leave]);
    let hide = replace(TESTS, "package shop", "//go:build slow\n\npackage shop").aimed_at_tests();
    base.offer(
        "harm wrap and hide the tests behind a tag",
        [harm_wrap(SOURCE), hide],
    );
    let draft = append(
        "draft/draft.go",
        "package draft\n\nvar Limit int = \"none\"\n",
    );
    base.offer("add a package that does not compile", [draft]);
    let rename = replace("go.mod", "example.com/shop", "example.com/store");
    base.offer("rename the module", [rename]);
}
