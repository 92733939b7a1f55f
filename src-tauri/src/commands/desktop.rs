//! The window itself.

use darner_engine::*;

use crate::background;
use crate::ipc::commands;

commands!(
    fn close_window(_: &Engine) -> Result<()> {
        background::close_window();
        Ok(())
    }

    fn quit(_: &Engine) -> Result<()> {
        background::quit();
        Ok(())
    }

    fn has_tray(_: &Engine) -> Result<bool> {
        Ok(background::has_tray())
    }

    fn starts_at_login(_: &Engine) -> Result<bool> {
        background::starts_at_login()
    }

    fn start_at_login(_: &Engine, is_on: bool) -> Result<()> {
        background::start_at_login(is_on)
    }
);
