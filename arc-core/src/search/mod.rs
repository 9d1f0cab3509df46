//! BM25 over the sections of a workspace.
