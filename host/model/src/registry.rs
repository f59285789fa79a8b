use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    sync::Arc,
};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    Caller, Diagnostic, Discovery, Location, Offer, Package, PluginId, PointId, Right, Secret, Settings, Source, Tool,
    diagnostic::{excerpt, nearest},
    manifest::Runtime,
    package::{ContributionSpec, PointSpec},
};

/// Everything that a set of packages offers, at one moment. It never changes; a new one replaces it.
#[derive(Debug, Default)]
pub struct Registry {
    /// Every package, usable or not, by id and then location.
    pub plugins: Vec<Arc<Plugin>>,
    /// Those that can be called, by canonical name.
    pub tools: Vec<Arc<Tool>>,
    pub(crate) declared_tools: HashMap<PluginId, Vec<Arc<Tool>>>,
    pub points: BTreeMap<PointId, Point>,
    /// Those of active plugins, accepted or not, by contributor and then as declared.
    pub contributions: Vec<Contribution>,
    pub satellites: BTreeMap<String, Publication>,
    pub problems: BTreeMap<Location, Vec<Diagnostic>>,
    /// The plugin that holds or provides each id.
    pub(crate) by_id: HashMap<PluginId, Arc<Plugin>>,
    /// Each tool under both of its names and its stable id.
    pub(crate) by_name: HashMap<String, Arc<Tool>>,
}

#[derive(Debug)]
pub struct Plugin {
    pub package: Arc<Package>,
    pub status: Status,
    /// The operator's switch, whatever else keeps the plugin from running.
    pub enabled: bool,
    pub asked: BTreeSet<Right>,
    /// What is approved, of all that can be.
    pub granted: BTreeSet<Right>,
    /// What would be granted, if the organisation's allowance covered it.
    pub withheld: BTreeSet<Right>,
    pub settings: Settings,
    /// What an MCP plugin's server last listed.
    pub discovery: Option<Arc<Discovery>>,
}

