//! One fresh instance: its state, its limits and its single call.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use mortise_egress::Policy;
use mortise_model::{Denial, Rights};
use parking_lot::Mutex;
use tokio::time::{Instant, timeout_at};
use wasmtime::{
    Store,
    component::{ComponentExportIndex, Instance, ResourceTable},
};
use wasmtime_wasi::{WasiCtx, WasiCtxView, WasiView};
use wasmtime_wasi_http::{WasiHttpCtx, WasiHttpCtxView, WasiHttpView};

use crate::{
    Fault, Interruption, Level, Program, Sandbox, Services, folders,
    memory::MemoryBudget,
    outgoing::Outgoing,
    output::{Journal, Printer},
    written::Written,
};

// A guest can also allocate on the host, outside its memory limit. These bound that.
const HANDLES: usize = 512;
const HEADER_BYTES: usize = 64 << 10;
const RANDOM_BYTES: u64 = 1 << 20;
const REPORTED_DENIALS: usize = 8;

/// What a call runs with.
pub struct Invocation {
    pub rights: Rights,
    pub services: Box<dyn Services>,
    pub deadline: Instant,
    /// Dropped only once the instance is gone, so that a permit really stands for a free slot.
    pub permit: Box<dyn Send>,
}

/// The export to call, with its arguments.
pub enum Entry {
    Tool { name: String, arguments: String },
    Offer { method: String, name: String, params: String },
}

pub struct Returned {
    pub json: String,
    /// Whether it is a whole MCP result object.
    pub is_result: bool,
}

pub struct Refusal {
    pub message: String,
    pub interruption: Option<Box<Interruption>>,
}

pub struct Outcome<T> {
    pub result: Result<T, Fault>,
    /// What the guest tried and was refused, whether or not it let that stop it.
    pub denials: Vec<Denial>,
}

/// The part of a call that its streams and requests share.
pub(crate) struct Call {
    pub rights: Rights,
    pub services: Box<dyn Services>,
    pub deadline: Instant,
    pub journal: Mutex<Journal>,
    pub written: Written,
    denials: Mutex<Vec<Denial>>,
}

impl Call {
    pub fn note(&self, denial: &Denial) {
        self.services.denied(denial);
        let mut denials = self.denials.lock();
        if denials.len() < REPORTED_DENIALS && !denials.contains(denial) {
            self.services.log(Level::Warn, &denial.to_string());
            denials.push(denial.clone());
        }
    }
}

pub(crate) struct Guest {
    pub call: Arc<Call>,
    pub last_progress: f64,
    pub returns_result: bool,
    pub table: ResourceTable,
    memory: MemoryBudget,
    /// Built on first use: many guests never touch WASI.
    wasi: Option<Box<WasiCtx>>,
    http: WasiHttpCtx,
    outgoing: Outgoing,
}

impl WasiView for Guest {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        let ctx = self.wasi.get_or_insert_with(|| {
            let mut wasi = WasiCtx::builder();
            wasi.stdout(Printer::new(&self.call, Level::Info)).stderr(Printer::new(&self.call, Level::Warn));
            wasi.max_random_size(RANDOM_BYTES).allow_tcp(false).allow_udp(false).allow_ip_name_lookup(false);
            folders::mount(&mut wasi, &self.call);
            Box::new(wasi.build())
        });
        WasiCtxView { ctx, table: &mut self.table }
    }
}

impl WasiHttpView for Guest {
    fn http(&mut self) -> WasiHttpCtxView<'_> {
        WasiHttpCtxView { hooks: &mut self.outgoing, table: &mut self.table, ctx: &mut self.http }
    }
}

/// A store and its permit. Fields drop in order, so the slot is free before the permit is.
struct Slot {
    store: Store<Guest>,
    _permit: Box<dyn Send>,
}

