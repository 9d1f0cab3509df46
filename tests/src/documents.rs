//! Fixtures for the documents tests.
