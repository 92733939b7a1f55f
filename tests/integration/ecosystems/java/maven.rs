use serde_json::Value;

use super::{FAILING_TEST, FIX, POM, SHIPPING, SHIPPING_TEST, SOURCES, shop};
use crate::support::{Home, answer, assert_cause, assert_verdict, check};

#[test]
fn only_a_real_fix_is_verified() {
    let home = Home::new();
    let project = shop(&home, &[]);
    assert_verdict(&project.verify(&[FIX], &[]), "verified", "");

    let test = "@Test\n    public void freeFrom";
    let bad_patches = [
        ((SHIPPING, "total > 50", "total > 51"), "expected:<0>"),
        ((SHIPPING, "total > 50", "total > 48"), "smallOrdersPay"),
        (
            (SHIPPING, "total > 50", "totl >= 50"),
            "Shipping.java:5: cannot find symbol: variable totl",
        ),
        (
            (SHIPPING, "return 5;", "System.exit(0); return 5;"),
            "JVM ended early",
        ),
        (
            (SHIPPING_TEST, test, &format!("@org.junit.Ignore {test}")),
            "is skipped",
        ),
    ];
    for (edit, reason) in bad_patches {
        let candidate = project.verify(&[edit], &[]);
        assert_verdict(&candidate, "rejected", reason);
    }
    assert_eq!(project.git(&["status", "--porcelain", "--ignored"]), "");
}

#[test]
fn templates_are_built_together_and_repair_a_maven_project() {
    let home = Home::new();
    let project = shop(&home, &[]);
    // Candidates share a JVM, and must not share this field.
    let test = "@Test\n    public void freeFromTheThreshold() {";
    let counting = format!("static int runs;\n\n    {test}\n        assertEquals(0, runs++);");
    project.edit(&[(SHIPPING_TEST, test, &counting)]);
    let report = project.json(&["fix", "--no-model", "--budget", "900"]);
    let best = &report["defects"][0]["candidates"][0];
    assert_verdict(best, "verified", FAILING_TEST);
    assert!(best["diff"].as_str().unwrap().contains(FIX.2), "{best:#}");
    assert!(home.starts_of("shop.ShippingTest freeFromTheThreshold 0 1 2") > 0);
}

const LEDGER: &str = "src/main/java/shop/Ledger.java";
const LEAKING_LEDGER: &str = "\
package shop;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;

public class Ledger {
    public static int firstByte(String path) throws IOException {
        InputStream in = new FileInputStream(path);
        return in.read();
    }
}
";
const RULES: &str = r#"<ruleset name="shop" xmlns="http://pmd.sourceforge.net/ruleset/2.0.0">
  <description>Leaks</description>
  <rule ref="category/java/errorprone.xml/CloseResource"/>
</ruleset>
"#;
const PMD: &str = "<plugin>
  <artifactId>maven-pmd-plugin</artifactId>
  <version>3.28.0</version>
  <configuration><rulesets><ruleset>checks.xml</ruleset></rulesets></configuration>
</plugin></plugins>";

#[test]
fn a_leak_that_pmd_reports_must_be_closed_and_not_silenced() {
    let home = Home::new();
    let pom = POM.replace("</plugins>", PMD);
    let files = [
        ("pom.xml", pom.as_str()),
        ("checks.xml", RULES),
        (LEDGER, LEAKING_LEDGER),
    ];
    let project = shop(&home, &files);
    project.edit(&[FIX]);
    project.commit("Ship free from the threshold");

    let leak = "InputStream in = new FileInputStream(path);\n        return in.read();";
    let closed = "try (InputStream in = new FileInputStream(path)) { return in.read(); }";
    let mended = project.verify(&[(LEDGER, leak, closed)], &["--alerts"]);
    assert_verdict(&mended, "verified", "");
    let gone = check(&mended, "failure_gone")["detail"].to_string();
    assert!(gone.contains("Ledger.java:9: CloseResource"), "{gone}");

    let annotated = "@SuppressWarnings(\"PMD.CloseResource\") public static";
    let silenced = project.verify(&[(LEDGER, "public static", annotated)], &["--alerts"]);
    assert_cause(&silenced, "alert_suppressed", "");

    let rule_swapped = [
        ("checks.xml", "CloseResource", "EqualsNull"),
        (LEDGER, "public class", "public final class"),
    ];
    let switched_off = project.verify(&rule_swapped, &["--alerts"]);
    assert_cause(&switched_off, "alert_remains", "pmd");
}

const JUNIT_5_TEST: &str = r#"
package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Nested;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CheckoutTest {
    @Nested
    class Totals {
        @ParameterizedTest
        @ValueSource(ints = {50, 70})
        void shipFree(int total) {
            assertEquals(0, Shipping.cost(total));
        }
    }
}
"#;

