//! Says where the secrets and the personal data in a text are. It changes nothing.

pub(crate) mod secrets;
