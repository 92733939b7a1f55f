//! File URIs as paths.

use percent_encoding::percent_decode_str;

/// The path that a `file:` URI or a relative reference names.
pub(crate) fn path_of(uri: &str) -> String {
    let decoded = percent_decode_str(uri).decode_utf8_lossy();
    let path = ["file://localhost", "file://", "file:"]
        .iter()
        .find_map(|scheme| decoded.strip_prefix(scheme))
        .unwrap_or(&decoded);
    match path.as_bytes() {
        [b'/', drive, b':', ..] if drive.is_ascii_alphabetic() => path[1..].to_owned(),
        _ => path.trim_start_matches("./").to_owned(),
    }
}
