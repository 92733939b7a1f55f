//! Says how to get a sandbox on a machine where none works.

/// Ubuntu sets it. Then only a program with an AppArmor profile may use a user namespace.
const RESTRICTION: &str = "/proc/sys/kernel/apparmor_restrict_unprivileged_userns";

const INSTALL: &str =
    "Install bubblewrap (`sudo apt install bubblewrap`) and allow it user namespaces.";
const LOAD_THE_PROFILE: &str = "AppArmor keeps bubblewrap from using namespaces, as on Ubuntu 24.04. Load Ubuntu's own profile for it: \
    run `sudo apt install bubblewrap apparmor-profiles`, \
    then `sudo cp /usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d/`, \
    and then `sudo apparmor_parser -r /etc/apparmor.d/bwrap-userns-restrict`.";

/// `obstacle` is what the last attempt printed.
pub(crate) fn way_to_a_sandbox(obstacle: &str) -> String {
    let is_restricted = std::fs::read_to_string(RESTRICTION).is_ok_and(|it| it.trim() == "1");
    format!(
        "{} You can also run with no sandbox, at your own risk.",
        first_step(obstacle, is_restricted)
    )
}

fn first_step(obstacle: &str, is_restricted: bool) -> &'static str {
    // Only a bubblewrap that is installed signs its complaint.
    match is_restricted && obstacle.contains("bwrap: ") {
        true => LOAD_THE_PROFILE,
        false => INSTALL,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nobody_is_told_to_install_what_apparmor_has_stopped() {
        let denied = "bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted";
        assert_eq!(first_step(denied, true), LOAD_THE_PROFILE);
        assert_eq!(first_step(denied, false), INSTALL);
        assert_eq!(first_step("No such file or directory", true), INSTALL);
    }
}
