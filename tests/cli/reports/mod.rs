//! The forms that a report takes, and what can be done with a zip.
