//! Each cause, planted.
