//! Builds a second time with `--coverage`, and asks gcov which lines each process ran.

use darner_domain::{Coverage, Result, TestOutcome};
use darner_sandbox::{Command, Shell};

use super::CMake;
use super::files::Files;
use super::runner::run_groups;
use super::suite::{Group, Suite};
use crate::coverage::{Lines, Measured, collect, distance, groups, next_batch};

pub(super) const FOLDER: &str = ".darner-coverage";

pub(super) fn measure(
    cmake: &CMake,
    shell: &Shell<'_>,
    gcov: &[String],
    failing: &[String],
) -> Result<Coverage> {
    let header = shell.provide("cmake/counts.h", include_str!("counts.h"))?;
    let options = format!(
        "add_compile_options(\"$<$<COMPILE_LANGUAGE:C,CXX>:--coverage;-O0;-w;-include{header}>\")\n\
         add_link_options(--coverage)\n"
    );
    let build =
        || Ok::<_, darner_domain::Error>(!cmake.build.run(shell, FOLDER, &options)?.is_blocked());
    // Before `collect` sets the caches apart, so that a build which runs out of time goes on later.
    if failing.is_empty() || !build()? {
        return Ok(Coverage::default());
    }
    collect(shell, failing, |measured| {
        if !build()? {
            return Ok(());
        }
        let suite = Suite::list(shell, FOLDER, &cmake.ctest)?;
        let failed = suite.groups(|it| failing.contains(&it.id));
        let alone = failed
            .iter()
            .flat_map(|group| group.cases.iter().map(|it| group.only(*it)));
        let mut waiting = Vec::from_iter(alone);
        let mut passing = suite.groups(|it| !failing.contains(&it.id));
        passing.sort_by_key(|it| distance(&suite.programs[it.program].cases[0].id, failing));
        for Group { program, cases } in passing {
            let is_near = failed.iter().any(|it| it.program == program);
            waiting.extend(groups(&cases, is_near).map(|it| Group {
                program,
                cases: it.to_vec(),
            }));
        }
        while !waiting.is_empty() {
            run(shell, &suite, gcov, &next_batch(&mut waiting, 0), measured)?;
            if !measured.wants_more() {
                break;
            }
        }
        Ok(())
    })
}

fn run(
    shell: &Shell<'_>,
    suite: &Suite<'_>,
    gcov: &[String],
    groups: &[Group],
    measured: &mut Measured<'_>,
) -> Result<()> {
    let counts = shell.report_path("counts");
    let runs = run_groups(shell, suite, groups, &|it| {
        vec![format!("GCOV_PREFIX={counts}/{it}")]
    })?;
    let script = shell.provide("cmake/gcov.sh", include_str!("gcov.sh"))?;
    let command = Command::new(["sh", &script, &shell.root().to_string_lossy(), &counts]);
    let printed = shell.run(command.args(gcov).capture())?.captured;
    let files = Files::of(shell);
    let (mut all, mut run, mut file) = (vec![Lines::new(); groups.len()], None::<usize>, None);
    for line in printed.lines() {
        match line.split_once(' ') {
            Some(("run", number)) => run = number.parse().ok(),
            Some((_, path)) => file = files.own(&shell.root().join(path).to_string_lossy()),
            None => {
                if let Some((lines, file)) = run.and_then(|it| all.get_mut(it)).zip(file.clone()) {
                    lines.entry(file).or_default().extend(line.parse::<u32>());
                }
            }
        }
    }
    for ((group, run), lines) in groups.iter().zip(runs).zip(all) {
        for (case, it) in run
            .results
            .iter()
            .filter(|it| it.1.result.outcome != TestOutcome::Skipped)
        {
            let id = &suite.programs[group.program].cases[*case].id;
            measured.add(id, it.result.outcome == TestOutcome::Passed, lines.clone());
        }
    }
    Ok(())
}
