//! The only way into the database. Every text is redacted here, unless it is marked as exact.

#![expect(
    clippy::disallowed_methods,
    reason = "all other code binds through this module"
)]

use darner_domain::{
    CandidateId, DecisionId, DefectId, EvaluationId, FindingId, JobId, ProofId, RepositoryId,
    ReviewId, RunId, SourceId, TrialId,
};
use darner_redact::Redacted;
use serde::Serialize;
use sqlx::query::{Query, QueryAs, QueryScalar};
use sqlx::sqlite::SqliteArguments;
use sqlx::types::Json;
use sqlx::{Encode, Sqlite, Type};

/// For what must be found again or work as it is: a path, a key, or the user's own setting.
pub(crate) struct Exact<T>(pub(crate) T);

/// A value that may be bound to a query.
pub(crate) trait Parameter<'q> {
    type Bound: 'q + Encode<'q, Sqlite> + Type<Sqlite>;

    fn bound(self) -> Self::Bound;
}

/// A value that is redacted, or has no text.
pub(crate) trait Storable {
    type Stored: 'static + for<'q> Encode<'q, Sqlite> + Type<Sqlite>;

    fn stored(&self) -> Self::Stored;
}

impl<'q, T: 'q + Encode<'q, Sqlite> + Type<Sqlite>> Parameter<'q> for Exact<T> {
    type Bound = T;

    fn bound(self) -> T {
        self.0
    }
}

impl<T: Storable> Parameter<'_> for T {
    type Bound = T::Stored;

    fn bound(self) -> T::Stored {
        self.stored()
    }
}

impl Storable for str {
    type Stored = String;

    fn stored(&self) -> String {
        Redacted::text(self).into_inner()
    }
}

impl Storable for String {
    type Stored = String;

    fn stored(&self) -> String {
        self.as_str().stored()
    }
}

impl<T: Serialize> Storable for Json<T> {
    type Stored = String;

    fn stored(&self) -> String {
        Redacted::stored_json(&self.0).to_string()
    }
}

impl<T: Storable> Storable for Option<T> {
    type Stored = Option<T::Stored>;

    fn stored(&self) -> Self::Stored {
        self.as_ref().map(T::stored)
    }
}

impl<T: Storable + ?Sized> Storable for &T {
    type Stored = T::Stored;

    fn stored(&self) -> T::Stored {
        T::stored(self)
    }
}

macro_rules! ids {
    ($($id:ty),*) => {$(
        impl Storable for $id {
            type Stored = String;

            fn stored(&self) -> String {
                self.as_str().stored()
            }
        }
    )*};
}

ids!(
    CandidateId,
    DefectId,
    RepositoryId,
    RunId,
    JobId,
    SourceId,
    DecisionId,
    ProofId,
    ReviewId,
    FindingId,
    EvaluationId,
    TrialId
);

macro_rules! without_text {
    ($($number:ty),*) => {$(
        impl Storable for $number {
            type Stored = Self;

            fn stored(&self) -> Self {
                *self
            }
        }
    )*};
}

without_text!(bool, u32, i64, f64);

pub(crate) trait With<'q> {
    /// Binds the next parameter.
    fn with(self, value: impl Parameter<'q>) -> Self;
}

impl<'q> With<'q> for Query<'q, Sqlite, SqliteArguments> {
    fn with(self, value: impl Parameter<'q>) -> Self {
        self.bind(value.bound())
    }
}

impl<'q, O> With<'q> for QueryAs<'q, Sqlite, O, SqliteArguments> {
    fn with(self, value: impl Parameter<'q>) -> Self {
        self.bind(value.bound())
    }
}

impl<'q, O> With<'q> for QueryScalar<'q, Sqlite, O, SqliteArguments> {
    fn with(self, value: impl Parameter<'q>) -> Self {
        self.bind(value.bound())
    }
}
