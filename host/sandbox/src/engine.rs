use std::sync::Arc;

use mortise_egress::Egress;
use mortise_model::Limits;
use wasmtime::{
    Config, Enabled, Engine, PoolingAllocationConfig,
    component::{HasSelf, Linker},
};

use crate::{folders, imports, instance::Guest, scheduler::Scheduler, written};

// What one component may be made of. A Python guest, the most complex in common use, has about 30 modules.
const MEMORIES_PER_COMPONENT: u32 = 4;
const TABLES_PER_COMPONENT: u32 = 8;
const MODULES_PER_COMPONENT: u32 = 256;
const TABLE_ELEMENTS: usize = 200_000;
const LEAST_WARM_SLOTS: u32 = 100;

#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct SandboxError(pub String);

impl From<wasmtime::Error> for SandboxError {
    fn from(error: wasmtime::Error) -> Self {
        Self(format!("{error:#}"))
    }
}

/// Compiles components and runs them.
pub struct Sandbox {
    pub(crate) linker: Linker<Guest>,
    pub(crate) scheduler: Scheduler,
    pub(crate) egress: Egress,
    pub(crate) limits: Limits,
}

impl Sandbox {
    /// The caller must keep to `slots` instances at once. It expects to take turns among so many `components`.
    pub fn new(limits: &Limits, slots: usize, components: usize, egress: Egress) -> Result<Arc<Self>, SandboxError> {
        let engine = engine(limits, slots, components)?;
        let mut linker = Linker::new(&engine);
        wasmtime_wasi::p2::add_to_linker_async(&mut linker)?;
        wasmtime_wasi_http::p2::add_only_http_to_linker_async(&mut linker)?;
        imports::Imports::add_to_linker::<_, HasSelf<Guest>>(&mut linker, |guest| guest)?;
        folders::explain_refusals(&mut linker)?;
        written::count(&mut linker)?;
        let scheduler = Scheduler::start(engine).map_err(|error| SandboxError(error.to_string()))?;
        Ok(Arc::new(Self { linker, scheduler, egress, limits: limits.clone() }))
    }

    pub fn egress(&self) -> &Egress {
        &self.egress
    }
}

/// Wasmtime as the sandbox configures it, with room for `slots` instances at once.
pub fn engine(limits: &Limits, slots: usize, components: usize) -> Result<Engine, SandboxError> {
    Ok(Engine::new(&pooled(limits, slots as u32, components as u32)).or_else(|error| {
        tracing::warn!("calls will be slower: there is no address space for the instance pool ({error})");
        Engine::new(&compact())
    })?)
}

fn common() -> Config {
    let mut config = Config::new();
    config.epoch_interruption(true).wasm_backtrace_max_frames(None).generate_address_map(false);
    config.native_unwind_info(cfg!(windows));
    config
}

/// Slots whose pages stay mapped and are reset between calls, which makes a fresh instance cost microseconds.
fn pooled(limits: &Limits, slots: u32, components: u32) -> Config {
    // Without the scan every kept page is cleared after each call, whether it was touched or not.
    let kept_bytes = if PoolingAllocationConfig::is_pagemap_scan_available() { 2 << 20 } else { 64 << 10 };
    // A slot is quick only for the component that used it last, and each core has its own. They are not given back
    // when a component is replaced, so any beyond those that the plugins need would only hold memory.
    let cores = std::thread::available_parallelism().map_or(1, |cores| cores.get() as u32);
    let warm_slots = components.saturating_mul(cores).max(LEAST_WARM_SLOTS);
    let mut pool = PoolingAllocationConfig::new();
    pool.total_component_instances(slots)
        .total_stacks(slots)
        .total_memories(slots * MEMORIES_PER_COMPONENT)
        .total_tables(slots * TABLES_PER_COMPONENT)
        .total_core_instances(slots * MODULES_PER_COMPONENT)
        .max_memories_per_component(MEMORIES_PER_COMPONENT)
        .max_memories_per_module(MEMORIES_PER_COMPONENT)
        .max_tables_per_component(TABLES_PER_COMPONENT)
        .max_tables_per_module(TABLES_PER_COMPONENT)
        .max_core_instances_per_component(MODULES_PER_COMPONENT)
        .max_component_instance_size(16 << 20)
        .max_core_instance_size(16 << 20)
        .table_elements(TABLE_ELEMENTS)
        .max_unused_warm_slots(warm_slots)
        .max_memory_size(limits.memory_bytes)
        .linear_memory_keep_resident(kept_bytes)
        .table_keep_resident(64 << 10)
        .pagemap_scan(Enabled::Auto);
    let mut config = common();
    config.allocation_strategy(pool);
    config
}

/// For `ulimit -v` and small address spaces: memories are mapped on demand and bounds-checked in code.
fn compact() -> Config {
    let mut config = common();
    config.memory_reservation(0).memory_reservation_for_growth(4 << 20).memory_guard_size(64 << 10);
    config
}
