//! Candidate patches from templates and models.
