//! The javascript adapter, with the real tools.
