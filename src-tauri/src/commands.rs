//! What the page may ask for. Each command only adapts one call; the rules are in the engine.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use darner_engine::*;
use tauri_plugin_dialog::FileDialogBuilder;

use crate::folders::in_home;
use crate::ipc::{Bytes, commands};
use crate::typed::{self, Log, Typed};
use crate::{folders, head_start};

commands!(
    fn repositories(engine: &Engine) -> Result<Vec<Repository>> {
        engine.repositories()
    }

    fn add_repository(engine: &Engine, path: PathBuf) -> Result<Repository> {
        engine.configuration().add_repository(&in_home(path))
    }

    fn pick_folder(_: &Engine, title: String) -> Result<Option<PathBuf>> {
        Ok(folders::pick(
            title,
            FileDialogBuilder::blocking_pick_folder,
        ))
    }

    fn pick_file(_: &Engine, title: String) -> Result<Option<PathBuf>> {
        Ok(folders::pick(title, FileDialogBuilder::blocking_pick_file))
    }

    fn pick_new_file(_: &Engine, title: String) -> Result<Option<PathBuf>> {
        Ok(folders::pick(title, FileDialogBuilder::blocking_save_file))
    }

    fn detect(engine: &Engine, path: PathBuf) -> Result<Detection> {
        engine.configuration().detect(&path)
    }

    fn create_demo(engine: &Engine) -> Result<Repository> {
        engine.configuration().create_demo(None)
    }

    fn prepare(engine: &Engine, path: PathBuf) -> Result<()> {
        engine
            .configuration()
            .prepare(&path, &Observer::default())
            .map(drop)
    }

    fn init(engine: &Engine, path: PathBuf) -> Result<PathBuf> {
        engine.configuration().init(&path)
    }

    fn allow(engine: &Engine, path: PathBuf, allowance: Allowance) -> Result<Vec<String>> {
        engine.configuration().allow(&path, &allowance)
    }

    fn fix(engine: &Engine, path: PathBuf, signal: Typed) -> Result<()> {
        engine
            .repairs()
            .fix(&path, &signal.options(&path), &Observer::default())
            .map(drop)
    }

    fn verify(engine: &Engine, path: PathBuf, patch: Option<PathBuf>, signal: Typed) -> Result<()> {
        let change = patch.map_or(Change::Uncommitted, |it| {
            Change::Patch(path.join(in_home(it)))
        });
        let judgement = engine.repairs().verify(
            &path,
            &change,
            &signal.options(&path),
            &Observer::default(),
        )?;
        judgement.refusal.map_or(Ok(()), Err)
    }

    fn similar(engine: &Engine, path: PathBuf) -> Result<usize> {
        Ok(engine.queue().similar_to_edits(&path)?.len())
    }

    fn runs(engine: &Engine) -> Result<Vec<Run>> {
        engine.runs()
    }

    fn cancel_run(engine: &Engine, id: String) -> Result<()> {
        engine.cancel_run(&id)
    }

    fn summaries(engine: &Engine) -> Result<Vec<DefectSummary>> {
        head_start::summaries(engine)
    }

    fn defect(engine: &Engine, id: DefectId) -> Result<Defect> {
        engine.queue().cached_defect(&id)
    }

    fn recheck(engine: &Engine, id: DefectId) -> Result<bool> {
        engine.queue().recheck(&id)
    }

    fn snooze(
        engine: &Engine,
        ids: Vec<String>,
        seconds: Option<u64>,
    ) -> Result<Option<Timestamp>> {
        engine
            .queue()
            .snooze(&ids, seconds.map(Duration::from_secs))
    }

    fn log(engine: &Engine, id: String) -> Result<Bytes> {
        Ok(Bytes(engine.queue().log(&id)?.into_bytes()))
    }

    fn preview(engine: &Engine, id: String) -> Result<Preview> {
        engine.repairs().preview(&id, None)
    }

    fn withhold(
        engine: &Engine,
        path: PathBuf,
        add: Vec<String>,
        remove: Vec<String>,
    ) -> Result<Vec<String>> {
        engine.configuration().withhold(&path, &add, &remove)
    }

    fn choose(engine: &Engine, id: String) -> Result<Candidate> {
        engine.repairs().choose(&id, &Observer::default())
    }

    fn add_examples(engine: &Engine, id: String) -> Result<Candidate> {
        engine
            .repairs()
            .add_examples(&id, &[], &Observer::default())
    }

    fn lift_example(engine: &Engine, id: String, example: String) -> Result<Candidate> {
        engine
            .repairs()
            .lift_example(&id, &example, &Observer::default())
    }

    fn prove_again(engine: &Engine, id: String) -> Result<Candidate> {
        engine.landings().prove_again(&id, &Observer::default())
    }

    fn dismiss(engine: &Engine, id: String) -> Result<Defect> {
        engine.queue().dismiss(&id)
    }

    fn reopen(engine: &Engine, id: String) -> Result<Defect> {
        engine.queue().reopen(&id)
    }

    fn merge(engine: &Engine, ids: Vec<String>) -> Result<Defect> {
        engine.queue().merge(&ids)
    }

    fn split(engine: &Engine, id: String, parts: Vec<usize>) -> Result<Vec<Defect>> {
        engine.queue().split(&id, &parts)
    }

    fn import(
        engine: &Engine,
        path: PathBuf,
        log: Log,
        commit: Option<String>,
    ) -> Result<Imported> {
        engine
            .intake()
            .import(&path, log.input(&path), commit.as_deref())
    }

    fn sources(engine: &Engine) -> Result<Vec<Source>> {
        engine.intake().sources()
    }

    fn connect_source(engine: &Engine, path: PathBuf, connection: Connection) -> Result<Source> {
        let connection = typed::connection(connection);
        engine
            .intake()
            .connect_source(&path, connection, &Cancel::default())
    }

    fn disconnect(engine: &Engine, id: String) -> Result<Source> {
        engine.intake().disconnect(&id)
    }

    fn jobs(engine: &Engine) -> Result<Vec<Job>> {
        engine.queue().jobs()
    }

    fn cancel_job(engine: &Engine, id: String) -> Result<Job> {
        engine.queue().cancel_job(&id)
    }

    fn retry_job(engine: &Engine, id: String) -> Result<Job> {
        engine.queue().retry_job(&id)
    }

    fn allow_job(engine: &Engine, id: String) -> Result<Job> {
        engine.queue().allow_job(&id)
    }

    /// `path` is the repository's, at which a patch file's relative path starts.
    fn accept(
        engine: &Engine,
        id: String,
        path: PathBuf,
        options: AcceptOptions,
    ) -> Result<Delivered> {
        let mut options = options;
        if let Destination::File { path: typed } = &mut options.destination {
            *typed = path
                .join(in_home(PathBuf::from(&*typed)))
                .display()
                .to_string();
        }
        engine.landings().accept(&id, options, &Observer::default())
    }

    fn plan_bulk_accept(engine: &Engine, ids: Vec<DefectId>) -> Result<BulkPlan> {
        engine.landings().plan_bulk_accept(&ids)
    }

    fn accept_in_bulk(engine: &Engine, id: String) -> Result<Delivered> {
        engine
            .landings()
            .accept_in_bulk(None, &id, &Observer::default())
    }

    fn reject(
        engine: &Engine,
        id: String,
        category: Option<Objection>,
        reason: String,
    ) -> Result<Decision> {
        engine.landings().reject_as(&id, category, &reason)
    }

    fn undo(engine: &Engine, id: String) -> Result<Decision> {
        engine.landings().undo(&id, &Cancel::default())
    }

    fn revert(engine: &Engine, id: String, options: RevertOptions) -> Result<Delivered> {
        engine
            .landings()
            .revert(&id, &options, &Observer::default())
    }

    fn keep(engine: &Engine, id: String) -> Result<Landed> {
        engine.landings().keep(&id)
    }

    fn landed(engine: &Engine) -> Result<Vec<Landed>> {
        engine.landings().landed(None)
    }

    fn trust(engine: &Engine, path: PathBuf, threshold: Option<f64>) -> Result<Trust> {
        engine.landings().trust(&path, threshold)
    }

    fn switch_auto_merge(engine: &Engine, path: PathBuf, to: Switch) -> Result<Trust> {
        engine.landings().switch_auto_merge(&path, to)
    }

    fn metrics(engine: &Engine, path: Option<PathBuf>, by: Dimension) -> Result<Metrics> {
        engine.queue().metrics(path.as_deref(), by, None)
    }

    fn defects_behind(
        engine: &Engine,
        path: Option<PathBuf>,
        figure: String,
        group: Option<(Dimension, String)>,
    ) -> Result<Vec<String>> {
        engine
            .queue()
            .defects_behind(path.as_deref(), &Basis::of(&figure, group)?, None)
    }

    fn patched_files(engine: &Engine, id: String) -> Result<Vec<PatchedFile>> {
        engine.repairs().patched_files(&id)
    }

    fn edit_files(engine: &Engine, id: String, drafts: Drafts) -> Result<Candidate> {
        engine
            .repairs()
            .edit_files(&id, &drafts, &Observer::default())
    }

    fn next_edit(
        engine: &Engine,
        id: String,
        drafts: Drafts,
        declined: usize,
    ) -> Result<Option<NextEdit>> {
        engine.repairs().next_edit(&id, &drafts, declined)
    }

    fn complete(
        engine: &Engine,
        id: String,
        path: String,
        prefix: String,
        suffix: String,
    ) -> Result<Option<String>> {
        engine
            .repairs()
            .complete(&id, &path, [&prefix, &suffix], &Cancel::default())
    }

    fn open_in_editor(engine: &Engine, path: PathBuf, file: String, line: u32) -> Result<()> {
        engine.repairs().open_in_editor(&path, &file, line)
    }

    fn drafts(engine: &Engine) -> Result<BTreeMap<String, String>> {
        engine.repairs().drafts()
    }

    fn keep_draft(engine: &Engine, key: String, text: Option<String>) -> Result<()> {
        engine.repairs().keep_draft(&key, text.as_deref())
    }

    fn settings(engine: &Engine, path: Option<PathBuf>) -> Result<Vec<Setting>> {
        engine.configuration().settings(path.as_deref())
    }

    fn configure(engine: &Engine, path: Option<PathBuf>, changes: Changes) -> Result<Vec<Setting>> {
        engine.configuration().configure(path.as_deref(), &changes)
    }

    fn disk_use(engine: &Engine) -> Result<Vec<Usage>> {
        Ok(engine.maintenance().disk_use())
    }

    fn doctor(engine: &Engine) -> Result<Vec<Checkup>> {
        engine.configuration().doctor(None, &Cancel::default())
    }

    fn clean_up(engine: &Engine) -> Result<u64> {
        engine.maintenance().clean_up()
    }

    fn remove_repository(engine: &Engine, path: PathBuf) -> Result<Repository> {
        engine.configuration().remove_repository(&path)
    }

    fn model_setup(engine: &Engine) -> Result<ModelSetup> {
        engine.configuration().model_setup()
    }

    fn find_models(engine: &Engine) -> Result<ModelSetup> {
        engine.configuration().find_models(&Cancel::default())
    }

    fn save_profile(
        engine: &Engine,
        name: String,
        profile: Profile,
        key: Option<String>,
    ) -> Result<ModelSetup> {
        engine
            .configuration()
            .save_profile(&name, profile, key.as_deref())
    }

    fn assign_role(engine: &Engine, role: Role, name: Option<String>) -> Result<ModelSetup> {
        engine.configuration().assign_role(role, name.as_deref())
    }

    fn remove_profile(engine: &Engine, name: String) -> Result<ModelSetup> {
        engine.configuration().remove_profile(&name)
    }

    fn test_model(engine: &Engine, name: String) -> Result<Abilities> {
        engine
            .configuration()
            .test_model(Some(&name), &Cancel::default())
    }

    fn override_prompt(engine: &Engine, name: String) -> Result<PathBuf> {
        engine.configuration().override_prompt(&name)
    }

    fn calls(engine: &Engine, id: String) -> Result<Vec<Call>> {
        engine.configuration().calls(Some(&id))
    }

    fn revise(engine: &Engine, id: String, comment: String) -> Result<Remark> {
        Ok(engine
            .repairs()
            .revise(&id, &comment, None, &Observer::default())?
            .remark)
    }

    fn apply(engine: &Engine, path: PathBuf, reply: String) -> Result<Vec<String>> {
        let reply = Input::Bytes {
            name: String::new(),
            bytes: reply.into_bytes(),
        };
        Ok(engine
            .landings()
            .apply(&path, reply, true, &Cancel::default())?
            .changed)
    }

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

    fn sync_state(engine: &Engine, path: PathBuf) -> Result<SyncState> {
        engine.team().sync_state(&path)
    }

    fn switch_sync(
        engine: &Engine,
        path: PathBuf,
        choice: Option<SyncChoice>,
    ) -> Result<SyncState> {
        engine.team().switch_sync(&path, choice.as_ref())
    }

    fn sync(engine: &Engine, path: PathBuf) -> Result<Exchanged> {
        engine.team().sync(&path, &Observer::default())
    }

    /// A relative `file` starts at the repository, here and in `read_bundles`.
    fn write_bundle(engine: &Engine, path: PathBuf, file: PathBuf) -> Result<Exchanged> {
        engine.team().write_bundle(&path, &path.join(in_home(file)))
    }

    fn read_bundles(engine: &Engine, path: PathBuf, files: Vec<PathBuf>) -> Result<Exchanged> {
        let files = Vec::from_iter(files.into_iter().map(|it| path.join(in_home(it))));
        engine.team().read_bundles(&path, &files)
    }

    fn assign(engine: &Engine, id: String, assignee: Assignee) -> Result<Defect> {
        engine.team().assign(&id, &assignee)
    }

    fn comment(engine: &Engine, id: String, text: String) -> Result<Defect> {
        engine.team().comment(&id, &text)
    }

    fn cases(engine: &Engine, filter: CaseFilter) -> Result<CaseListing> {
        engine.evaluations().cases(&filter)
    }

    fn eval_case(engine: &Engine, id: String) -> Result<Case> {
        engine.evaluations().case(&id)
    }

    fn splits(engine: &Engine) -> Result<SplitReport> {
        engine.evaluations().splits()
    }

    fn export_cases(
        engine: &Engine,
        filter: CaseFilter,
        format: ExportFormat,
        file: PathBuf,
    ) -> Result<Exported> {
        engine
            .evaluations()
            .export_cases_to(&filter, format, &in_home(file))
    }

    fn import_cases(engine: &Engine, file: PathBuf) -> Result<CaseImport> {
        engine.evaluations().import_cases(&in_home(file))
    }

    fn mine(engine: &Engine, path: PathBuf, options: MineOptions) -> Result<Mined> {
        engine
            .evaluations()
            .mine(&path, &options, &Observer::default())
    }

    fn add_case(engine: &Engine, path: PathBuf, fix: KnownFix) -> Result<CaseRow> {
        let mut fix = fix;
        fix.patch = path.join(in_home(fix.patch));
        engine
            .evaluations()
            .add_case(&path, &fix, &Observer::default())
    }

    fn sample(engine: &Engine, path: Option<PathBuf>) -> Result<Sample> {
        engine.evaluations().sample(path.as_deref())
    }

    fn label_case(engine: &Engine, id: String, is_fix: bool) -> Result<()> {
        engine.evaluations().label_case(&id, is_fix)
    }

    /// `shard` is only read, so that a mistyped one leaves no empty run behind.
    fn begin_eval(engine: &Engine, request: EvalRequest, shard: Option<String>) -> Result<EvalRun> {
        shard.as_deref().map(typed::shard).transpose()?;
        engine.evaluations().begin_eval(&request)
    }

    fn continue_eval(
        engine: &Engine,
        id: String,
        shard: Option<String>,
        with_skipped: bool,
    ) -> Result<EvalReport> {
        let portion = Portion {
            shard: shard.as_deref().map_or(Ok(Shard::WHOLE), typed::shard)?,
            with_skipped,
        };
        engine
            .evaluations()
            .continue_eval(&id, portion, &Observer::default())
    }

    fn stop_eval(engine: &Engine, id: String) -> Result<()> {
        engine.evaluations().stop_eval(&id)
    }

    fn evals(engine: &Engine) -> Result<Vec<EvalReport>> {
        engine.evaluations().evals()
    }

    fn write_eval(engine: &Engine, id: String, file: PathBuf) -> Result<()> {
        engine.evaluations().write_eval(&id, &in_home(file))
    }

    fn merge_evals(engine: &Engine, files: Vec<PathBuf>) -> Result<EvalReport> {
        engine
            .evaluations()
            .merge_evals(&Vec::from_iter(files.into_iter().map(in_home)))
    }

    fn compare_evals(engine: &Engine, baseline: String, candidate: String) -> Result<Comparison> {
        engine.evaluations().compare_evals(&baseline, &candidate)
    }

    fn eval_grid(engine: &Engine, ids: Vec<String>) -> Result<Grid> {
        engine.evaluations().eval_grid(&ids)
    }

    fn trial(engine: &Engine, id: String) -> Result<TrialDetail> {
        engine.evaluations().trial(&id)
    }

    fn label_trial(engine: &Engine, id: String, agrees: bool) -> Result<TrialDetail> {
        engine.evaluations().label_trial(&id, agrees)
    }

    fn prompt_versions(engine: &Engine) -> Result<Vec<KeptPrompt>> {
        engine.evaluations().prompt_versions()
    }

    fn save_prompt(engine: &Engine, name: String, text: String) -> Result<KeptPrompt> {
        engine.evaluations().save_prompt(&name, &text)
    }

    fn promote_prompt(engine: &Engine, version: String, untested: bool) -> Result<KeptPrompt> {
        engine.evaluations().promote_prompt(&version, untested)
    }

    fn roll_back_prompt(engine: &Engine, name: String) -> Result<KeptPrompt> {
        engine.evaluations().roll_back_prompt(&name)
    }
);
