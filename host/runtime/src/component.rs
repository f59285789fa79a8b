use std::{
    path::PathBuf,
    sync::{Arc, OnceLock},
};

use mortise_model::{Diagnostic, Digest, Package};
use mortise_sandbox::{CodeCache, Exports, Program, Sandbox, SandboxError};

/// Where a component's bytes were read from.
pub(crate) enum Origin {
    Bundled(&'static [u8]),
    File(PathBuf),
}

/// A component that is compiled when it is first needed, and then only once.
pub(crate) struct Component {
    pub digest: Digest,
    pub exports: Exports,
    origin: Origin,
    cache: Option<CodeCache>,
    program: OnceLock<Result<Program, SandboxError>>,
    /// Lets callers wait without taking a thread each.
    waiting: tokio::sync::Mutex<()>,
}

impl Component {
    pub fn new(digest: Digest, exports: Exports, origin: Origin, cache: Option<CodeCache>) -> Self {
        Self { digest, exports, origin, cache, program: OnceLock::new(), waiting: Default::default() }
    }

    pub fn is_compiled(&self) -> bool {
        self.program.get().is_some()
    }

    pub async fn program(self: &Arc<Self>, sandbox: &Arc<Sandbox>) -> Result<&Program, SandboxError> {
        if !self.is_compiled() {
            let _turn = self.waiting.lock().await;
            if !self.is_compiled() {
                // It runs to its end even if this caller gives up, so that the work is not lost.
                let (this, sandbox) = (self.clone(), sandbox.clone());
                let compile = move || this.program.get_or_init(|| this.prepare(&sandbox)).is_ok();
                tokio::task::spawn_blocking(compile).await.map_err(|error| SandboxError(error.to_string()))?;
            }
        }
        self.program.get().expect("it was compiled above").as_ref().map_err(Clone::clone)
    }

    fn prepare(&self, sandbox: &Sandbox) -> Result<Program, SandboxError> {
        sandbox.prepare(self.digest, self.cache.as_ref(), || match &self.origin {
            Origin::Bundled(bytes) => Ok(bytes.to_vec()),
            Origin::File(path) => (std::fs::read(path).ok().filter(|bytes| Digest::of(bytes) == self.digest))
                .or_else(|| self.cache.as_ref()?.component(self.digest))
                .ok_or_else(|| SandboxError(format!("{} has changed since it was loaded", path.display()))),
        })
    }

    /// Why it did not compile or link, as a problem of `package`.
    pub fn problem(&self, package: &Package) -> Option<Diagnostic> {
        let error = self.program.get()?.as_ref().err()?;
        let help = "rebuild it; a component may import only WASI 0.2 and this host's mortise:plugin interfaces";
        Some(package.source.error("/runtime/component", format!("the component cannot run: {error}"), help))
    }
}
