//! Candidate patches from analysers, templates and models.

mod agent;
mod assistant;
mod crash_calls;
mod examples;
mod fill_in;
mod likeness;
mod opinions;
mod reverts;
mod reviewing;
mod sampling;
mod similar_places;
mod templates;
mod tool_fixes;

pub use agent::{Assignment, Ending, Goal, Judged, WorkingCopy, Workshop};
pub use assistant::Assistant;
pub use crash_calls::{Arguments, CrashCalls, best_draft, crash_calls, keep_only_arguments};
pub use likeness::{edit_distance, shape_of};
pub use reverts::Revert;
pub use sampling::{Attempt, Problem, Sample, SampleStart, repair_prompt, task_for_another_agent};
pub use similar_places::{SAME_PATTERN, same_edit_elsewhere};
pub use templates::{TemplateClues, is_blunt, template_proposals};
pub use tool_fixes::tool_proposals;
