//! Links the core modules of a component into one.
//!
//! componentize-py makes a dozen shared libraries that fill one imported table. Wasmtime must resolve thousands of
//! function references for them in every instance, which is most of what a call costs. A module that owns its table
//! is filled lazily instead.
//!
//! This handles what componentize-py writes, and refuses anything else.

mod merge;
mod module;
mod wiring;
mod writer;

use anyhow::{Result, bail};
use wasmparser::{CanonicalFunction, ComponentAlias, Parser, Payload, Validator, WasmFeatures};

use self::{module::Module, wiring::Wiring, writer::Writer};

pub fn fuse(component: &[u8]) -> Result<Vec<u8>> {
    let (mut wiring, mut steps, mut depth) = (Wiring::default(), Vec::new(), 0);
    for payload in Parser::new(0).parse_all(component) {
        let payload = payload?;
        match payload {
            Payload::Version { .. } => depth += 1,
            Payload::End(_) => depth -= 1,
            // The names in a custom section would no longer match their indexes.
            Payload::CustomSection(_) => {}
            _ if depth > 1 => {}
            Payload::ModuleSection { unchecked_range, .. } => {
                let Some(bytes) = component.get(unchecked_range) else { bail!("it is truncated") };
                wiring.modules.push(Module::read(bytes)?);
            }
            Payload::InstanceSection(section) => section.into_iter().try_for_each(|each| wiring.instance(each?))?,
            Payload::ComponentAliasSection(section) => {
                for alias in section {
                    match alias? {
                        ComponentAlias::CoreInstanceExport { instance_index, name, .. } => {
                            wiring.alias(instance_index, name)?
                        }
                        other => steps.push(Step::Alias(other)),
                    }
                }
            }
            Payload::ComponentCanonicalSection(section) => {
                for function in section {
                    match function? {
                        lift @ CanonicalFunction::Lift { .. } => steps.push(Step::Lift(lift)),
                        other => wiring.host_function(other),
                    }
                }
            }
            other => steps.extend(other.as_section().map(|(id, range)| Step::Copy(id, &component[range]))),
        }
    }
    let fused = Writer::new(&wiring).write(steps)?;
    Validator::new_with_features(WasmFeatures::all()).validate_all(&fused)?;
    Ok(fused)
}

/// What defines the component's own items, in order. Their indexes stay as they are; core items get new ones.
enum Step<'a> {
    Copy(u8, &'a [u8]),
    Alias(ComponentAlias<'a>),
    Lift(CanonicalFunction),
}
