use mortise_model::advice::Capabilities;
use wasmparser::{Encoding, Parser, Payload, Validator, WasmFeatures};

use crate::SandboxError;

pub(crate) const TOOLS: &str = "mortise:plugin/tools@0.1.0";
pub(crate) const OFFERS: &str = "mortise:plugin/offers@0.1.0";
pub(crate) const HANDLER: &str = "wasi:http/incoming-handler@0.2.12";
pub(crate) const DECLARATIONS: &str = "mortise:plugin/declarations@0.1.0";

/// Which of the optional interfaces a component exports, and what it could use a right for.
#[derive(Clone, Copy, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct Exports {
    pub tools: bool,
    pub offers: bool,
    pub handler: bool,
    pub capabilities: Capabilities,
}

/// Checks that `bytes` are a whole, well-formed component. It skips function bodies, so it is quick at any size.
pub fn inspect(bytes: &[u8]) -> Result<Exports, SandboxError> {
    if !bytes.starts_with(b"\0asm") {
        return Err(SandboxError("it is not a WebAssembly binary".into()));
    }
    let invalid = |error| SandboxError(format!("it is truncated or damaged: {error}"));
    let mut validator = Validator::new_with_features(WasmFeatures::all());
    let (mut exports, mut depth) = (Exports::default(), 0);
    for payload in Parser::new(0).parse_all(bytes) {
        let payload = payload.map_err(invalid)?;
        validator.payload(&payload).map_err(invalid)?;
        match payload {
            Payload::Version { encoding: Encoding::Module, .. } if depth == 0 => {
                return Err(SandboxError("it is a core module, not a component".into()));
            }
            Payload::Version { .. } => depth += 1,
            Payload::End(_) => depth -= 1,
            Payload::ComponentExportSection(section) if depth == 1 => {
                for export in section {
                    let name = export.map_err(invalid)?.name.name;
                    exports.tools |= is_compatible(name, TOOLS);
                    exports.offers |= is_compatible(name, OFFERS);
                    exports.handler |= is_compatible(name, HANDLER);
                }
            }
            Payload::ComponentImportSection(section) if depth == 1 => {
                for import in section {
                    note_import(import.map_err(invalid)?.name.name, &mut exports.capabilities);
                }
            }
            _ => {}
        }
    }
    exports.capabilities.handler = exports.handler;
    Ok(exports)
}

fn note_import(name: &str, capabilities: &mut Capabilities) {
    match name.split('@').next().unwrap_or_default() {
        "mortise:plugin/storage" => capabilities.storage = true,
        "mortise:plugin/satellites" => capabilities.satellites = true,
        "mortise:plugin/catalogue" => capabilities.tools = true,
        "wasi:http/outgoing-handler" => capabilities.http = true,
        "wasi:filesystem/preopens" => capabilities.folders = true,
        _ => {}
    }
}

/// Interfaces before 1.0 are compatible when only their patch numbers differ.
fn is_compatible(name: &str, interface: &str) -> bool {
    name.rsplit_once('.').map(|(series, _)| series) == interface.rsplit_once('.').map(|(series, _)| series)
}
