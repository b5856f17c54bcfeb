//! The only kind of string that reports and the console can hold.

use std::{
    borrow::{Borrow, Cow},
    fmt,
    ops::Deref,
};

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

use super::{THIS_MACHINE, controls};

/// Text without personal details, escape codes or control characters other than tabs and newlines.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema)]
#[serde(transparent)]
#[schemars(inline)]
pub struct Text(String);

impl Text {
    /// Text that is part of the binary, and so holds nothing of this machine.
    pub fn verbatim(text: &'static str) -> Self {
        Self(text.into())
    }

    /// Redacts for this machine. Text that has been through once is left as it is.
    pub fn new(raw: impl AsRef<str>) -> Self {
        Self(THIS_MACHINE.redact(raw.as_ref()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// A stored report was redacted by its sender, but may be a stranger's: only its control characters are dealt with.
impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let raw = String::deserialize(deserializer)?;
        Ok(Self(match controls::neutralise(&raw) {
            Cow::Borrowed(_) => raw,
            Cow::Owned(harmless) => harmless,
        }))
    }
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl Borrow<str> for Text {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl AsRef<str> for Text {
    fn as_ref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}
