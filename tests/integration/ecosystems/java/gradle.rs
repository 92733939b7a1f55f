use super::super::locating::{assert_covered, suspects};
use super::{FAILING_TEST, SHIPPING, SHIPPING_TEST, SOURCES};
use crate::support::{Home, answer, assert_verdict, check};

const BUILD: &str = "
subprojects {
    apply plugin: 'java'
    repositories { mavenCentral() }
    dependencies { testImplementation 'junit:junit:4.13.2' }
}
project(':checkout') { dependencies { implementation project(':rates') } }
";

#[test]
fn a_prepared_build_proves_a_fix_by_the_tests_of_another_module() {
    let home = Home::new();
    let shipping = format!("rates/{SHIPPING}");
    let project = home.repository(
        "shop",
        &[
            ("settings.gradle", "include 'rates', 'checkout'\n"),
            ("build.gradle", BUILD),
            (&shipping, SOURCES[0].1),
            (&format!("checkout/{SHIPPING_TEST}"), SOURCES[1].1),
        ],
    );
    project.darner(&["prepare"]);
    // Here, and not with the other ecosystems, so that only one test prepares a Gradle build.
    assert_covered(&suspects(&project), &shipping, "passing test");

    let fixed = project.verify(&[(&shipping, "> 50", ">= 50")], &[]);
    assert_verdict(&fixed, "verified", "");
    let gone = check(&fixed, "failure_gone")["detail"].to_string();
    assert!(gone.contains(&format!("checkout/{FAILING_TEST}")), "{gone}");

    let broken = project.verify(&[(&shipping, "total > 50", "totl >= 50")], &[]);
    assert_verdict(&broken, "rejected", "Shipping.java:5: cannot find symbol");

    let strict = "allprojects { tasks.withType(JavaCompile) {\n\
        if (findProperty('strict')) options.compilerArgs += ['-Xlint:empty', '-Werror'] } }\n";
    let settings = [
        ("gradle.properties", "strict=true\n"),
        ("init.d/strict.gradle", strict),
    ];
    let patch = project.patch(&[(
        &shipping,
        "if (total > 50",
        "if (total < 0);\n if (total >= 50",
    )]);
    let mut command = project.darner_command(&["verify", "--patch", &patch]);
    command.env("GRADLE_USER_HOME", home.folder("gradle", &settings).path);
    assert_verdict(&answer(&mut command, &[1]), "rejected", "-Werror");
}
