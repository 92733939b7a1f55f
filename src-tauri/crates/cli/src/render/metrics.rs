//! The metrics, for a person and for a spreadsheet.

use console::{measure_text_width, style};
use darner_engine::{Cost, Figures, Metrics, Rate, Wait, counted, dollars, name_of};

use super::{next, plain};

const NO_DATA: &str = "no data";

/// In whole numbers, unless that would turn a few into none, or most into all.
pub(super) fn percent(share: Option<f64>) -> String {
    let value = share.unwrap_or_default() * 100.0;
    let margin = value.min(100.0 - value);
    match margin > 1e-9 && margin <= 0.5 {
        true => format!("{value:.*}", (-margin.log10()).ceil() as usize),
        false => value.round().to_string(),
    }
}

pub(super) fn rate(rate: &Rate) -> String {
    match rate.of {
        0 => NO_DATA.to_owned(),
        of => format!(
            "{}/{of} = {}% ({}–{})",
            rate.count,
            percent(rate.rate),
            percent(rate.low),
            percent(rate.high)
        ),
    }
}

pub(super) fn table(headings: &[&str], rows: impl Iterator<Item = Vec<String>>) -> String {
    let mut all: Vec<Vec<String>> = vec![
        headings
            .iter()
            .map(|it| style(it).dim().to_string())
            .collect(),
    ];
    all.extend(rows.map(|row| row.iter().map(|it| plain(it).replace('\n', " ")).collect()));
    let width = |column: usize| {
        all.iter()
            .map(|row| measure_text_width(&row[column]))
            .max()
            .unwrap_or_default()
    };
    let widths: Vec<_> = (0..headings.len()).map(width).collect();
    let line = |row: &Vec<String>| {
        let cells = row
            .iter()
            .zip(&widths)
            .map(|(cell, width)| console::pad_str(cell, *width, console::Alignment::Left, None));
        cells.collect::<Vec<_>>().join("  ").trim_end().to_owned() + "\n"
    };
    all.iter().map(line).collect()
}

/// Each with its name in JSON, and for a person.
fn rates(figures: &Figures) -> [(&'static str, &'static str, &Rate); 10] {
    [
        (
            "screening",
            "Template edits that were verified",
            &figures.screening,
        ),
        ("build_rate", "Candidates that built", &figures.build_rate),
        (
            "test_rate",
            "Of those, passed the tests",
            &figures.test_rate,
        ),
        (
            "machine_pass",
            "Candidates that were verified",
            &figures.machine_pass,
        ),
        ("adoption", "Accepted, of those decided", &figures.adoption),
        (
            "auto_merged",
            "Merged automatically, of those landed",
            &figures.auto_merged,
        ),
        (
            "revert_rate",
            "Reverted, of those landed",
            &figures.revert_rate,
        ),
        (
            "routes.auto",
            "Route auto, of those verified",
            &figures.routes.auto,
        ),
        ("routes.confirm", "Route confirm", &figures.routes.confirm),
        ("routes.review", "Route review", &figures.routes.review),
    ]
}

fn wait(wait: &Wait) -> String {
    let time =
        |seconds: f64| humantime::format_duration(std::time::Duration::from_secs(seconds as u64));
    let shown = |(median, p90)| {
        format!(
            "p50 {}, p90 {} ({})",
            time(median),
            time(p90),
            counted(wait.of as usize, "defect")
        )
    };
    wait.median.zip(wait.p90).map_or(NO_DATA.to_owned(), shown)
}

fn cost(cost: &Cost) -> String {
    match (cost.per_accepted, cost.unpriced_calls) {
        (Some(each), _) => format!(
            "{} ({} for {})",
            dollars(each),
            dollars(cost.total),
            cost.accepted
        ),
        (None, 0) => NO_DATA.to_owned(),
        (None, unpriced) => format!(
            "unknown: {unpriced} of {} have no price",
            counted(cost.calls as usize, "call")
        ),
    }
}

