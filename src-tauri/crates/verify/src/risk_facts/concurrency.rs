//! Changes to locks, threads, pools and shared state, and to the code around them.

use darner_syntax::encloses;

use super::{Mark, View};

const NEARBY: f64 = 0.5;

pub(super) fn marks(view: &View<'_>) -> Vec<Mark> {
    let side = view.side;
    let mut marks = Vec::new();
    for used in &view.risk_sites.concurrent {
        let quote = side.quote(used);
        let function = side
            .source
            .definitions()
            .iter()
            .find(|it| !it.is_constant && encloses(&it.bytes, used));
        if view.is_changed(used) {
            marks.push(view.mark(1.0, used, &format!("It uses {quote}.")));
        } else if let Some(function) = function.filter(|it| view.is_changed(&it.bytes)) {
            let reason = format!("`{}` uses {quote}.", function.name);
            marks.push(view.mark(NEARBY, &function.bytes, &reason));
        }
    }
    marks
}
