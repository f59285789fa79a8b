//! A small table application with Mortise inside. docs/embedding.md walks through it.

mod accounts;
mod tables;
mod view;

use std::{path::PathBuf, sync::Arc};

use accounts::Accounts;
use axum::{Router, routing::get};
use clap::Parser;
use mortise_runtime::{Config, NativePlugin, Runtime, model::Effect, random_key};
use mortise_server::{Access, standard_config};
use serde_json::json;
use tables::Tables;
use tokio::net::TcpListener;

#[derive(Parser)]
struct Options {
    /// Mortise's data folder
    data: PathBuf,
    #[arg(long, default_value = "127.0.0.1:7430")]
    listen: String,
}

/// What the application's own routes share.
#[derive(Clone)]
struct App {
    accounts: Arc<Accounts>,
    tables: Arc<Tables>,
    runtime: Runtime,
}

/// The application as plugins and models see it: a point to contribute to, and a tool.
fn native_plugin(tables: Arc<Tables>) -> anyhow::Result<NativePlugin> {
    let manifest = json!({
        "id": "tables",
        "version": "1.0.0",
        "contributes": {
            "contributionPoints": [{
                "id": view::FOOTERS,
                "description": "A line under each table, which one of the contributor's tools works out.",
                "schema": schemars::schema_for!(view::Footer),
            }],
        },
    });
    let description = "Adds a row to one of the user's tables, and returns its number.";
    Ok(NativePlugin::new(manifest)?.tool("add_row", description, Effect::Write, move |call, row| {
        std::future::ready(tables.add(&call.caller.user, row))
    }))
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let Options { data, listen } = Options::parse();
    let (accounts, tables) = (Arc::new(Accounts::sample()), Arc::new(Tables::sample()));

    let examples = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("..");
    let mut config = Config {
        plugins: vec![examples.join("table-totals"), examples.join("table-persona")],
        grants: vec!["example.table-totals".parse()?],
        native: vec![native_plugin(tables.clone())?],
        ..standard_config(data)
    };
    config.satellites.insert("tables".into(), tables.clone());
    let runtime = Runtime::start(config).await?;

    // Nobody learns this token, so the application's accounts are the only way in.
    let mut access = Access::new(&random_key());
    access.identities.push(accounts.clone());
    access.mount = "/mortise".into();
    let mortise = mortise_server::router(runtime.clone(), access, Default::default());

    let listener = TcpListener::bind(listen).await?;
    println!("The tables are at http://{}/tables/NAME, with a key in X-Key:", listener.local_addr()?);
    accounts.print_keys();
    let app = Router::new()
        .route("/tables/{name}", get(view::show))
        .nest_service("/mortise", mortise)
        .with_state(App { accounts, tables, runtime });
    Ok(axum::serve(listener, app).await?)
}
