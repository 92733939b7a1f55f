use std::ops::Deref;

use darner_models::Session;

/// What Darner asks of models: patches, opinions and reviews. Several threads may share it.
pub struct Assistant<'a>(pub Session<'a>);

impl<'a> Deref for Assistant<'a> {
    type Target = Session<'a>;

    fn deref(&self) -> &Session<'a> {
        &self.0
    }
}
