//! The rust adapter, with the real tools.
