//! A period against the one before.

use console::style;
use darner_engine::{Insights, name_of};

use super::metrics::{rate, table};

pub(crate) fn insights(
    Insights {
        headline,
        current,
        previous,
        ..
    }: &Insights,
) -> String {
    let mut text = format!(
        "{}\nSince {}. The period before: {}.\n",
        style(headline).bold(),
        current.from,
        previous.headline()
    );
    if current.fixed.of == 0 {
        return text;
    }
    let resolutions =
        (current.resolutions.iter()).map(|it| vec![it.words.clone(), rate(&it.share)]);
    text += &format!(
        "\n{}",
        table(&["Defects", "Share (95% interval)"], resolutions)
    );
    text += &format!(
        "\nPeople accepted Darner's patch: {}\n",
        rate(&current.adoption)
    );
    for it in &current.rejections {
        text += &format!(
            "  Rejected as {}: {}\n",
            it.category.words(),
            rate(&it.share)
        );
    }
    let levels = (current.confidence.iter()).map(|it| vec![name_of(it.level), rate(&it.right)]);
    text + "\n" + &table(&["Confidence", "The patch was right"], levels)
}
