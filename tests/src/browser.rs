//! Fixtures for the browser tests.
