//! Ranks the functions that may have caused a failure.
