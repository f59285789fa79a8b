//! The `mortise` command.

mod address;
mod apps;
mod arguments;
mod backup;
mod build;
mod call;
mod chat;
mod check;
mod client;
mod client_config;
mod dev;
mod help;
mod import;
mod key;
mod new;
mod oidc;
mod output;
mod packages;
mod serve;
mod subject;
mod telemetry;
mod test;

use std::process::ExitCode;

use anyhow::Result;
use arguments::{Cli, Command};
use clap::{CommandFactory, FromArgMatches};
use mortise_runtime::{Runtime, model};
use output::{print, report};
use serde_json::json;
use telemetry::LogFormat;
use tokio::runtime::Builder;

/// The command could not do its work. Status 1 is for work that was done and found a failure.
const CANNOT_RUN: u8 = 2;

fn main() -> ExitCode {
    let cli = Cli::from_arg_matches(&help::command().get_matches()).unwrap_or_else(|error| error.exit());
    output::set_json(cli.json);
    let log_format = cli.log_format;
    telemetry::start_logging(log_format, matches!(cli.command, Command::Call { .. } | Command::Dev { .. }));
    let _traces = telemetry::start_tracing();

    // The usual soft limit of 1024 descriptors is less than a busy host's guests and connections may hold.
    let _ = rlimit::increase_nofile_limit(u64::MAX);

    // With one client, handing a request from thread to thread costs more than serving it.
    let has_one_client = matches!(cli.command, Command::Stdio | Command::Call { .. });
    let mut executor = if has_one_client { Builder::new_current_thread() } else { Builder::new_multi_thread() };
    let executor = executor.enable_all().build().expect("the async runtime starts");
    #[cfg(unix)]
    executor.block_on(async { survive_file_size_limit() });
    let outcome = executor.block_on(run(cli));
    // Neither a compilation that nobody waits for nor a read of standard input should delay the exit.
    executor.shutdown_background();
    match outcome {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) if log_format == LogFormat::Json && !output::is_json() => {
            tracing::error!("{error:#}");
            ExitCode::from(CANNOT_RUN)
        }
        Err(error) => {
            output::report_error(format_args!("{error:#}"));
            ExitCode::from(CANNOT_RUN)
        }
    }
}

/// Makes a write past `ulimit -f` fail, as it would on a full disk, instead of ending the process.
#[cfg(unix)]
fn survive_file_size_limit() {
    use tokio::signal::unix::{SignalKind, signal};
    let _ = signal(SignalKind::from_raw(rustix::process::Signal::XFSZ.as_raw()));
}

/// Returns whether the command's subject succeeded.
async fn run(Cli { command, host, .. }: Cli) -> Result<bool> {
    let config = host.config()?;
    match command {
        Command::Serve(options) => serve::run(config, options).await?,
        Command::Stdio => {
            let runtime = Runtime::start(config).await?;
            let served = mortise_server::serve_stdio(runtime.clone(), model::Caller::administrator()).await;
            runtime.disconnect().await;
            served?
        }
        Command::Call { tool, arguments } => return call::run(config, &tool, &arguments).await,
        Command::Chat(options) => return chat::run(config, *options).await,
        Command::New(options) => new::run(options)?,
        Command::Check { path } => {
            // A check leaves the data folder alone.
            let code_cache = config.code_cache.clone().filter(|folder| !folder.starts_with(&config.data));
            return check::run(&mortise_runtime::Config { code_cache, ..config }, &path).await;
        }
        Command::Build { folder } => return build::run(&config, &folder).await,
        Command::Dev { folder, serve } => dev::run(config, folder, serve).await?,
        Command::Test(options) => return test::run(config, options).await,
        Command::Package(command) => return packages::run(config, *command).await,
        Command::Import(format) => return import::run(&config, format).await,
        Command::Backup(arguments) => backup::back_up(&config, arguments).await?,
        Command::Restore(arguments) => backup::restore(&config, arguments).await?,
        Command::Key(command) => key::run(&config, command).await?,
        Command::Schema => report(&model::manifest_schema(), format_args!("{:#}", model::manifest_schema()))?,
        Command::ClientConfig(options) => client_config::run(&config, options)?,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "mortise", &mut script);
            let script = String::from_utf8(script)?;
            report(&json!({ "script": script }), script.trim_end())?
        }
        Command::Token => {
            let token = serve::administrator_token(&config)?;
            report(&json!({ "token": token }), &token)?
        }
    }
    Ok(true)
}
