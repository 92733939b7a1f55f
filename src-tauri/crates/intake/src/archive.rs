//! A zip of logs and reports, as CI services hand them out.

use std::io::Read;

use darner_domain::{Reading, Result};
use zip::ZipArchive;

use crate::input::{not_text, text};
use crate::limits::{Bounded, LARGEST_INPUT, MOST_ENTRIES, over, refusal};
use crate::reading::combined;

pub(crate) fn read(mut source: impl Read) -> Result<Reading> {
    // A zip's index is at its end.
    let mut spool = tempfile::tempfile().map_err(refusal)?;
    std::io::copy(&mut source, &mut spool).map_err(refusal)?;
    let damaged = |error| refusal(format!("the zip is damaged or cut short ({error})"));
    let mut archive = ZipArchive::new(spool).map_err(damaged)?;
    if archive.len() > MOST_ENTRIES {
        return Err(refusal(format!("the zip holds over {MOST_ENTRIES} files")));
    }
    let mut names = Vec::new();
    let mut expanded = 0_u64;
    for index in 0..archive.len() {
        let entry = archive.by_index_raw(index).map_err(damaged)?;
        expanded = expanded.saturating_add(entry.size());
        names.push(String::from_utf8_lossy(entry.name_raw()).into_owned());
    }
    if expanded > LARGEST_INPUT {
        return Err(refusal(over("the zip expands to", LARGEST_INPUT)));
    }
    let whole_jobs: Vec<_> = names.iter().filter_map(|name| job_of(name)).collect();
    let is_wanted = |name: &str| {
        let folder = name.split_once('/').map(|(folder, _)| folder);
        !name.ends_with('/')
            && folder.is_none_or(|folder| folder != "__MACOSX" && !whole_jobs.contains(&folder))
    };

    let (mut readings, mut problems) = (Vec::new(), Vec::new());
    for (index, name) in names.iter().enumerate().filter(|(_, name)| is_wanted(name)) {
        let source = archive.by_index(index).map_err(damaged)?;
        let left = source.size();
        match text(&mut Bounded { source, left }) {
            Ok(reading) => readings.push(reading),
            Err(error) if error == not_text() => {}
            Err(error) => problems.push(format!("{name}: {error}")),
        }
    }
    Ok(combined(readings, problems))
}

/// GitHub gives each job's log as `3_name.txt`, and again step by step in the folder `name`.
fn job_of(name: &str) -> Option<&str> {
    let (number, job) = name.strip_suffix(".txt")?.split_once('_')?;
    number.parse::<i32>().ok().map(|_| job)
}
