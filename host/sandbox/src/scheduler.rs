//! Keeps busy guests from slowing the others.
//!
//! A guest starts on the caller's own task, which is cheapest. If it keeps computing, it moves to a second set of
//! threads of lower priority, so that quick calls never queue behind it. A component that does so call after
//! call starts there, or its many beginnings would fill the ordinary threads.

use std::{
    future::poll_fn,
    pin::Pin,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU8, AtomicU64, Ordering::Relaxed},
    },
    task::{Context, Poll},
    thread::{self, Thread},
    time::Duration,
};

use futures_util::future::BoxFuture;
use tokio::runtime::{Builder, Runtime};
use tokio_util::task::AbortOnDropHandle;
use wasmtime::{Engine, UpdateDeadline};

const TICK: Duration = Duration::from_millis(2);
/// A quick call may be running when one tick falls, but not two.
const TICKS_BEFORE_MOVING: u64 = 2;
/// So many busy calls in a row mark a component as busy, until one of its calls is quick again.
const BUSY_CALLS: u8 = 3;
/// The clock sleeps after this many ticks with no call, so that an idle host uses no CPU.
const IDLE_TICKS: u32 = 250;

pub(crate) struct Scheduler {
    clock: Arc<Clock>,
    ticker: Thread,
    background: Option<Runtime>,
}

#[derive(Default)]
struct Clock {
    ticks: AtomicU64,
    stopped: AtomicBool,
}

/// How many of a component's calls in a row have kept computing.
#[derive(Clone, Default)]
pub(crate) struct Appetite(Arc<AtomicU8>);

/// Samples the CPU time of one instance. The clock runs while any of these exists.
pub(crate) struct Meter {
    clock: Arc<Clock>,
    appetite: Appetite,
    resumed_at: AtomicU64,
    ticks_running: AtomicU64,
}

impl Meter {
    /// Called from running Wasm when a tick has passed.
    pub fn on_tick(&self) -> UpdateDeadline {
        if self.clock.ticks.load(Relaxed) == self.resumed_at.load(Relaxed) {
            // The tick fell while the guest was waiting for the host.
            return UpdateDeadline::Continue(1);
        }
        if self.ticks_running.fetch_add(1, Relaxed) + 1 == TICKS_BEFORE_MOVING {
            self.appetite.0.store(BUSY_CALLS.min(self.appetite.0.load(Relaxed) + 1), Relaxed);
        }
        if self.is_busy() {
            // This goes to the back of the queue. Tokio's own yield comes back first, and would starve the other guests.
            return UpdateDeadline::Yield(1);
        }
        UpdateDeadline::YieldCustom(1, Box::pin(tokio::task::yield_now()))
    }

    fn is_busy(&self) -> bool {
        self.ticks_running.load(Relaxed) >= TICKS_BEFORE_MOVING
    }

    fn poll<F: Future + ?Sized>(&self, work: Pin<&mut F>, context: &mut Context<'_>) -> Poll<F::Output> {
        self.resumed_at.store(self.clock.ticks.load(Relaxed), Relaxed);
        let polled = work.poll(context);
        if polled.is_ready() && !self.is_busy() && self.appetite.0.load(Relaxed) > 0 {
            self.appetite.0.store(0, Relaxed);
        }
        polled
    }
}

impl Scheduler {
    pub fn start(engine: Engine) -> std::io::Result<Self> {
        let clock = Arc::<Clock>::default();
        let ticking = clock.clone();
        let ticker = thread::Builder::new().name("mortise-clock".into()).spawn(move || tick(&ticking, &engine))?;
        let mut background = Builder::new_multi_thread();
        // Each poll here lasts a whole tick, so timers and new tasks must be looked at after every one.
        background.thread_name("mortise-busy").event_interval(1).global_queue_interval(1);
        let background = background.on_thread_start(lower_priority).enable_all().build()?;
        Ok(Self { clock, ticker: ticker.thread().clone(), background: Some(background) })
    }

    pub fn meter(&self, appetite: &Appetite) -> Arc<Meter> {
        let (clock, appetite) = (self.clock.clone(), appetite.clone());
        let meter = Meter { clock, appetite, resumed_at: 0.into(), ticks_running: 0.into() };
        self.ticker.unpark();
        Arc::new(meter)
    }

    /// Runs `work` to its end. Dropping the future stops it, wherever it is running.
    pub async fn run<T: Send + 'static>(&self, meter: Arc<Meter>, mut work: BoxFuture<'static, T>) -> T {
        let quick = poll_fn(|context| match meter.poll(work.as_mut(), context) {
            Poll::Pending if meter.is_busy() => Poll::Ready(None),
            other => other.map(Some),
        });
        if meter.appetite.0.load(Relaxed) < BUSY_CALLS
            && let Some(output) = quick.await
        {
            return output;
        }
        let rest = poll_fn(move |context| meter.poll(work.as_mut(), context));
        let background = self.background.as_ref().expect("it is taken only on drop");
        let finished = AbortOnDropHandle::new(background.spawn(rest)).await;
        finished.unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()))
    }
}

impl Drop for Scheduler {
    fn drop(&mut self) {
        self.clock.stopped.store(true, Relaxed);
        self.ticker.unpark();
        // A plain drop blocks, which an async caller may not do.
        self.background.take().into_iter().for_each(Runtime::shutdown_background);
    }
}

fn tick(clock: &Arc<Clock>, engine: &Engine) {
    // This thread and the scheduler hold the clock; every other holder is a running call.
    let unused = || Arc::strong_count(clock) <= 2;
    let mut idle = 0;
    while !(clock.stopped.load(Relaxed) && unused()) {
        thread::sleep(TICK);
        clock.ticks.fetch_add(1, Relaxed);
        engine.increment_epoch();
        idle = if unused() { idle + 1 } else { 0 };
        if idle > IDLE_TICKS {
            thread::park();
            idle = 0;
        }
    }
}

pub(crate) fn lower_priority() {
    // Elsewhere this would apply to the whole process. Where it is refused, the threads merely share evenly.
    #[cfg(target_os = "linux")]
    let _ = rustix::process::nice(5);
}