impl Plugin {
    /// A nameless plugin that holds these rights and no others, for work that the host does under a plugin's rules.
    pub fn stand_in(rights: BTreeSet<Right>) -> Self {
        let manifest = Source::new("", r#"{"id": "stand-in", "version": "0.0.0"}"#);
        Self {
            package: Arc::new(Package::read(Location::Folder("".into()), manifest)),
            status: Status::Active,
            enabled: true,
            asked: rights.clone(),
            granted: rights,
            withheld: [].into(),
            settings: Settings::default(),
            discovery: None,
        }
    }

    pub fn id(&self) -> &PluginId {
        self.package.id()
    }

    pub fn can_be_granted(&self, right: &Right) -> bool {
        self.asked.contains(right)
            || matches!((right, &self.package.manifest.runtime), (Right::ReadOnlyHint(_), Some(Runtime::Mcp(_))))
            || matches!(right, Right::WholeSatellite(name) if self.asked.contains(&Right::Satellite(name.clone())))
    }

    pub fn holds(&self, right: &Right) -> bool {
        self.granted.contains(right)
            || matches!(right, Right::PrivateHttp(origin) if self.settings.origins.contains(origin))
    }

    pub fn offer(&self) -> &Offer {
        self.discovery.as_ref().map_or(&self.package.offer, |discovery| &discovery.offer)
    }

    /// The values to keep out of what a service replies to this plugin.
    pub fn confidential(&self, in_failure: bool) -> impl Iterator<Item = &str> {
        let declared = self.package.manifest.runtime.iter().flat_map(move |runtime| runtime.confidential(in_failure));
        self.settings.secrets.iter().flat_map(|secret| Secret::parts(&secret.value)).chain(declared)
    }

    /// Whether a connection or a sign-in that was made for this version of the plugin can serve `other`.
    pub fn connects_like(&self, other: &Self) -> bool {
        let matters = |right: &&Right| !matches!(right, Right::ReadOnlyHint(_));
        self.package.location == other.package.location
            && self.package.manifest.runtime == other.package.manifest.runtime
            && self.package.manifest.credential == other.package.manifest.credential
            && self.settings == other.settings
            && self.granted.iter().filter(matters).eq(other.granted.iter().filter(matters))
    }

    pub fn is_active(&self) -> bool {
        self.status == Status::Active
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Active,
    Disabled,
    /// Sound, but a dependency is not running.
    Blocked,
    /// The package is broken, or its id is not its to take.
    Failed,
}

#[derive(Debug)]
pub struct Point {
    pub spec: Arc<PointSpec>,
    /// By contributor, and then as declared.
    pub accepted: Vec<Contribution>,
}

#[derive(Clone, Debug)]
pub struct Contribution {
    /// The point under its owner's own id, even if the contributor named an id that the owner provides.
    pub point: PointId,
    pub contributor: PluginId,
    pub spec: Arc<ContributionSpec>,
    pub state: ContributionState,
    /// False if it matches the point's `approvalIf` and no operator has approved it.
    pub approved: bool,
}

/// Where the rows of a satellite are stored.
#[derive(Debug)]
pub struct Publication {
    pub publisher: PluginId,
    pub prefix: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ContributionState {
    Accepted,
    /// Its point is not open.
    Dormant,
    /// It fails the point's schema; the contributor's problems say how.
    Refused,
}

impl Registry {
    /// The plugin that holds or provides `id`.
    pub fn plugin(&self, id: &str) -> Option<&Arc<Plugin>> {
        self.by_id.get(id)
    }

    /// A tool by its canonical name, wire name or stable id.
    pub fn tool(&self, name: &str) -> Option<&Arc<Tool>> {
        self.by_name.get(name)
    }

    /// All of a plugin's tools, as declared, whether or not they or it are enabled.
    pub fn tools_of(&self, plugin: &Plugin) -> &[Arc<Tool>] {
        self.declared_tools.get(plugin.id()).filter(|_| plugin.status != Status::Failed).map_or(&[], Vec::as_slice)
    }

    /// An open point, also by an id that its owner provides.
    pub fn point(&self, id: &PointId) -> Option<&Point> {
        self.points.get(&self.canonical_point(id))
    }

    pub fn canonical_point(&self, id: &PointId) -> PointId {
        self.by_id.get(&id.owner).map_or_else(|| id.clone(), |owner| id.under(owner.id()))
    }

    /// The paths at the point's `filesAt` in an accepted contribution, each after its pointer in the manifest.
    pub fn named_files<'a>(&self, contribution: &'a Contribution) -> Vec<(String, &'a str)> {
        let point = self.points.get(&contribution.point).filter(|_| contribution.state == ContributionState::Accepted);
        let mut named = Vec::new();
        for pattern in point.iter().flat_map(|point| &point.spec.declaration.files_at) {
            let mut found = vec![(format!("{}/data", contribution.spec.pointer), &contribution.spec.data)];
            for key in pattern.split('/').skip(1) {
                let step = |(at, value): (String, &'a Value)| match (key, value) {
                    ("*", Value::Array(items)) => {
                        items.iter().enumerate().map(|(i, item)| (format!("{at}/{i}"), item)).collect()
                    }
                    _ => Vec::from_iter(value.pointer(&format!("/{key}")).map(|child| (format!("{at}/{key}"), child))),
                };
                found = found.into_iter().flat_map(step).collect();
            }
            named.extend(found.into_iter().filter_map(|(at, value)| Some((at, value.as_str()?))));
        }
        named
    }

    /// Why a contribution is not fully in effect, if it is not.
    pub fn explain(&self, contribution: &Contribution) -> Option<String> {
        let Contribution { point, contributor, spec, state, approved } = contribution;
        Some(match (state, self.plugin(point.owner.as_str())) {
            (ContributionState::Accepted, _) if *approved => return None,
            (ContributionState::Accepted, _) => format!("part of it waits for the right contribute:{point}"),
            (ContributionState::Dormant, None) => format!("no plugin {} is loaded", point.owner),
            (ContributionState::Dormant, Some(owner)) if !owner.is_active() => {
                format!("{} is not running", point.owner)
            }
            (ContributionState::Dormant, Some(_)) => format!("{} has no point {:?}", point.owner, point.name()),
            (ContributionState::Refused, _) => (self.points.get(point).and_then(|open| open.spec.schema.as_ref()))
                .and_then(|schema| schema.check(&spec.data).err())
                .unwrap_or_else(|| format!("its tools cannot be used; the problems of {contributor} say why")),
        })
    }

    pub fn problems_at(&self, location: &Location) -> &[Diagnostic] {
        self.problems.get(location).map_or(&[], Vec::as_slice)
    }

    /// Says that there is no tool of this name, with the likely reason. It tells only of what `caller` may use.
    pub fn explain_unknown_tool(&self, name: &str, caller: &Caller) -> String {
        let name = excerpt(name, 300);
        let wire_form = name.replace('.', "_");
        let named = |plugin: &&Arc<Plugin>| {
            let rest = wire_form.strip_prefix(&plugin.id().as_str().replace('.', "_"));
            rest.is_some_and(|rest| rest.starts_with("__")) && caller.reaches(plugin.id())
        };
        let switched_off =
            |tool: &&Arc<Tool>| !tool.enabled && [&tool.canonical_name, &tool.wire_name, &tool.id].contains(&&name);
        if self.declared_tools.values().flatten().find(switched_off).is_some_and(|tool| tool.is_open_to(caller)) {
            return format!("the tool {name:?} is disabled");
        }
        let open = self.tools.iter().filter(|tool| tool.is_open_to(caller));
        let names = open.clone().flat_map(|tool| [&tool.canonical_name, &tool.wire_name, &tool.id]).map(String::as_str);
        let hint = match self.plugins.iter().find(named).map(|plugin| (plugin, plugin.status)) {
            Some((plugin, Status::Disabled)) => format!(": the plugin {} is disabled", plugin.id()),
            Some((plugin, Status::Blocked | Status::Failed)) => {
                let cause = self.problems_at(&plugin.package.location).iter().find(|problem| problem.is_error());
                format!(": the plugin {} did not load: {}", plugin.id(), cause.map_or("", |cause| &cause.message))
            }
            _ => (open.filter(|tool| tool.name() == name).map(|tool| tool.wire_name.as_str()))
                .min_by_key(|wire_name| wire_name.len())
                .or_else(|| nearest(&name, names))
                .map_or_else(String::new, |meant| format!("; did you mean {meant:?}?")),
        };
        format!("there is no tool {name:?}{hint}")
    }
}
