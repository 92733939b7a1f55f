//! What the page may ask for. Each command only adapts one call; the rules are in the engine.

mod desktop;
mod evaluations;
mod insights;
mod landings;
mod queue;
mod repairs;
mod reviews;
mod setup;
mod team;

use tauri::ipc::Invoke;

use crate::ipc::Group;

pub(crate) const GROUPS: [Group; 9] = [
    desktop::GROUP,
    evaluations::GROUP,
    insights::GROUP,
    landings::GROUP,
    queue::GROUP,
    repairs::GROUP,
    reviews::GROUP,
    setup::GROUP,
    team::GROUP,
];

pub(crate) fn handle(invoke: Invoke) -> bool {
    let group = GROUPS
        .iter()
        .find(|it| it.names.contains(&invoke.message.command()));
    group.is_some_and(|it| (it.handle)(invoke))
}
