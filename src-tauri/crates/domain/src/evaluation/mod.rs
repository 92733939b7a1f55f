//! Cases, the runs over them, and the statistics that compare two runs.

mod case;
mod comparison;
mod grid;
mod report;
mod review_comparison;
mod reviewing;
mod run;
mod set;
mod statistics;

pub use case::{Case, CaseRow, Label, PastLabel, Sibling, Split, Traits};
pub use comparison::{Comparison, Difference, Standing};
pub use grid::{Cell, Grid, GridRow, Trend};
pub use report::{EvalGroup, EvalReport, PassAt, Scores, Skipped, Spread};
pub use reviewing::{
    Accuracy, AccuracyRow, CaseFile, Counts, ExpectedIssue, ReviewCase, ReviewScores, ReviewTrial,
};
pub use run::{
    Agreement, Estimate, EvalRequest, EvalRun, EvalState, Exchange, KeptPrompt, Labeller, Pipeline,
    Plan, Shard, Subject, Trial, TrialDetail,
};
pub use set::{
    CaseFilter, CaseImport, CaseListing, ExportFormat, Exported, Leak, LeakKind, Mined,
    NearDuplicate, Sample, SplitReport, SplitSize,
};
