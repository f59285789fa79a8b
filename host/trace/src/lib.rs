//! OpenTelemetry spans and W3C trace context. Until [`enable`] is called, every operation is one test of a pointer.
//!
//! Spans carry names that the host or a manifest chose, and never an argument, a path or an error's text.

use std::{
    collections::HashMap,
    sync::{Arc, OnceLock},
};

use http::{HeaderMap, HeaderName, HeaderValue};
use opentelemetry::{
    Context,
    global::{self, BoxedTracer},
    trace::{SpanBuilder, Status, TraceContextExt},
};
pub use opentelemetry::{KeyValue, trace::SpanKind};

const FIELDS: [&str; 2] = ["traceparent", "tracestate"];
/// W3C's least bound for `tracestate`. A longer field is ignored.
const FIELD_BYTES: usize = 512;

static TRACER: OnceLock<BoxedTracer> = OnceLock::new();

tokio::task_local! {
    static CURRENT: Trace;
}

/// Starts making spans, with the tracer provider and the propagator that `opentelemetry::global` has now.
pub fn enable() {
    TRACER.get_or_init(|| global::tracer("mortise"));
}

/// A place in a trace, or none. A span ends at [`Self::end`], or when the last clone of it is dropped.
#[derive(Clone, Debug, Default)]
pub struct Trace(Option<Arc<Context>>);

impl Trace {
    /// The context that a client sent, if it is valid. `field` looks up `traceparent` and `tracestate`.
    pub fn received<'a>(field: impl Fn(&str) -> Option<&'a str>) -> Option<Self> {
        TRACER.get()?;
        let given = |name: &str| Some((name.into(), field(name).filter(|text| text.len() <= FIELD_BYTES)?.into()));
        let fields: HashMap<String, String> = FIELDS.into_iter().filter_map(given).collect();
        let context = global::get_text_map_propagator(|w3c| w3c.extract_with_context(&Context::new(), &fields));
        context.has_active_span().then(|| Self(Some(Arc::new(context))))
    }

    /// Runs `work` with this as [`Self::current`].
    pub fn scope<F: Future>(self, work: F) -> impl Future<Output = F::Output> {
        CURRENT.scope(self, work)
    }

    pub fn current() -> Self {
        TRACER.get().and_then(|_| CURRENT.try_with(Self::clone).ok()).unwrap_or_default()
    }

    /// Starts a span below this one. `describe` gives its name and attributes.
    pub fn span(&self, kind: SpanKind, describe: impl FnOnce() -> (String, Vec<KeyValue>)) -> Self {
        Self(TRACER.get().map(|tracer| {
            let ((name, attributes), root) = (describe(), Context::new());
            let parent = self.0.as_deref().unwrap_or(&root);
            let span = SpanBuilder::from_name(name).with_kind(kind).with_attributes(attributes);
            Arc::new(parent.with_span(span.start_with_context(tracer, parent)))
        }))
    }

    pub fn is_on(&self) -> bool {
        self.0.is_some()
    }

    /// `None` unless the trace is being exported.
    pub fn id(&self) -> Option<u128> {
        let span = self.0.as_ref()?.span();
        let context = span.span_context();
        context.is_sampled().then(|| u128::from_be_bytes(context.trace_id().to_bytes()))
    }

    pub fn set(&self, key: &'static str, value: impl Into<opentelemetry::Value>) {
        if let Some(context) = &self.0 {
            context.span().set_attribute(KeyValue::new(key, value));
        }
    }

    /// `kind` is one of a small set of words, such as an HTTP status.
    pub fn fail(&self, kind: &str) {
        if let Some(context) = &self.0 {
            self.set("error.type", kind.to_owned());
            context.span().set_status(Status::error(kind.to_owned()));
        }
    }

    pub fn end(&self) {
        self.0.iter().for_each(|context| context.span().end());
    }

    /// The fields that make this span the parent of another service's.
    pub fn fields(&self) -> impl Iterator<Item = (String, String)> {
        let fields = self.0.as_ref().map(|context| {
            let mut fields = HashMap::new();
            global::get_text_map_propagator(|w3c| w3c.inject_context(context, &mut fields));
            fields
        });
        fields.into_iter().flatten().filter(|(_, value): &(String, String)| !value.is_empty())
    }

    pub fn add_to(&self, headers: &mut HeaderMap) {
        let header = |(name, value)| Some((HeaderName::try_from(name).ok()?, HeaderValue::try_from(value).ok()?));
        for (name, value) in self.fields().filter_map(header) {
            headers.insert(name, value);
        }
    }
}
