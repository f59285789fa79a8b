//! Prometheus metrics. Each plugin keeps its own meters, so a call looks up no labels, and they go when it does.

use std::{
    collections::BTreeMap,
    fmt,
    sync::{Arc, OnceLock},
    time::Duration,
};

use mortise_model::{HOST_VERSION, Status};
use prometheus_client::{
    collector::Collector,
    encoding::{DescriptorEncoder, EncodeMetric, text},
    metrics::{
        counter::Counter,
        gauge::{ConstGauge, Gauge},
        histogram::Histogram,
    },
    registry::Registry,
};

use crate::{Runtime, audit::Outcome, loading::Reconciler};

const SECONDS: [f64; 12] = [0.0001, 0.0005, 0.001, 0.005, 0.025, 0.1, 0.25, 1.0, 2.5, 10.0, 30.0, 300.0];

/// The way into a plugin.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Entry {
    Tool,
    Handler,
    /// For a resource, a prompt or completions.
    Request,
}

const ENTRIES: [&str; 3] = ["tool", "handler", "request"];

struct Meter {
    running: Gauge,
    ended: [Counter; Outcome::ENDINGS.len()],
    seconds: Histogram,
}

/// Of one plugin. An entry that was never used has no series.
#[derive(Default)]
pub(crate) struct Meters([OnceLock<Meter>; ENTRIES.len()]);

impl Meters {
    fn of(&self, entry: Entry) -> &Meter {
        let new = || Meter { running: Gauge::default(), ended: Default::default(), seconds: Histogram::new(SECONDS) };
        self.0[entry as usize].get_or_init(new)
    }

    pub fn start(&self, entry: Entry) {
        self.of(entry).running.inc();
    }

    pub fn end(&self, entry: Entry, outcome: Outcome, duration: Duration) {
        let meter = self.of(entry);
        meter.running.dec();
        meter.ended[outcome as usize].inc();
        meter.seconds.observe(duration.as_secs_f64());
    }

    pub fn running(&self) -> i64 {
        self.0.iter().filter_map(OnceLock::get).map(|meter| meter.running.get()).sum()
    }
}

impl Runtime {
    /// This organisation's metrics in the OpenMetrics text format, or those of every one that this process has loaded.
    pub fn metrics(&self, of_all: bool) -> String {
        let mut organisations = self.host().organisations.loaded();
        organisations.retain(|organisation| of_all || organisation.store.organisation() == self.organisation());
        let (mut registry, mut page) = (Registry::default(), String::new());
        registry.register_collector(Box::new(Scrape(organisations)));
        text::encode(&mut page, &registry).expect("a String has room");
        page
    }
}

struct Scrape(Vec<Arc<Reconciler>>);

impl fmt::Debug for Scrape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Scrape")
    }
}

/// The library does not escape values, which is safe for these: ids, organisations' names and fixed words.
type Labels = Vec<(&'static str, String)>;

fn with(labels: &Labels, key: &'static str, value: &str) -> Labels {
    labels.iter().cloned().chain([(key, value.into())]).collect()
}

fn family<M: EncodeMetric>(page: &mut DescriptorEncoder, name: &str, help: &str, all: Vec<(Labels, M)>) -> fmt::Result {
    let Some((_, first)) = all.first() else { return Ok(()) };
    let mut encoder = page.encode_descriptor(name, help, None, first.metric_type())?;
    all.iter().try_for_each(|(labels, metric)| metric.encode(encoder.encode_family(labels)?))
}

impl Collector for Scrape {
    fn encode(&self, mut page: DescriptorEncoder) -> fmt::Result {
        let (mut calls, mut seconds, mut running, mut plugins) = (vec![], vec![], vec![], vec![]);
        let (mut denials, mut lost, mut failing) = (vec![], vec![], vec![]);
        for organisation in &self.0 {
            let labels = with(&Vec::new(), "organisation", organisation.store.organisation());
            let (snapshot, audit) = (organisation.current.load_full(), &organisation.audit);
            for (plugin, activity) in BTreeMap::from_iter(&snapshot.activity) {
                for (entry, meter) in ENTRIES.iter().zip(&activity.meters.0) {
                    let Some(meter) = meter.get() else { continue };
                    let labels = with(&with(&labels, "plugin", plugin.as_str()), "entry", entry);
                    let ended = Outcome::ENDINGS.map(|outcome| with(&labels, "outcome", outcome.name()));
                    calls.extend(ended.into_iter().zip(meter.ended.clone()));
                    seconds.push((labels.clone(), meter.seconds.clone()));
                    running.push((labels, meter.running.clone()));
                }
            }
            for status in [Status::Active, Status::Disabled, Status::Blocked, Status::Failed] {
                let count = snapshot.registry.plugins.iter().filter(|plugin| plugin.status == status).count();
                let name = format!("{status:?}").to_lowercase();
                plugins.push((with(&labels, "status", &name), ConstGauge::new(count as i64)));
            }
            denials.push((labels.clone(), audit.denials.clone()));
            lost.push((labels.clone(), audit.lost.clone()));
            failing.push((labels, ConstGauge::new(i64::from(audit.is_failing()))));
        }
        let (page, build) = (&mut page, vec![(with(&Vec::new(), "version", HOST_VERSION), ConstGauge::new(1_i64))]);
        family(page, "mortise_build_info", "The host's version.", build)?;
        family(page, "mortise_calls", "Calls that have ended.", calls)?;
        family(page, "mortise_call_duration_seconds", "How long calls took, with their waits.", seconds)?;
        family(page, "mortise_calls_in_flight", "Calls that are running or waiting for a slot.", running)?;
        family(page, "mortise_plugins", "Plugins by status.", plugins)?;
        family(page, "mortise_denials", "Refused tokens, roles, rights and rates.", denials)?;
        family(page, "mortise_audit_lost_records", "Audit records that found no room in memory.", lost)?;
        family(page, "mortise_audit_failing", "1 while the audit log cannot be written.", failing)
    }
}
