use std::fmt;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use ts_rs::TS;

/// A whole id. What a person types may be only its start, and stays a `str` until it is looked up.
macro_rules! id_type {
    ($name:ident) => {
        #[derive(
            Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, TS,
        )]
        pub struct $name(String);

        impl From<String> for $name {
            fn from(id: String) -> Self {
                Self(id)
            }
        }

        impl std::ops::Deref for $name {
            type Target = String;

            fn deref(&self) -> &String {
                &self.0
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(formatter)
            }
        }
    };
}

id_type!(RepositoryId);
id_type!(DefectId);
id_type!(CandidateId);
id_type!(RunId);
id_type!(JobId);
id_type!(SourceId);
id_type!(DecisionId);
id_type!(ProofId);
id_type!(ReviewId);
id_type!(FindingId);
id_type!(EvaluationId);
id_type!(TrialId);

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
