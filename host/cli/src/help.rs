//! What `--help` shows after the options.

use clap::{Command, CommandFactory};

use crate::arguments::Cli;

const OVERVIEW: &str = "\
To write a plugin:
  mortise new hello --template skill
  mortise test hello

Exit codes:
  0  success
  1  the command ran, and the answer is no: an error result, a problem, a failed case
  2  the command could not run";

/// Each is shown under the command that it starts with.
const EXAMPLES: &[&str] = &[
    "serve --plugins ./plugins",
    "serve --listen 0.0.0.0:7420 --allow-host mortise.acme.example",
    "stdio --plugins ./plugins",
    r#"call hello__greet '{"name": "Ada"}' --plugins ./hello"#,
    "call acme.notes__add_note - --grant acme.notes --plugins ./notes < note.json",
    "chat --provider anthropic --model MODEL --api-key-env ANTHROPIC_API_KEY",
    "chat 'Which formula adds up a column?'",
    "new hello --template rust",
    "new . --template http --id acme.rooms",
    "check ./hello",
    "check ./units-pack --plugins ./unit-converter --json",
    "build ./hello",
    "dev ./hello",
    "dev --no-auth --listen 127.0.0.1:8000",
    "test ./hello",
    "test --no-build --only bookings",
    "import openapi rooms.yaml -o rooms",
    "client-config claude-desktop --plugins ./plugins",
    "client-config cursor --url http://127.0.0.1:7420",
    "completions bash > ~/.local/share/bash-completion/completions/mortise",
    "completions fish > ~/.config/fish/completions/mortise.fish",
    "backup monday.backup",
    "backup - | gzip > monday.backup.gz",
    "restore monday.backup --database postgres://mortise@db.acme.example/mortise",
    "key rotate",
    "schema > manifest.schema.json",
    "token",
    "pack ./hello -o hello.mortise",
    "keygen acme.key",
    "sign hello.mortise --key acme.key",
    "push hello.mortise oci://registry.acme.example/plugins/hello:0.1.0",
    "install hello.mortise",
    "install oci://registry.acme.example/plugins/hello:0.1.0",
    "update hello",
    "update hello hello-0.2.0.mortise",
    "rollback hello",
    "remove hello --purge",
    "list --json",
    "enable hello",
    "disable hello",
    "grant hello",
    "grant hello storage",
    "trust acme.key.pub --name acme",
    "untrust acme",
];

pub fn command() -> Command {
    Cli::command().after_help(OVERVIEW).mut_subcommands(|command| {
        let own = EXAMPLES.iter().filter(|example| example.split(' ').next() == Some(command.get_name()));
        let lines: String = own.map(|example| format!("\n  mortise {example}")).collect();
        if lines.is_empty() { command } else { command.after_help(format!("Examples:{lines}")) }
    })
}
