//! `mortise test`: a plugin's own cases, in the real sandbox, with a throwaway database and no network.

mod cases;
mod diff;
mod mock;
mod trial;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result, bail, ensure};
use cases::Suite;
use clap::Args;
use mock::MockNetwork;
use mortise_egress::Egress;
use mortise_runtime::{Config, Runtime};
use serde::Serialize;
use serde_json::json;
use trial::Trial;

use crate::{
    build,
    output::{aside, is_json, print, printable, report, report_error},
    subject,
};

const SHOWN_FAULTS: usize = 20;

#[derive(Args)]
pub struct TestOptions {
    /// The plugin's folder
    #[arg(default_value = ".", value_name = "DIR")]
    folder: PathBuf,
    /// Run only the files of cases whose paths contain this
    #[arg(long, value_name = "TEXT")]
    only: Option<String>,
    /// Test the component as it was last built
    #[arg(long)]
    no_build: bool,
}

#[derive(Serialize)]
struct Outcome {
    file: String,
    line: usize,
    name: String,
    /// Empty if it passed.
    failures: Vec<String>,
    log: Vec<String>,
}

pub async fn run(mut config: Config, TestOptions { folder, only, no_build }: TestOptions) -> Result<bool> {
    let mut suites = cases::read_all(&folder)?;
    suites.retain(|suite| only.as_ref().is_none_or(|part| suite.file.contains(part)));
    ensure!(suites.iter().any(|suite| !suite.cases.is_empty()), "there is no case to run");
    if !no_build && !aside(build::run(&config, &folder)).await? {
        report_error("no case was run, since the plugin has errors");
        return Ok(false);
    }

    let (scratch, network) = (tempfile::tempdir()?, Arc::new(MockNetwork::default()));
    config.plugins.push(folder.clone());
    let config = Config { data: scratch.path().into(), watch: false, egress: Egress::over(network.clone()), ..config };
    let mut outcomes = Vec::new();
    for (index, suite) in suites.iter().enumerate() {
        // Only the database is new for each, so that the component compiles once.
        let path = scratch.path().join(format!("{index}.db"));
        let database = Some(format!("sqlite:{}", path.display()));
        let runtime = Runtime::start(Config { database, ..config.clone() }).await?;
        let ran = run_suite(&runtime, &folder, suite, &network).await;
        runtime.disconnect().await;
        outcomes.extend(ran?);
    }

    let failed = outcomes.iter().filter(|outcome| !outcome.failures.is_empty()).count();
    let passed = outcomes.len() - failed;
    let summary = json!({ "passed": passed, "failed": failed, "cases": outcomes });
    report(&summary, format_args!("{passed} passed, {failed} failed"))?;
    Ok(failed == 0)
}

async fn run_suite(runtime: &Runtime, folder: &Path, suite: &Suite, network: &MockNetwork) -> Result<Vec<Outcome>> {
    let plugin = subject::find(runtime, folder)?;
    let errors = runtime.snapshot().problems(&plugin).into_iter().filter(|problem| problem.is_error());
    let errors: String = errors.map(|problem| format!("\n{problem}")).collect();
    if !errors.is_empty() {
        bail!("the plugin does not load:{errors}");
    }
    subject::approve(runtime, &plugin).await?;
    if let Some(settings) = &suite.settings {
        runtime.set_settings(&plugin, settings.clone()).await.with_context(|| suite.file.clone())?;
    }

    let log = || runtime.snapshot().log(&plugin);
    let trial = Trial::new(runtime.clone(), plugin.clone());
    let mut outcomes = Vec::new();
    for case in &suite.cases {
        let earlier_lines = log().len();
        network.expect(&case.http);
        let faults = trial.run(case).await;
        let outcome = Outcome {
            file: suite.file.clone(),
            line: case.line,
            name: case.name().into(),
            // A wrong request is the likelier cause, so it comes first.
            failures: [network.faults(), faults].concat(),
            log: log().into_iter().skip(earlier_lines).map(|line| line.message).collect(),
        };
        if !is_json() {
            print(printable(&outcome.text()))?;
        }
        outcomes.push(outcome);
    }
    Ok(outcomes)
}

impl Outcome {
    fn text(&self) -> String {
        let Self { file, line, name, failures, log } = self;
        if failures.is_empty() {
            return format!("ok    {name}");
        }
        let mut lines = vec![format!("FAIL  {name} ({file}:{line})")];
        lines.extend(failures.iter().take(SHOWN_FAULTS).cloned());
        lines.extend((failures.len() > SHOWN_FAULTS).then(|| format!("and {} more", failures.len() - SHOWN_FAULTS)));
        lines.extend(log.iter().map(|message| format!("log: {message}")));
        lines.join("\n      ")
    }
}