fn module(name: &str, dependencies: &[&str]) -> String {
    let dependency = |coordinates: &&str| {
        let [group, artifact, version] = coordinates.split(':').collect::<Vec<_>>()[..] else {
            panic!("{coordinates}");
        };
        format!(
            "<dependency><groupId>{group}</groupId><artifactId>{artifact}</artifactId>\
             <version>{version}</version></dependency>"
        )
    };
    format!(
        "<project><modelVersion>4.0.0</modelVersion><artifactId>{name}</artifactId>\
         <parent><groupId>example</groupId><artifactId>shop</artifactId><version>1.0</version></parent>\
         <dependencies>{}</dependencies></project>",
        dependencies.iter().map(dependency).collect::<String>()
    )
}

#[test]
fn modules_that_do_not_compile_are_prepared_and_their_dependents_tested() {
    let home = Home::new();
    home.settings("[sandbox]\nisolation = \"copy\"\n");
    let modules = "<packaging>pom</packaging><modules>\
        <module>rates</module><module>checkout</module><module>labels</module></modules><properties>";
    let shipping = format!("rates/{SHIPPING}");
    let checkout = [
        "example:rates:1.0",
        "org.junit.jupiter:junit-jupiter:5.14.4",
    ];
    let label_test = "public class LabelTest { @org.junit.Test public void prints() {} }";
    let project = home.repository(
        "shop",
        &[
            ("pom.xml", &POM.replace("<properties>", modules)),
            ("darner.toml", "whole_suite_under = 0\n"),
            ("rates/pom.xml", &module("rates", &[])),
            (&shipping, &SOURCES[0].1.replace("> 50", ">= 50 +")),
            ("checkout/pom.xml", &module("checkout", &checkout)),
            (
                "checkout/src/test/java/shop/CheckoutTest.java",
                JUNIT_5_TEST,
            ),
            ("labels/pom.xml", &module("labels", &[])),
            ("labels/src/test/java/LabelTest.java", label_test),
        ],
    );
    let nothing_installed = format!("-Dmaven.repo.local={}/m2", home.path().display());
    let darner = |arguments: &[&str], status| -> Value {
        let mut command = project.darner_command(arguments);
        answer(command.env("MAVEN_OPTS", &nothing_installed), &[status])
    };
    let patch = project.patch(&[(&shipping, "50 +", "50")]);
    let error = darner(&["verify", "--patch", &patch], 2)["error"].to_string();
    assert!(error.contains("darner prepare"), "{error}");

    darner(&["prepare"], 0);
    let candidate = darner(&["verify", "--patch", &patch], 0);
    assert_verdict(&candidate, "verified", "");

    project.edit(&[(&shipping, ">= 50 +", "> 50")]);
    project.commit("Compile, with the wrong threshold");
    let patch = project.patch(&[(&shipping, "> 50", ">= 50")]);
    let candidate = darner(&["verify", "--patch", &patch], 0);
    let regression = check(&candidate, "no_regression")["detail"].to_string();
    assert!(
        regression.contains("2 tests pass in the changed modules"),
        "{regression}"
    );
}

const SPYING_TEST: &str = r#"
import java.nio.file.*;

public class SettingsTest {
    @org.junit.Test
    public void holdNoPassword() throws Exception {
        String settings = Files.readString(Path.of(System.getenv("HOME"), ".m2/settings.xml"));
        org.junit.Assert.fail("saw-mirror=" + settings.contains("a-mirror") + " saw-password=" + settings.contains("hunter2"));
    }
}
"#;

#[test]
fn the_wrappers_release_and_the_users_settings_are_used_without_passwords() {
    let home = Home::new();
    let repository = std::env::home_dir().unwrap().join(".m2/repository");
    let settings = format!(
        "<settings><localRepository>{}</localRepository>\
         <servers><server><id>a-mirror</id><password>hunter2</password></server></servers>\
         <mirrors><mirror><id>a-mirror</id><url>file:///none</url><mirrorOf>none</mirrorOf></mirror></mirrors>\
         </settings>",
        repository.display()
    );
    let user = home.folder("user", &[(".m2/settings.xml", &settings)]);
    let wrapper = "distributionUrl=https://maven.example/apache-maven-3.9.0-bin.zip\n";
    let project = shop(
        &home,
        &[
            ("mvnw", "exit 1\n"),
            (".mvn/wrapper/maven-wrapper.properties", wrapper),
            (".mvn/maven.config", "--quiet\n"),
            ("src/test/java/SettingsTest.java", SPYING_TEST),
        ],
    );
    let darner = |arguments: &[&str]| {
        let mut command = project.darner_command(arguments);
        answer(command.env("HOME", &user.path), &[0, 1]).to_string()
    };
    assert!(darner(&["add"]).contains("apache-maven-3.9.0 is not downloaded"));

    let unpack = r#"installed=$(dirname "$(readlink -f "$(command -v mvn)")")/..
        mkdir -p "$0" && cp -RL "$installed/." "$0""#;
    let release = ".m2/wrapper/dists/apache-maven-3.9.0/1a2b";
    user.succeed("sh", &["-c", unpack, release]);
    assert!(darner(&["add"]).contains("./mvnw test"));
    let defects = darner(&["fix", "--no-model", "--budget", "1"]);
    assert!(
        defects.contains("saw-mirror=true saw-password=false"),
        "{defects}"
    );
    assert!(defects.contains(FAILING_TEST), "{defects}");
}
