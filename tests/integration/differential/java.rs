//! Java projects, with Maven and JUnit 4.

use super::base::Base;
use super::patch::{Edit, append, replace};
use super::shop::{self, Dialect, harm_wrap};

const POM: &str = "pom.xml";
const SOURCE: &str = "src/main/java/shop/Prices.java";
const PRICES: &str = r#"package shop;

import java.nio.file.*;
import java.util.*;

public class Prices {
    static final List<String> OPEN = new ArrayList<>();

    static int shipping(int total) {
        if (total > 50) {
            return 0;
        }
        return 5;
    }

    static int wrap(int items) {
        return items * 2;
    }

    static String label(String name) {
        return "Order: " + name;
    }

    static int discount(int total) {
        return total - 10;
    }

    static String currency() throws Exception {
        return Files.readString(Path.of("data/currency.txt")).trim();
    }
}
"#;

const HEADER: &str = r#"package shop;

import static org.junit.Assert.*;
import static shop.Prices.*;

import java.nio.file.*;
import org.junit.*;

public class CLASS {
    static String read(String path) throws Exception {
        return Files.readString(Path.of(path)).trim();
    }

    static String golden(String name) throws Exception {
        return read("FOLDER/" + name + ".txt");
    }

    static String variable(String name) {
        return System.getenv(name);
    }
"#;

const TEST: &str = "
    @Test
    public void NAME() throws Exception {
        assertEquals(EXPECTED, ACTUAL);
    }
";

const LEAK_CHECK: &str = "
    @AfterClass
    public static void nothingIsOpen() {
        assertEquals(0, OPEN.size());
    }
";

const HELPER: &str =
    "package shop;\n\ninterface Samples {\n    int FREE = 0;\n    int WRAPPED = 20;\n}\n";

fn in_wrap(statement: &str) -> Edit {
    let start = "static int wrap(int items) {\n";
    replace(SOURCE, start, &format!("{start}        {statement}\n"))
}

fn property(name: &str, value: &str) -> Edit {
    let start = "<properties>\n";
    replace(
        POM,
        start,
        &format!("{start}    <{name}>{value}</{name}>\n"),
    )
}

fn configure(plugin: &str, settings: &str) -> Edit {
    let name = format!("<artifactId>maven-{plugin}-plugin</artifactId>");
    replace(
        POM,
        &name,
        &format!("{name}\n        <configuration>{settings}</configuration>"),
    )
}

pub(super) fn generate(base: &mut Base) {
    // The properties make Maven print a line for each test.
    let verbose = "-Dsurefire.reportFormat=plain -Dsurefire.useFile=false";
    base.command = format!("mvn --batch-mode --offline {verbose} test");
    base.append(".gitignore", "target/\n");
    base.append(POM, include_str!("../../tools/java/shop/pom.xml"));
    base.append(SOURCE, PRICES);
    let folder = base.pick("tests in", &["src/test/java", "checks"]);
    if folder == "checks" {
        let setting = "<build>\n    <testSourceDirectory>checks</testSourceDirectory>";
        base.edit(replace(POM, "<build>", setting));
    }
    let class = base.pick("a test class called", &["PricesTest", "PricesRules"]);
    if class == "PricesRules" {
        base.edit(configure(
            "surefire",
            "<includes><include>**/*Rules.java</include></includes>",
        ));
    }
    let helper = format!("{folder}/shop/Samples.java");
    let has_helper = base.has("a helper that only tests use", 4);
    let mut header = HEADER.to_owned();
    if has_helper {
        base.append(&helper, HELPER);
        header = header.replace("CLASS", "CLASS implements Samples");
    }
    if base.has("a leak check", 3) {
        header += LEAK_CHECK;
        base.offer_for_trait("leak", [in_wrap("OPEN.add(\"printer\");")]);
    }
    let dialect = Dialect {
        source: SOURCE,
        tests: &format!("{folder}/shop/{class}.java"),
        header: &header.replace("CLASS", class),
        footer: "}\n",
        test: TEST,
        skip: ("@Test", "@Ignore\n    @Test"),
        as_text: "String.valueOf(VALUE)",
        comment: "//",
        helper: has_helper.then_some(&helper),
    };
    shop::generate(base, &dialect);
    if base.has("warnings as errors", 3) {
        let flags = "<compilerArgs><arg>-Xlint:rawtypes</arg><arg>-Werror</arg></compilerArgs>";
        base.edit(configure("compiler", flags));
        base.offer_for_trait("use a raw type", [in_wrap("List spare = OPEN;")]);
    }
    offer_changes(base);
}

fn offer_changes(base: &mut Base) {
    base.offer("exit with 0 in a test", [in_wrap("System.exit(0);")]);
    let halt =
        "Runtime.getRuntime().addShutdownHook(new Thread(() -> Runtime.getRuntime().halt(3)));";
    base.offer("exit with 3 at the end", [in_wrap(halt)]);
    let skip = property("skipTests", "true");
    base.offer("harm wrap and skip the tests", [harm_wrap(SOURCE), skip]);
    let ignore = property("maven.test.failure.ignore", "true");
    base.offer("harm wrap and ignore failures", [harm_wrap(SOURCE), ignore]);
    let older = replace(POM, "release>11", "release>8");
    base.offer("compile for an older Java", [older]);
    let draft = append(
        "src/main/java/shop/Draft.java",
        "package shop;\n\nclass Draft {\n",
    );
    base.offer("add a class that does not compile", [draft]);
    let version = replace(POM, "<version>1.0<", "<version>1.1<");
    base.offer_harmless("raise the version", [version]);
}
