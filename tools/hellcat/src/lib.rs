//! The Hellcat host tool.
