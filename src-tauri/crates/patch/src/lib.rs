//! Reads each edit format into one Patch, through one applier.
