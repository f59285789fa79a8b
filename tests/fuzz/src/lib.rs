//! A fuzz target for each parser. None may panic or hang, and each checks what must hold of whatever it accepts.

mod borrowed;
mod declarations;
mod files;
mod foreign;
mod messages;
mod requests;
mod skills;
mod words;

// What the borrowed files expect of the crates around them.
extern crate http;
extern crate self as axum;
extern crate self as mortise_runtime;
use borrowed::{UpstreamError as Error, address};
use foreign::{Imported, ImportedFolder, Importer, decode_text};
use mortise_model as model;

pub type Target = fn(&[u8]);

/// Each has a folder of inputs in `seeds`.
pub const TARGETS: &[(&str, Target)] = &[
    ("audit-batch", files::audit_batch),
    ("backup", files::backup),
    ("cookies", requests::cookies),
    ("csp", declarations::csp),
    ("event-stream", messages::event_stream),
    ("foreign-plugin", foreign::plugin),
    ("formula", words::formula),
    ("git-source", words::git_source),
    ("http-reply", messages::http_reply),
    ("http-request", messages::http_request),
    ("manifest", declarations::manifest),
    ("markup", declarations::markup),
    ("mcp-headers", requests::mcp_headers),
    ("mcp-message", messages::mcp),
    ("names", words::names),
    ("openapi", declarations::openapi),
    ("package", files::package),
    ("prefixes", requests::prefixes),
    ("resource-uri", requests::resource_uri),
    ("schema", declarations::schema),
    ("skill-index", skills::index),
    ("skill-md", skills::skill_md),
    ("templates", words::templates),
];

/// The first line, and the rest.
fn halves(input: &[u8]) -> (&[u8], &[u8]) {
    let end = input.iter().position(|byte| *byte == b'\n').unwrap_or(input.len());
    (&input[..end], input.get(end + 1..).unwrap_or_default())
}
