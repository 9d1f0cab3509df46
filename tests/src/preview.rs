//! Fixtures for the preview tests.
