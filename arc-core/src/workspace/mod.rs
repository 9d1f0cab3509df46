//! The documents of a work folder, as they are now.
