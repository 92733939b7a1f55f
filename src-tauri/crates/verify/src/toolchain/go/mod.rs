use super::Ecosystem;

pub(super) const GO: Ecosystem = Ecosystem {
    name: "Go",
    manifests: &[],
    sources: &[],
    is_configuration: |_| false,
    recognises: |_| false,
    follows_scripts: false,
    detect: |_| Ok(None),
};
