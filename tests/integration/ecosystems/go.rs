//! The go adapter, with the real tools.
