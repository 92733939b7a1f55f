//! Turns tool output into failures, and removes secrets from text.
