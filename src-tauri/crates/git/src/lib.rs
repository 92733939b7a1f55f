//! Private snapshots of a checkout, and the only code that writes to one.
