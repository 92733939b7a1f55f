use super::Ecosystem;

pub(super) const JAVA: Ecosystem = Ecosystem {
    name: "Java",
    manifests: &[],
    sources: &[],
    is_configuration: |_| false,
    recognises: |_| false,
    follows_scripts: false,
    detect: |_| Ok(None),
};
