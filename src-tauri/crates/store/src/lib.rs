//! All of Darner's SQL.
