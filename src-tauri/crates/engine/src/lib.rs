//! The one API under the command line and the window: an `Engine` and its services.

mod configuration;
mod context;
mod evaluation;
mod examiner;
mod input;
mod intake;
mod landing;
mod maintenance;
mod proving;
mod queue;
mod repair;
mod review;
mod settings;
mod team;
mod watch;

pub use configuration::{Changes, Configuration, checkup_of_a_home};
pub use context::{
    Engine, Notice, Observer, Progress, home_folder, show_notices_with, start_logging,
};
pub use darner_domain::{Overrides, *};
pub use darner_evaluate::insights_csv;
pub use darner_forge::{Address, CommentChange, Posted};
pub use darner_redact::Redacted;
pub use darner_repair::Location;
pub use darner_sandbox::attend_if_asked;
pub use evaluation::{Evaluations, KnownFix, MineOptions, Portion};
pub use input::{Input, parse};
pub use intake::{Connection, Intake};
pub use landing::{
    AcceptOptions, AcceptedInBulk, Applied, Landings, PushOptions, RevertOptions, Switch,
};
pub use maintenance::Maintenance;
pub use queue::{Queue, Shown};
pub use repair::{Change, Drafts, FixOptions, FixReport, Judgement, Repairs, Revised, Signal};
pub use review::{MissedFinding, ReviewOptions, Reviewed, Reviews};
pub use settings::Allowance;
pub use team::{Assignee, Suggested, SyncChoice, Team, Withheld};
pub use watch::{WatchOptions, Watcher};