impl Sandbox {
    /// The inner result is the guest's own.
    pub async fn call(
        &self,
        program: &Program,
        invocation: Invocation,
        entry: Entry,
    ) -> Outcome<Result<Returned, Refusal>> {
        let (call, answer) = (program.call, program.answer);
        self.run(program, invocation, self.tool_time_out(), move |store, instance| {
            Box::pin(async move {
                let (result,): (Result<String, String>,) = match entry {
                    Entry::Tool { name, arguments } => {
                        let call = instance.get_typed_func(&mut *store, exported(call, "mortise:plugin/tools")?)?;
                        call.call_async(&mut *store, (name, arguments)).await?
                    }
                    Entry::Offer { method, name, params } => {
                        let answer =
                            instance.get_typed_func(&mut *store, exported(answer, "mortise:plugin/offers")?)?;
                        answer.call_async(&mut *store, (method, name, params)).await?
                    }
                };
                let guest = store.data();
                Ok(match result {
                    Ok(json) => Ok(Returned { json, is_result: guest.returns_result }),
                    Err(message) => Err(Refusal { message, interruption: guest.call.services.interruption() }),
                })
            })
        })
        .await
    }

    /// Asks a component for the JSON declarations of its tools.
    pub async fn describe(&self, program: &Program, invocation: Invocation) -> Outcome<String> {
        let export = program.describe;
        self.run(program, invocation, self.tool_time_out(), move |store, instance| {
            Box::pin(async move {
                let describe =
                    instance.get_typed_func(&mut *store, exported(export, "mortise:plugin/declarations")?)?;
                let (json,) = describe.call_async(store, ()).await?;
                Ok(json)
            })
        })
        .await
    }

    fn tool_time_out(&self) -> Fault {
        Fault::Time("time-ms", self.limits.time_ms)
    }

    pub(crate) async fn run<T: Send + 'static>(
        &self,
        program: &Program,
        invocation: Invocation,
        time_out: Fault,
        enter: impl FnOnce(&mut Store<Guest>, Instance) -> BoxFuture<'_, wasmtime::Result<T>> + Send + 'static,
    ) -> Outcome<T> {
        let Invocation { rights, services, deadline, permit } = invocation;
        let journal = Mutex::new(Journal::new(self.limits.log_bytes));
        let written = Written::new(self.limits.file_bytes);
        let call = Arc::new(Call { rights, services, deadline, journal, written, denials: Mutex::default() });
        let mut slot = Slot { store: self.store(&call), _permit: permit };
        let meter = self.scheduler.meter(&program.appetite);
        let metered = meter.clone();
        slot.store.epoch_deadline_callback(move |_| Ok(metered.on_tick()));

        let linked = program.linked.clone();
        let work = Box::pin(async move {
            let slot = &mut slot;
            let instance = linked.instantiate_async(&mut slot.store).await?;
            enter(&mut slot.store, instance).await
        });
        // Epochs only interrupt running Wasm; this deadline also covers waits in the host.
        let finished = timeout_at(deadline, self.scheduler.run(meter, work)).await;

        let last_words = call.journal.lock().finish(&*call.services);
        let result = match finished {
            Ok(result) if Instant::now() < deadline => result.map_err(|e| Fault::of(&e, &self.limits, &last_words)),
            _ => Err(time_out),
        };
        let denials = std::mem::take(&mut *call.denials.lock());
        Outcome { result, denials }
    }

    /// The one place where a store is made, so that no limit can be missed.
    fn store(&self, call: &Arc<Call>) -> Store<Guest> {
        let limits = &self.limits;
        let policy = Policy { rights: call.rights.clone(), deadline: call.deadline, max_body_bytes: limits.http_bytes };
        let mut guest = Guest {
            call: call.clone(),
            last_progress: f64::NEG_INFINITY,
            returns_result: false,
            table: ResourceTable::new(),
            memory: MemoryBudget::new(limits.memory_bytes),
            wasi: None,
            http: WasiHttpCtx::new(),
            outgoing: Outgoing::new(call.clone(), self.egress.clone(), policy, limits.http_requests),
        };
        guest.table.set_max_capacity(HANDLES);
        guest.http.set_field_size_limit(HEADER_BYTES);
        let mut store = Store::new(self.linker.engine(), guest);
        store.limiter(|guest| &mut guest.memory);
        store.set_hostcall_fuel(limits.output_bytes);
        store.set_epoch_deadline(1);
        store
    }
}

pub(crate) fn exported(
    export: Option<ComponentExportIndex>,
    interface: &str,
) -> wasmtime::Result<ComponentExportIndex> {
    export.ok_or_else(|| wasmtime::Error::msg(format!("the component does not export {interface}")))
}
