//! What the binary can say of itself: help, schemas and completions.

use clap::CommandFactory;
use clap_complete::Shell;
use schemars::generate::SchemaSettings;

use super::args::{Cli, FileKind};
use crate::exit::Exit;
use crate::manifest::schema::Manifest;
use crate::plan::Baseline;
use crate::redact::Text;
use crate::report::{Report, say};

/// For text made from the program alone, which redaction could only damage.
pub fn print(text: String) -> Exit {
    say(&Text::verbatim(text.leak()));
    Exit::Pass
}

pub fn schema(file: FileKind) -> Exit {
    // The newest draft that TOML editors all know.
    let generator = SchemaSettings::draft07().into_generator();
    let schema = match file {
        FileKind::Manifest => generator.into_root_schema_for::<Manifest>(),
        FileKind::Report => generator.into_root_schema_for::<Report>(),
        FileKind::Baseline => generator.into_root_schema_for::<Baseline>(),
    };
    print(format!("{:#}", schema.as_value()))
}

pub fn completions(shell: Shell) -> Exit {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "clvet", &mut script);
    print(String::from_utf8_lossy(&script).into_owned())
}
