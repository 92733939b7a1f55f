//! Reviews of changes.

use std::path::PathBuf;

use darner_engine::*;

use crate::folders::in_home;
use crate::ipc::commands;

commands!(
    fn review(
        engine: &Engine,
        path: PathBuf,
        what: Reviewed,
        options: ReviewOptions,
    ) -> Result<Review> {
        let mut what = what;
        if let Reviewed::Patch { file } = &mut what {
            *file = path.join(in_home(file.clone()));
        }
        engine
            .reviews()
            .review(&path, &what, &options, &Observer::default())
    }

    fn reviews(engine: &Engine) -> Result<Vec<Review>> {
        engine.reviews().reviews(None)
    }

    fn review_diff(engine: &Engine, id: String) -> Result<String> {
        engine.reviews().review_diff(&id)
    }

    fn reviewed_files(engine: &Engine, id: String) -> Result<Vec<PatchedFile>> {
        engine.reviews().reviewed_files(&id)
    }

    fn mark_finding(engine: &Engine, id: String, mark: Option<Mark>) -> Result<Finding> {
        engine.reviews().mark_finding(&id, mark)
    }

    fn add_finding(engine: &Engine, id: String, missed: MissedFinding) -> Result<Finding> {
        engine.reviews().add_finding(&id, &missed)
    }

    fn repair_finding(engine: &Engine, id: String) -> Result<Defect> {
        engine
            .reviews()
            .repair_finding(&id, false, &Observer::default())
    }

    fn comment_on_request(engine: &Engine, id: String) -> Result<Posted> {
        engine.reviews().comment_on_request(&id, &Cancel::default())
    }

    fn write_sarif(engine: &Engine, id: String, file: PathBuf) -> Result<()> {
        engine.reviews().write_sarif(&id, &in_home(file))
    }

    fn review_cases(engine: &Engine, filter: CaseFilter) -> Result<Vec<ReviewCase>> {
        engine.evaluations().review_cases(&filter)
    }

    fn export_review_cases(engine: &Engine, filter: CaseFilter, file: PathBuf) -> Result<Exported> {
        engine
            .evaluations()
            .export_review_cases(&filter, Some(&in_home(file)))
    }
);
