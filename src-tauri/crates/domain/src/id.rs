use sha2::{Digest, Sha256};

/// An id that depends only on `parts`, so that it is the same on every machine.
pub fn content_id<P: AsRef<[u8]>>(parts: impl IntoIterator<Item = P>) -> String {
    let mut hash = Sha256::new();
    for part in parts {
        let bytes = part.as_ref();
        hash.update((bytes.len() as u64).to_le_bytes());
        hash.update(bytes);
    }
    hex::encode(&hash.finalize()[..8])
}

/// For events, which have no content that could tell two of them apart.
pub fn unique_id() -> String {
    content_id([uuid::Uuid::new_v4().as_bytes()])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_boundary_between_parts_counts() {
        assert_ne!(content_id(["ab", "c"]), content_id(["a", "bc"]));
    }

    #[test]
    fn stored_ids_keep_their_meaning() {
        assert_eq!(content_id([""; 0]), "e3b0c44298fc1c14");
        assert_eq!(content_id([""]), "af5570f5a1810b7a");
    }
}
