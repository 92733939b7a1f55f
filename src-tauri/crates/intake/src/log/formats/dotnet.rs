//! `dotnet test`, through VSTest, MSBuild's terminal logger or Microsoft.Testing.Platform.

use darner_domain::{Failure, pattern};

use super::{Block, Format, Found, failed_test};
use crate::log::signs::Sign;
use crate::test_report::{failure_in, method_id};

pub(super) static FAILED: Format = Format {
    opens: r"^ *(?:Failed|X) [^ ].* \[(?:< )?[0-9][0-9 a-z]*s\]$|^ *Failed .+ \[[0-9]+ m\]$|^Failed {3}[A-Za-z_][^ ]*$|^failed [^ ].* \([0-9][0-9 a-z]*s\)$",
    continues,
    read: |block| {
        let around = pattern!(r"^ *(?:[Ff]ailed|X) +| [\[(](?:< )?\d[\d a-z]*[ms][\])]$");
        let test = around.replace_all(block.first_line(), "");
        // Any program may log "failed to connect (30s)".
        let is_a_test = pattern!(r"^[A-Z][\w+]*(?:\.[\w+]+)+(?: ?\(.*\))?$").is_match(&test)
            || pattern!(r"Error Message:|Stack Trace:| in .+\.(?:cs|fs|vb):")
                .is_match(block.body());
        vec![match is_a_test {
            true => Found::Failure(described(&test, block.body())),
            false => Found::Sign(Sign::Doubt, block.first_line().to_owned()),
        }]
    },
};

pub(super) static LOGGED: Format = Format {
    opens: r": error TESTERROR:",
    continues,
    read: |block| {
        let layout = pattern!(r"(?s)TESTERROR:\s*([^\n]+?) \((?:< )?\d[\d a-z]*\): (.*)");
        let place = pattern!(r"^ *(.+)\((\d+)(?:,\d+)?\): ").captures(&block.text);
        let read = layout.captures(&block.text).map(|found| {
            let mut failure = described(&found[1], &found[2]);
            if let Some(place) = place.filter(|_| failure.file.is_none()) {
                (failure.file, failure.line) = (Some(place[1].to_owned()), place[2].parse().ok());
            }
            Found::Failure(failure)
        });
        read.into_iter().collect()
    },
};

/// With `--blame`, after a crash or a hang.
pub(super) static BLAMED: Format = Format {
    opens: r"^The tests? running when the crash occurred:$",
    continues: |_, line| pattern!(r"^[\w+]+(?:\.[\w+]+)+(?:\(.*\))?$").is_match(line),
    read: |block| {
        let said = "The test host crashed or hung during this test.";
        let blamed = |test| Found::Named(failed_test(&method_id(test), said));
        block.body().lines().map(blamed).collect()
    },
};

fn continues(block: &Block, line: &str) -> bool {
    let is_next = pattern!(concat!(
        r"^ *(?:(?:Passed|Failed|Skipped)[ !]|(?:passed|failed|skipped) .*s\)$|[X√!] .*s\]$|\[xUnit\.net )",
        r"|^(?:Test [Rr]un |Test summary|Results File|Total tests|Build )|: error TESTERROR:",
    ));
    let is_past_frames = block.text.contains("   at ") && block.last_line().is_empty();
    let is_its_own = !block.body().is_empty() || line.starts_with(' ') || line == "Error Message:";
    is_its_own && !is_past_frames && !is_next.is_match(line)
}

fn described(test: &str, report: &str) -> Failure {
    let headings = pattern!(r"(?m)^ *(?:Error Message:|Stack Trace:)\s*");
    Failure {
        output: report.trim_matches('\n').to_owned(),
        ..failure_in(&method_id(test), &headings.replace_all(report, " "))
    }
}
