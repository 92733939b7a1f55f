//! Public declarations that come, go or change.

use darner_syntax::{Declaration, Kind, encloses};

use super::{Mark, View};

/// Nobody depends on it yet, but it will have to be kept.
const ADDED: f64 = 0.5;

pub(super) fn marks([new, old]: &[View<'_>; 2]) -> Vec<Mark> {
    let mut added = signatures(new);
    let mut marks = Vec::new();
    for (wanted, declaration) in signatures(old) {
        match added.iter().position(|(signature, _)| *signature == wanted) {
            Some(same) => drop(added.remove(same)),
            None => {
                let reason = format!(
                    "{} is public, and changes or goes.",
                    old.side.quote(&declaration.bytes)
                );
                marks.push(old.mark(1.0, &declaration.bytes, &reason));
            }
        }
    }
    marks.extend(added.iter().map(|(_, it)| {
        new.mark(
            ADDED,
            &it.bytes,
            &format!("{} is newly public.", new.side.quote(&it.bytes)),
        )
    }));
    marks
}

/// Each with the names of the types around it, and without comments or layout.
fn signatures<'a>(view: &'a View<'_>) -> Vec<(String, &'a Declaration)> {
    let side = view.side;
    let types: Vec<_> = side
        .nodes(Kind::Container)
        .chain(side.nodes(Kind::Record))
        .collect();
    let remarks: Vec<_> = side.nodes(Kind::Remark).map(|it| &it.bytes).collect();
    let signature = |declaration: &'a Declaration| {
        let Declaration { bytes, body } = declaration;
        let owners = types.iter().filter(|it| encloses(&it.bytes, bytes));
        let owners: String = owners
            .filter_map(|it| Some(side.text(it.name.as_ref()?)))
            .collect();
        let parts = [bytes.start..body.start, body.end..bytes.end];
        let own = parts
            .map(|it| side.without(&it, remarks.iter().copied()))
            .concat();
        let own = own
            .replace(char::is_whitespace, "")
            .replace('\'', "\"")
            .replace(",)", ")");
        (!own.is_empty()).then_some((owners + &own, declaration))
    };
    view.risk_sites
        .public
        .iter()
        .filter_map(signature)
        .collect()
}
