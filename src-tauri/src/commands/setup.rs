//! Repositories, settings, models and Darner's home.

use std::path::PathBuf;

use darner_engine::*;
use tauri_plugin_dialog::FileDialogBuilder;

use crate::folders;
use crate::folders::in_home;
use crate::ipc::commands;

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

    fn branches(engine: &Engine, path: PathBuf) -> Result<Vec<BranchName>> {
        engine.configuration().branches(&path)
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

    fn withhold(
        engine: &Engine,
        path: PathBuf,
        add: Vec<String>,
        remove: Vec<String>,
    ) -> Result<Vec<String>> {
        engine.configuration().withhold(&path, &add, &remove)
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
        engine
            .configuration()
            .doctor(None, true, &Observer::default())
    }

    fn try_tests(engine: &Engine, path: PathBuf) -> Result<Vec<Checkup>> {
        engine
            .configuration()
            .try_tests(&path, &Observer::default())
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
);
