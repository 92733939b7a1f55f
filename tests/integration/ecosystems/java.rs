//! The java adapter, with the real tools.
