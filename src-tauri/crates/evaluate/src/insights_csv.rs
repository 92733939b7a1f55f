//! The insights, for a spreadsheet.

use darner_domain::{Insights, Period, Rate, name_of};

/// One figure a row. A value with no data is empty.
pub fn insights_csv(insights: &Insights) -> String {
    let mut rows = vec![
        [
            "period", "from", "metric", "value", "count", "of", "low", "high",
        ]
        .map(str::to_owned),
    ];
    let whole = [
        ("current", &insights.current),
        ("previous", &insights.previous),
    ];
    for (name, period) in whole
        .into_iter()
        .chain(insights.weeks.iter().map(|it| ("week", it)))
    {
        rows.extend(
            figures(period)
                .into_iter()
                .map(|(metric, [value, count, of, low, high])| {
                    [
                        name.to_owned(),
                        period.from.clone(),
                        metric,
                        value,
                        count,
                        of,
                        low,
                        high,
                    ]
                }),
        );
    }
    let mut writer = csv::Writer::from_writer(Vec::new());
    (rows.iter().try_for_each(|row| writer.write_record(row)))
        .expect("rows of one length go into memory");
    String::from_utf8_lossy(&writer.into_inner().unwrap_or_default()).into_owned()
}

fn figures(period: &Period) -> Vec<(String, [String; 5])> {
    let number = |it: Option<f64>| it.map(|it| it.to_string()).unwrap_or_default();
    let share = |name: String, it: Rate| {
        let [count, of] = [it.count, it.of].map(|it| it.to_string());
        (
            name,
            [number(it.rate), count, of, number(it.low), number(it.high)],
        )
    };
    let plain = |name: &str, value, of: u32| {
        (
            name.to_owned(),
            [
                number(value),
                String::new(),
                of.to_string(),
                String::new(),
                String::new(),
            ],
        )
    };
    let wait = period.time_to_fix;
    let mut all = vec![
        share("fixed".to_owned(), period.fixed),
        share("reverted".to_owned(), period.reverted),
        share("adoption".to_owned(), period.adoption),
        plain("seconds_to_fix.median", wait.median, wait.of),
        plain("seconds_to_fix.p90", wait.p90, wait.of),
        plain("cost_in_dollars", Some(period.cost), period.fixed.of),
    ];
    all.extend(
        period
            .resolutions
            .iter()
            .map(|it| share(format!("resolution.{}", name_of(it.resolution)), it.share)),
    );
    all.extend(
        period
            .confidence
            .iter()
            .map(|it| share(format!("right.{}", name_of(it.level)), it.right)),
    );
    all.extend(
        period
            .rejections
            .iter()
            .map(|it| share(format!("rejections.{}", name_of(it.category)), it.share)),
    );
    all
}
