//! Fixtures for the history tests.
