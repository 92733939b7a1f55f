//! The python adapter, with the real tools.
