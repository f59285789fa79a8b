//! `mortise backup` and `mortise restore`.

use std::{
    fs::File,
    io::{self, BufReader, BufWriter},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use clap::Args;
use mortise_runtime::{Config, Database, RestoreOptions};
use serde_json::json;
use tempfile::NamedTempFile;

use crate::output::report;

#[derive(Args)]
pub struct BackupArguments {
    /// The file to write, or - for standard output
    file: PathBuf,
    /// Overwrite the file if it exists
    #[arg(long)]
    replace: bool,
}

#[derive(Args)]
pub struct RestoreArguments {
    /// What `mortise backup` wrote, or - for standard input
    file: PathBuf,
    /// Discard what the database holds now
    #[arg(long)]
    replace: bool,
    /// Restore even though the backup's secret key is lost; its secrets must then be entered again
    #[arg(long)]
    without_secrets: bool,
}

pub async fn back_up(config: &Config, BackupArguments { file, replace }: BackupArguments) -> Result<()> {
    let database = Database::open_existing(config).await?;
    if file == Path::new("-") {
        return Ok(database.back_up(BufWriter::new(io::stdout())).await.map(drop)?);
    }
    let (name, folder) = (file.display(), std::path::absolute(&file)?.with_file_name(""));
    ensure!(replace || !file.exists(), "{name} exists; give another name, or --replace");
    ensure!(file.is_file() || !file.exists(), "{name} is not a plain file; give - to write to standard output");
    let failed = || format!("cannot back up to {name}");
    // Under its own name there is only ever a whole backup, which its owner alone can read.
    let draft = NamedTempFile::new_in(folder).with_context(failed)?;
    let rows = database.back_up(BufWriter::new(draft.as_file())).await.with_context(failed)?;
    draft.as_file().sync_all().with_context(failed)?;
    draft.persist(&file).with_context(failed)?;
    let text = format!("Wrote {rows} rows to {name}. The secret key is not in it: keep that too, in another place.");
    Ok(report(&json!({ "file": file, "rows": rows }), text)?)
}

pub async fn restore(config: &Config, arguments: RestoreArguments) -> Result<()> {
    let RestoreArguments { file, replace, without_secrets } = arguments;
    let failed = || format!("cannot restore {}", file.display());
    let input: Box<dyn io::Read> =
        if file == Path::new("-") { Box::new(io::stdin()) } else { Box::new(File::open(&file).with_context(failed)?) };
    let (database, options) = (Database::open(config).await?, RestoreOptions { replace, without_secrets });
    let rows = database.restore(BufReader::new(input), options).await.with_context(failed)?;
    Ok(report(&json!({ "rows": rows }), format!("Restored {rows} rows."))?)
}
