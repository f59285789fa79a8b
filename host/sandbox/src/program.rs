use std::hash::{DefaultHasher, Hash, Hasher};

use mortise_model::Digest;
use wasmtime::{
    Engine, InstanceAllocationStrategy,
    component::{Component, ComponentExportIndex, InstancePre},
};

use crate::{
    CodeCache, Sandbox, SandboxError,
    inspect::{DECLARATIONS, HANDLER, OFFERS, TOOLS},
    instance::Guest,
    scheduler::{Appetite, lower_priority},
};

/// Each compiling thread takes megabytes, which a small component is not worth.
const BYTES_PER_THREAD: usize = 256 << 10;

/// A compiled and linked component, ready to be instantiated.
#[derive(Clone)]
pub struct Program {
    pub(crate) linked: InstancePre<Guest>,
    pub(crate) appetite: Appetite,
    pub(crate) call: Option<ComponentExportIndex>,
    pub(crate) answer: Option<ComponentExportIndex>,
    pub(crate) handle: Option<ComponentExportIndex>,
    pub(crate) describe: Option<ComponentExportIndex>,
}

impl Sandbox {
    /// Loads the component with this digest from `cache`, or compiles what `read` returns. It blocks.
    pub fn prepare(
        &self,
        digest: Digest,
        cache: Option<&CodeCache>,
        read: impl FnOnce() -> Result<Vec<u8>, SandboxError>,
    ) -> Result<Program, SandboxError> {
        let engine = self.linker.engine();
        let mut engine_version = DefaultHasher::new();
        engine.precompile_compatibility_hash().hash(&mut engine_version);
        let entry = format!("{digest}-{:016x}.cwasm", engine_version.finish());

        let component = match cache.and_then(|cache| self.load(&cache.read(&entry)?).ok()) {
            Some(component) => component,
            None => {
                let code = self.compile(&read()?)?;
                if let Some(cache) = cache {
                    cache.write(&entry, &code, Digest::of(&code));
                    cache.prune();
                }
                self.load(&code)?
            }
        };
        let function =
            |interface, name| component.get_export_index(Some(&component.get_export_index(None, interface)?), name);
        Ok(Program {
            appetite: Appetite::default(),
            call: function(TOOLS, "call"),
            answer: function(OFFERS, "answer"),
            handle: function(HANDLER, "handle"),
            describe: function(DECLARATIONS, "describe"),
            linked: self.linker.instantiate_pre(&component)?,
        })
    }

    fn compile(&self, bytes: &[u8]) -> Result<Vec<u8>, SandboxError> {
        // Threads of its own: in a shared pool a small component would wait for a large one to finish.
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let threads = rayon::ThreadPoolBuilder::new()
            .num_threads(bytes.len().div_ceil(BYTES_PER_THREAD).clamp(1, cores))
            .start_handler(|_| lower_priority())
            .build();
        let threads = threads.map_err(|error| SandboxError(error.to_string()))?;
        // An engine of its own too, since one keeps the compiler's working memory for as long as it lives.
        let mut config = self.linker.engine().config().clone();
        config.allocation_strategy(InstanceAllocationStrategy::OnDemand);
        Ok(threads.install(|| Engine::new(&config)?.precompile_component(bytes))?)
    }

    #[allow(unsafe_code)]
    fn load(&self, code: &[u8]) -> wasmtime::Result<Component> {
        // SAFETY: `code` is the compiler's own output: fresh, or from the private cache with its checksum verified.
        unsafe { Component::deserialize(self.linker.engine(), code) }
    }
}