pub(crate) fn metrics(Metrics { total, groups, by }: &Metrics) -> String {
    if total.funnel.is_empty() {
        return format!(
            "There is no data yet: no defect has been received.\n{}",
            next("darner fix")
        );
    }
    let pair = |name: &str, value: String| vec![name.to_owned(), value];
    let funnel = table(
        &["Defects", "Of those received (95% interval)"],
        total
            .funnel
            .iter()
            .map(|it| pair(&it.name, rate(&it.share))),
    );
    let mut rows = Vec::from(rates(total).map(|(_, name, it)| pair(name, rate(it))));
    rows.extend(total.rejections.iter().map(|it| {
        pair(
            &format!("Rejected as {}", it.category.words()),
            rate(&it.share),
        )
    }));
    rows.push(pair(
        "Time to a verified patch",
        wait(&total.time_to_verified),
    ));
    rows.push(pair("Time to a decision", wait(&total.time_to_decision)));
    rows.push(pair("Cost per accepted fix", cost(&total.cost)));
    let mut text = funnel + "\n" + &table(&["Candidates", ""], rows.into_iter());
    text.extend(
        total
            .gap
            .iter()
            .map(|it| format!("\n{}\n", style(it).yellow())),
    );
    let by_confidence = total.confidence.iter().map(|it| {
        vec![
            name_of(it.level),
            it.verified.to_string(),
            rate(&it.adoption),
            rate(&it.kept),
        ]
    });
    let headings = [
        "Confidence",
        "Verified",
        "Accepted, of those decided",
        "Kept, of those landed",
    ];
    text += &format!("\n{}", table(&headings, by_confidence));
    if !groups.is_empty() {
        let rows = groups.iter().map(|group| {
            let Figures {
                build_rate,
                machine_pass,
                adoption,
                revert_rate,
                ..
            } = &group.figures;
            [
                vec![group.name.clone()],
                [build_rate, machine_pass, adoption, revert_rate]
                    .map(rate)
                    .into(),
            ]
            .concat()
        });
        text += &format!(
            "\n{}",
            table(
                &[
                    &format!("{by:?}"),
                    "Built",
                    "Verified",
                    "Accepted",
                    "Reverted"
                ],
                rows
            )
        );
    }
    text
}

/// The total comes first, with no group. A value with no data is empty.
pub(crate) fn metrics_csv(metrics: &Metrics) -> String {
    let number = |it: Option<f64>| it.map(|it| it.to_string()).unwrap_or_default();
    let mut rows =
        vec![["group", "metric", "value", "count", "of", "low", "high"].map(str::to_owned)];
    let groups = metrics
        .groups
        .iter()
        .map(|it| (plain(&darner_engine::as_cell(&it.name)), &it.figures));
    for (group, figures) in [(String::new(), &metrics.total)].into_iter().chain(groups) {
        let mut shares: Vec<_> = figures
            .funnel
            .iter()
            .map(|it| (format!("funnel.{}", it.name), &it.share))
            .collect();
        shares.extend(rates(figures).map(|(name, _, it)| (name.to_owned(), it)));
        shares.extend(
            figures
                .rejections
                .iter()
                .map(|it| (format!("rejections.{}", name_of(it.category)), &it.share)),
        );
        for it in &figures.confidence {
            let name = |figure| format!("confidence.{}.{figure}", name_of(it.level));
            shares.extend([(name("adoption"), &it.adoption), (name("kept"), &it.kept)]);
        }
        for (name, it) in shares {
            rows.push([
                group.clone(),
                name,
                number(it.rate),
                it.count.to_string(),
                it.of.to_string(),
                number(it.low),
                number(it.high),
            ]);
        }
        let (verified, decided, cost) = (
            figures.time_to_verified,
            figures.time_to_decision,
            &figures.cost,
        );
        for (name, value, of) in [
            ("time_to_verified.median", verified.median, verified.of),
            ("time_to_verified.p90", verified.p90, verified.of),
            ("time_to_decision.median", decided.median, decided.of),
            ("time_to_decision.p90", decided.p90, decided.of),
            (
                "cost.total",
                Some(cost.total),
                cost.calls - cost.unpriced_calls,
            ),
            ("cost.per_accepted", cost.per_accepted, cost.accepted),
        ] {
            rows.push([
                group.clone(),
                name.to_owned(),
                number(value),
                String::new(),
                of.to_string(),
                String::new(),
                String::new(),
            ]);
        }
    }
    let mut writer = csv::Writer::from_writer(Vec::new());
    rows.iter()
        .try_for_each(|row| writer.write_record(row))
        .expect("rows of one length go into memory");
    String::from_utf8_lossy(&writer.into_inner().unwrap_or_default()).into_owned()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_percentage_reads_as_none_or_all_only_when_it_is() {
        let shown = [0.0, 7.0 / 8665.0, 2.0 / 3.0, 0.9996, 1.0].map(|it| super::percent(Some(it)));
        assert_eq!(shown, ["0", "0.08", "67", "99.96", "100"]);
    }
}
