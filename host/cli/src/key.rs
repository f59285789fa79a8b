//! `mortise key`: the key that encrypts secrets.

use anyhow::Result;
use clap::Subcommand;
use mortise_runtime::{Config, Database, Rotation};
use serde_json::json;

use crate::output::report;

#[derive(Subcommand)]
pub enum KeyCommand {
    /// Encrypt every secret with a new key and retire the old one; hosts may be running
    Rotate,
    /// Go on with another secret key, because the database's own is lost; secrets must then be entered again
    Reset,
}

pub async fn run(config: &Config, command: KeyCommand) -> Result<()> {
    let database = Database::open_existing(config).await?;
    match command {
        KeyCommand::Rotate => {
            let Rotation { resealed, unreadable, secret_key_file } = database.rotate_key().await?;
            let mut text = format!("Encrypted {resealed} values with a new data key, and retired the old one.");
            if unreadable > 0 {
                text += &format!("\n{unreadable} values were saved under a secret key that is lost; enter them again.");
            }
            if let Some(file) = &secret_key_file {
                text += &format!("\n{} has a new secret key; keep a new copy of it.", file.display());
            }
            report(&json!({ "resealed": resealed, "unreadable": unreadable, "secretKeyFile": secret_key_file }), text)?
        }
        KeyCommand::Reset => {
            database.reset_key().await?;
            report(&json!({}), "The database now takes this secret key. Enter its settings and secrets again.")?
        }
    }
    Ok(())
}
