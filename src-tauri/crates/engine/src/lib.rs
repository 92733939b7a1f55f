//! The one API under the command line and the window.
