//! Sets up the process's log and its traces.

use std::{env, io::IsTerminal, time::Duration};

use anyhow::{Result, bail};
use clap::ValueEnum;
use opentelemetry::{KeyValue, global};
use opentelemetry_sdk::{
    Resource,
    error::OTelSdkResult,
    propagation::TraceContextPropagator,
    trace::{SdkTracerProvider, SpanData, SpanExporter},
};
use tracing_subscriber::EnvFilter;

const LAST_EXPORT: Duration = Duration::from_secs(3);

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum LogFormat {
    Text,
    /// One object a line
    Json,
}

/// Logs go to standard error, because standard output belongs to results and to the protocol.
pub fn start_logging(format: LogFormat, show_guests: bool) {
    let guests = if show_guests { "info" } else { "off" };
    let filter = env::var("MORTISE_LOG").unwrap_or_else(|_| format!("warn,rmcp=off,guest={guests}"));
    // The file watcher would log each write to a log file beside the plugins, without end.
    let log = tracing_subscriber::fmt().with_env_filter(EnvFilter::new(format!("notify=off,{filter}")));
    let log = log.with_writer(std::io::stderr);
    match format {
        LogFormat::Text => log.with_ansi(std::io::stderr().is_terminal()).with_target(false).init(),
        LogFormat::Json => log.json().flatten_event(true).init(),
    }
}

/// Exports spans until it is dropped.
pub struct Traces(SdkTracerProvider);

/// `None` unless the standard variables ask for traces. A mistake in them is no reason not to serve.
pub fn start_tracing() -> Option<Traces> {
    let exporter = exporter().unwrap_or_else(|error| {
        tracing::warn!("traces are off: {error}");
        None
    })?;
    let mut resource = Resource::builder().with_attribute(KeyValue::new("service.version", env!("CARGO_PKG_VERSION")));
    let names_service = variable("OTEL_RESOURCE_ATTRIBUTES").is_some_and(|all| all.contains("service.name="));
    if variable("OTEL_SERVICE_NAME").is_none() && !names_service {
        resource = resource.with_service_name("mortise");
    }
    let provider = SdkTracerProvider::builder().with_resource(resource.build()).with_batch_exporter(exporter).build();
    global::set_tracer_provider(provider.clone());
    global::set_text_map_propagator(TraceContextPropagator::new());
    mortise_runtime::trace::enable();
    Some(Traces(provider))
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty()).map(|value| value.to_lowercase())
}

fn exporter() -> Result<Option<Reporting>> {
    let otlp =
        |key| variable(&format!("OTEL_EXPORTER_OTLP_TRACES_{key}")).or(variable(&format!("OTEL_EXPORTER_OTLP_{key}")));
    match variable("OTEL_TRACES_EXPORTER").as_deref() {
        _ if variable("OTEL_SDK_DISABLED").is_some_and(|disabled| disabled == "true") => return Ok(None),
        Some("none") => return Ok(None),
        None if otlp("ENDPOINT").is_none() => return Ok(None),
        None | Some("otlp") => {}
        Some(other) => bail!("OTEL_TRACES_EXPORTER is {other:?}, and the only exporter is otlp"),
    }
    if let Some(other) = otlp("PROTOCOL").filter(|protocol| protocol != "http/protobuf") {
        bail!("the OTLP protocol is {other:?}, and the only one is http/protobuf");
    }
    Ok(Some(Reporting(opentelemetry_otlp::SpanExporter::builder().with_http().build()?)))
}

impl Drop for Traces {
    fn drop(&mut self) {
        // The exporter has logged any failure.
        let _ = self.0.shutdown_with_timeout(LAST_EXPORT);
    }
}

/// Logs the failures that the SDK would keep to itself.
#[derive(Debug)]
struct Reporting(opentelemetry_otlp::SpanExporter);

impl SpanExporter for Reporting {
    async fn export(&self, batch: Vec<SpanData>) -> OTelSdkResult {
        self.0.export(batch).await.inspect_err(|error| tracing::warn!("cannot export traces: {error}"))
    }

    fn set_resource(&mut self, resource: &Resource) {
        self.0.set_resource(resource);
    }
}
