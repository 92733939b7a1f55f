//! What applications need and libraries do not: ignored files, servers and conventions.

#![cfg(target_os = "linux")]

mod checkout;
mod servers;
