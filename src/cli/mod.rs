//! Reads the command line and hands over to a subcommand.

mod args;
mod generate;
mod list;
mod zips;

use anyhow::Result;
use clap::Parser;

use crate::exit::Exit;
use crate::os;
use crate::redact::Text;
use crate::report::complain;
use crate::run::{self, Options};
use args::{Cli, Command};

pub fn main() -> Exit {
    std::panic::set_hook(Box::new(|panic| complain(&Text::new(format!("clvet {panic}")))));
    match Cli::try_parse() {
        Ok(cli) => dispatch(cli).unwrap_or_else(|error| {
            complain(&Text::new(format!("error: {error:#}")));
            Exit::BadInput
        }),
        // These may repeat what was typed, so they are redacted too.
        Err(error) if error.use_stderr() => {
            complain(&Text::new(error.to_string()));
            Exit::BadInput
        }
        Err(help) => generate::print(help.to_string()),
    }
}

fn dispatch(cli: Cli) -> Result<Exit> {
    match cli.command {
        None => Ok(match os::double_clicked() {
            Some(mut window) => {
                if let Some(folder) = cli.run.out.clone() {
                    window = os::Window { folder, place: "where the line above says" };
                }
                let exit = run::run(Options { out: window.folder.clone(), ..cli.run.options() });
                window.hold();
                exit
            }
            None => run::run(cli.run.options()),
        }),
        Some(Command::Bench(args)) => Ok(run::run(Options { bench: true, ..args.options() })),
        Some(Command::List { references: true, .. }) => Ok(list::references()),
        Some(Command::List { kernels, fingerprints, .. }) => list::manifests(&kernels.selection(), fingerprints),
        Some(Command::Devices { verbose, devices, json }) => Ok(list::devices(&devices, verbose, json)),
        Some(Command::Show { zips, html }) => zips::show(&zips, html.as_deref()),
        Some(Command::Diff { old, new }) => zips::diff(&old, &new),
        Some(Command::Replay { zip, run }) => Ok(run::run(Options { replay: Some(zip), ..run.options() })),
        Some(Command::Schema { file }) => Ok(generate::schema(file)),
        Some(Command::Completions { shell }) => Ok(generate::completions(shell)),
        Some(Command::Worker { direct, library }) => Ok(crate::worker::serve(library, direct).map(|()| Exit::Pass)?),
    }
}
