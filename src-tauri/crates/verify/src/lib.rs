//! The sandbox, the toolchain adapters and the gates.
