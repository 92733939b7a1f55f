use super::Ecosystem;

pub(super) const JAVASCRIPT: Ecosystem = Ecosystem {
    name: "JavaScript",
    manifests: &[],
    sources: &[],
    is_configuration: |_| false,
    recognises: |_| false,
    follows_scripts: false,
    detect: |_| Ok(None),
};
