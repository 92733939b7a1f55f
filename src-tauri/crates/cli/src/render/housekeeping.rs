//! Settings, disk use, checkups and snoozes.

use console::style;
use darner_engine::{Checkup, Setting, Timestamp, Usage, counted};

use super::{hanging, plain, time};

pub(crate) fn snoozed(defects: usize, until: Option<Timestamp>) -> String {
    let defects = counted(defects, "defect");
    match until {
        Some(until) => format!("Snoozed {defects} until {}.\n", time(until)),
        None => format!("Brought back {defects}.\n"),
    }
}

pub(crate) fn settings(all: &[Setting]) -> String {
    let line = |it: &Setting| {
        let value = it
            .value
            .as_ref()
            .map_or(style(plain(&it.default)), |own| style(plain(own)).bold());
        let remark = if it.value.is_some() { ", changed" } else { "" };
        format!(
            "{:<21} {value:<10} {}\n",
            it.key,
            style(format!("({}{remark})", it.label)).dim()
        )
    };
    all.iter().map(line).collect()
}

pub(crate) fn disk_use(parts: &[Usage], freed: Option<u64>) -> String {
    let megabytes = |bytes: u64| format!("{:.1} MB", bytes as f64 / 1e6);
    let lines = parts
        .iter()
        .map(|it| format!("{:>11}  {}\n", megabytes(it.bytes), it.name));
    let freed = freed.map(|it| {
        format!(
            "Freed {}. Where you ran `darner prepare`, run it again.\n",
            megabytes(it)
        )
    });
    lines.chain(freed).collect()
}

pub(crate) fn checkups(all: &[Checkup]) -> String {
    let line = |it: &Checkup| {
        let mark = match (it.is_problem, &it.next_step) {
            (true, _) => style("✗").red(),
            (false, Some(_)) => style("-").dim(),
            (false, None) => style("✓").green(),
        };
        let text = Vec::from_iter(
            [&it.detail]
                .into_iter()
                .chain(&it.next_step)
                .map(String::as_str),
        )
        .join("\n");
        format!("{mark} {:<11}{}\n", it.topic, hanging(&text, 13))
    };
    all.iter().map(line).collect()
}
