//! Values that several commands take.

use serde::de::{DeserializeOwned, IntoDeserializer};

/// A week, in seconds.
pub(crate) const LONGEST_TIME: u64 = 7 * 24 * 60 * 60;

/// A value as the settings spell it.
pub(crate) fn named<T: DeserializeOwned>(
    typed: &str,
) -> std::result::Result<T, serde::de::value::Error> {
    T::deserialize(typed.to_lowercase().replace('-', "_").into_deserializer())
}
