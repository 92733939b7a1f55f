//! Syntax trees, with one table for each language.
