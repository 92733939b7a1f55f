//! Domain values as text columns: enums by their serialised name, the rest as JSON.

use serde::Serialize;
use serde::de::DeserializeOwned;
use sqlx::Row;
use sqlx::sqlite::SqliteRow;
use sqlx::types::Json;

pub(crate) fn name(value: impl Serialize) -> sqlx::Result<String> {
    serde_plain::to_string(&value).map_err(|error| sqlx::Error::Encode(error.into()))
}

pub(crate) trait Columns {
    fn named<T: DeserializeOwned>(&self, column: &str) -> sqlx::Result<T>;
    fn json<T: DeserializeOwned>(&self, column: &str) -> sqlx::Result<T>;
}

impl Columns for SqliteRow {
    fn named<T: DeserializeOwned>(&self, column: &str) -> sqlx::Result<T> {
        let text: Option<&str> = self.try_get(column)?;
        serde_plain::from_str(text.unwrap_or_default())
            .map_err(|error| sqlx::Error::Decode(error.into()))
    }

    fn json<T: DeserializeOwned>(&self, column: &str) -> sqlx::Result<T> {
        Ok(self.try_get::<Json<T>, _>(column)?.0)
    }
}
