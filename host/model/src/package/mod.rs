mod apps;
mod credential;
mod offer;
mod runtime;

use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    fmt,
    path::{Path, PathBuf},
    sync::Arc,
};

use serde::Deserialize;
use serde_json::{Value, json};

use crate::{
    Diagnostic, HOST_VERSION, Manifest, Offer, Origin, PluginId, PointId, Right, Schema, Source, ToolSpec,
    limits::CONTRIBUTION_BYTES,
    manifest::{
        Contributes, ContributionDeclaration, PointDeclaration, Runtime, SatelliteDeclaration, ToolDeclaration,
    },
    offer::{PromptDeclaration, ResourceSpec},
    shape,
    source::child,
    tool::compile_schema,
};

const TOOLS: &str = "/contributes/tools";
const RESOURCES: &str = "/contributes/resources";
const PROMPTS: &str = "/contributes/prompts";
const POINTS: &str = "/contributes/contributionPoints";
const CONTRIBUTIONS: &str = "/contributes/contributions";
/// A fault in an item of one of these spoils only that item.
const LISTS: [&str; 5] = [TOOLS, RESOURCES, PROMPTS, POINTS, CONTRIBUTIONS];

/// Where a package comes from.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Location {
    /// Part of the program, under this name.
    Bundled(String),
    /// Registered by the embedding application, whose own code runs its tools.
    Native(PluginId),
    Folder(PathBuf),
    /// One of several plugins that an imported folder holds, under this name.
    Part(PathBuf, String),
    /// Made through the management API, and kept in the database.
    Managed(PluginId),
    /// Unpacked from a package. The label names its digest, and is the same on every machine.
    Installed {
        label: String,
        folder: PathBuf,
    },
}

impl Location {
    /// Where its files are on this machine.
    pub fn folder(&self) -> Option<&Path> {
        match self {
            Self::Folder(folder) | Self::Part(folder, _) | Self::Installed { folder, .. } => Some(folder),
            Self::Bundled(_) | Self::Native(_) | Self::Managed(_) => None,
        }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bundled(name) => write!(f, "bundled:{name}"),
            Self::Native(id) => write!(f, "native:{id}"),
            Self::Part(path, name) => write!(f, "{}#{name}", path.display()),
            Self::Managed(id) => write!(f, "managed:{id}"),
            Self::Installed { label, .. } => write!(f, "package:{label}"),
            Self::Folder(path) => path.display().fmt(f),
        }
    }
}

/// One version of one plugin, checked as far as it can be on its own.
///
/// Reading never fails: a package keeps what is usable in it, together with all of its problems.
#[derive(Debug)]
pub struct Package {
    pub location: Location,
    pub source: Source,
    /// Without `contributes`, which is in the lists below.
    pub manifest: Manifest,
    /// False if the manifest gives no valid id, so that `manifest.id` is only a placeholder.
    pub identified: bool,
    /// False if a problem spoils the whole package rather than one tool, point or contribution.
    pub loadable: bool,
    pub problems: Vec<Diagnostic>,
    pub(crate) tools: Vec<Arc<ToolSpec>>,
    pub(crate) points: Vec<Arc<PointSpec>>,
    pub(crate) contributions: Vec<Arc<ContributionSpec>>,
    pub(crate) satellites: Vec<SatelliteDeclaration>,
    pub resources: Vec<ResourceSpec>,
    pub prompts: Vec<PromptDeclaration>,
    /// The files that resources and prompts name, each after its pointer in the manifest.
    pub offered_files: Vec<(String, String)>,
    pub(crate) offer: Offer,
    pub(crate) settings_schema: Option<Schema>,
}

#[derive(Debug)]
pub struct PointSpec {
    pub declaration: PointDeclaration,
    pub(crate) schema: Option<Schema>,
    pub(crate) approval_if: Option<Schema>,
}

#[derive(Debug)]
pub struct ContributionSpec {
    pub point: PointId,
    pub data: Value,
    /// `data` as compact JSON.
    pub json: String,
    pub(crate) pointer: String,
}

impl Package {
    pub fn read(location: Location, source: Source) -> Self {
        let mut value = match source.parse() {
            Ok(value) => value,
            Err(problem) => return Self::unreadable(location, source, problem),
        };
        let mut problems = source.repeated_keys();
        let mut loadable = problems.is_empty();
        let mut spoiled = BTreeMap::<&str, BTreeSet<usize>>::new();
        for misfit in shape::MANIFEST.misfits(&value, &source, "") {
            let is_error = misfit.diagnostic.is_error();
            match list_item(&misfit.pointer).filter(|_| is_error) {
                Some((list, index)) => {
                    spoiled.entry(list).or_default().insert(index);
                    shape::remove(&mut value, &misfit.pointer.split('/').take(5).collect::<Vec<_>>().join("/"));
                }
                None => {
                    loadable &= !is_error;
                    discard(&mut value, &misfit);
                }
            }
            problems.push(misfit.diagnostic);
        }
        problems.extend(faults_behind_misfits(&value, &source, spoiled.get(TOOLS)));
        let [tools, resources, prompts, points, contributions] =
            LISTS.map(|list| drop_items(&mut value, list, spoiled.get(list)));

        let identified = value.get("id").is_some();
        let mut manifest = match with_placeholders(value) {
            Ok(manifest) => manifest,
            Err(error) => {
                let problem = source.error("", error.to_string(), "compare the manifest with `mortise schema`");
                return Self::unreadable(location, source, problem);
            }
        };
        let Contributes { tools: a, contribution_points: b, contributions: c, resources: d, prompts: e, satellites } =
            std::mem::take(&mut manifest.contributes);
        let mut package =
            Self { identified, loadable, problems, satellites, ..Self::empty(location, source, manifest) };
        package.check_engine();
        package.check_runtime();
        package.check_settings();
        package.check_credential();
        package.add_tools(tools.into_iter().zip(a));
        package.add_points(points.into_iter().zip(b));
        package.add_contributions(contributions.into_iter().zip(c));
        package.add_resources(resources.into_iter().zip(d));
        package.add_prompts(prompts.into_iter().zip(e));
        package.check_apps();
        package
    }

    /// A package of which nothing is known but `problem`.
    pub fn unreadable(location: Location, source: Source, problem: Diagnostic) -> Self {
        let manifest = with_placeholders(json!({})).expect("the placeholders make a manifest");
        Self { problems: vec![problem], ..Self::empty(location, source, manifest) }
    }

    fn empty(location: Location, source: Source, manifest: Manifest) -> Self {
        Self {
            location,
            source,
            manifest,
            identified: false,
            loadable: false,
            problems: Vec::new(),
            tools: Vec::new(),
            points: Vec::new(),
            contributions: Vec::new(),
            satellites: Vec::new(),
            resources: Vec::new(),
            prompts: Vec::new(),
            offered_files: Vec::new(),
            offer: Offer::default(),
            settings_schema: None,
        }
    }

    pub fn id(&self) -> &PluginId {
        &self.manifest.id
    }

    pub fn is_bundled(&self) -> bool {
        matches!(self.location, Location::Bundled(_) | Location::Native(_))
    }

    /// Whether nothing could run a tool of its.
    pub fn is_static(&self) -> bool {
        self.manifest.runtime.is_none() && !matches!(self.location, Location::Native(_))
    }

    /// The component's path inside the package, if it is a Wasm plugin.
    pub fn component_path(&self) -> Option<&str> {
        if let Some(Runtime::Wasm(wasm)) = &self.manifest.runtime { Some(&wasm.component) } else { None }
    }

    pub fn contributes(&self) -> bool {
        !self.contributions.is_empty()
    }

    pub fn declares_tools(&self) -> bool {
        !self.tools.is_empty()
    }

    /// Records a problem that spoils the whole package.
    pub fn reject(&mut self, pointer: &str, message: impl Into<String>, help: impl Into<String>) {
        self.loadable = false;
        self.report(pointer, message, help);
    }

    fn report(&mut self, pointer: &str, message: impl Into<String>, help: impl Into<String>) {
        self.problems.push(self.source.error(pointer, message, help));
    }

    /// Everything in the manifest that needs an operator's approval.
    pub fn asked_rights(&self) -> BTreeSet<Right> {
        let permissions = &self.manifest.permissions;
        let folders = permissions.folders.iter();
        (permissions.storage.then_some(Right::Storage).into_iter())
            .chain(permissions.write_for_readers.then_some(Right::WriteForReaders))
            .chain(permissions.http.iter().cloned().map(Right::Http))
            .chain(permissions.private_http.iter().cloned().map(Right::PrivateHttp))
            .chain(folders.clone().map(|folder| Right::ReadFolder(folder.path.clone())))
            .chain(folders.filter(|folder| folder.write).map(|folder| Right::WriteFolder(folder.path.clone())))
            .chain(self.manifest.runtime.as_ref().and_then(|runtime| runtime.right(&self.location)))
            .chain(self.manifest.credential.as_ref().and_then(|credential| credential.token_origin()).map(Right::Http))
            .chain(permissions.satellites.iter().cloned().map(Right::Satellite))
            .chain(permissions.tools.iter().cloned().map(Right::Tools))
            .chain(self.manifest.provides.iter().cloned().map(Right::Provide))
            .collect()
    }

    fn check_engine(&mut self) {
        let host = HOST_VERSION.parse().expect("Cargo versions are semantic");
        if let Some(range) = self.manifest.engines.mortise.clone().filter(|range| !range.0.matches(&host)) {
            let message = format!("the plugin needs Mortise {}, but this is {host}", range.0);
            self.reject("/engines/mortise", message, "use a Mortise in that range, or widen the range");
        }
    }

    fn check_settings(&mut self) {
        let Some(declared) = self.manifest.settings.clone() else { return };
        let (pointer, what) = ("/settings/schema", "the schema of the settings");
        self.settings_schema = compile_schema(declared.schema.clone(), &self.source, pointer, what, &mut self.problems);
        self.loadable &= self.settings_schema.is_some();
        for (name, secret) in &declared.secrets {
            if secret.origin.parse::<Origin>().is_err() && !declared.addresses.contains(&secret.origin) {
                let message = format!("the secret {name:?} has no origin to go to");
                let help =
                    r#"give an origin such as "https://api.acme.example", or the name of one of the "addresses""#;
                self.reject(&child("/settings/secrets", name), message, help);
            }
        }
    }

    fn add_tools(&mut self, declarations: impl Iterator<Item = (String, ToolDeclaration)>) {
        for (pointer, declaration) in declarations {
            let Some(declaration) = self.adapt_tool(&pointer, declaration) else { continue };
            self.tools.extend(ToolSpec::compile(declaration, &self.source, pointer, &mut self.problems));
        }
    }

    fn add_points(&mut self, declarations: impl Iterator<Item = (String, PointDeclaration)>) {
        let mut names = HashSet::new();
        for (pointer, declaration) in declarations {
            let id = declaration.id.clone();
            let schemas =
                [("schema", &declaration.schema), ("approvalIf", &declaration.approval_if)].map(|(key, schema)| {
                    let (pointer, what) = (format!("{pointer}/{key}"), format!("the {key} of {id}"));
                    let compile =
                        |schema| compile_schema(schema, &self.source, &pointer, &what, &mut self.problems).ok_or(());
                    schema.clone().map(compile).transpose()
                });
            if id.owner != *self.id() && !self.manifest.provides.contains(&id.owner) {
                let own = if self.identified { self.id().as_str() } else { "<this plugin's id>" };
                let help = format!("a plugin opens points only under its own id: use \"{own}/{}\"", id.name());
                self.report(&format!("{pointer}/id"), format!("the point {id} has another plugin's prefix"), help);
            } else if !names.insert(id.name().to_owned()) {
                self.report(
                    &format!("{pointer}/id"),
                    format!("the point {id} is declared twice"),
                    "remove one of them",
                );
            } else if let [Ok(schema), Ok(approval_if)] = schemas {
                self.points.push(Arc::new(PointSpec { declaration, schema, approval_if }));
            }
        }
    }

    fn add_contributions(&mut self, declarations: impl Iterator<Item = (String, ContributionDeclaration)>) {
        for (pointer, ContributionDeclaration { point, data }) in declarations {
            let json = data.to_string();
            if json.len() > CONTRIBUTION_BYTES {
                let size = json.len();
                let message = format!("the contribution to {point} is {size} bytes; the limit is {CONTRIBUTION_BYTES}");
                self.report(&format!("{pointer}/data"), message, "split it, or move long text to a file in the plugin");
            } else {
                self.contributions.push(Arc::new(ContributionSpec { point, data, json, pointer }));
            }
        }
    }
}

/// What would be wrong with the spoiled tools once their shape is mended, so that the author hears of it now.
fn faults_behind_misfits(manifest: &Value, source: &Source, spoiled: Option<&BTreeSet<usize>>) -> Vec<Diagnostic> {
    let (mut problems, tools) = (Vec::new(), manifest.pointer(TOOLS).and_then(Value::as_array));
    let mut uses = BTreeMap::<&str, usize>::new();
    for name in tools.filter(|_| spoiled.is_some()).into_iter().flatten().filter_map(|tool| tool["name"].as_str()) {
        *uses.entry(name).or_default() += 1;
    }
    for pointer in spoiled.into_iter().flatten().map(|index| format!("{TOOLS}/{index}")) {
        let Some(Ok(tool)) = manifest.pointer(&pointer).map(ToolDeclaration::deserialize) else { continue };
        if uses.get(tool.name.as_str()) > Some(&1) {
            problems.push(source.error(
                &format!("{pointer}/name"),
                format!("the tool {:?} is declared twice", tool.name),
                "rename one",
            ));
        }
        ToolSpec::compile(tool, source, pointer, &mut problems);
    }
    problems
}

/// The list and index of the item that `pointer` lies in.
fn list_item(pointer: &str) -> Option<(&'static str, usize)> {
    LISTS.into_iter().find_map(|list| {
        let index = pointer.strip_prefix(list)?.strip_prefix('/')?.split('/').next()?;
        Some((list, index.parse().ok()?))
    })
}

/// Removes a misfit, with as little around it as leaves the rest readable.
fn discard(value: &mut Value, misfit: &shape::Misfit) {
    let pointer = &misfit.pointer;
    let whole_list = pointer.starts_with("/permissions/") || pointer.starts_with("/contributes/");
    let depth = match () {
        () if misfit.unknown_key => usize::MAX,
        () if whole_list || pointer.starts_with("/dependencies/") => 3,
        () => 2,
    };
    shape::remove(value, &pointer.split('/').take(depth).collect::<Vec<_>>().join("/"));
}

/// Removes the spoiled items of a list, and returns the original pointers of those that remain.
fn drop_items(value: &mut Value, list: &str, spoiled: Option<&BTreeSet<usize>>) -> Vec<String> {
    let Some(Value::Array(items)) = value.pointer_mut(list) else { return Vec::new() };
    let kept = std::mem::take(items).into_iter().enumerate().filter(|(i, _)| !spoiled.is_some_and(|s| s.contains(i)));
    let pointers;
    (pointers, *items) = kept.map(|(index, item)| (format!("{list}/{index}"), item)).unzip();
    pointers
}

/// Stands in for the required keys, so that a manifest without them still has its other problems found.
fn with_placeholders(value: Value) -> serde_json::Result<Manifest> {
    let mut object = if let Value::Object(object) = value { object } else { Default::default() };
    object.entry("id").or_insert_with(|| "unidentified".into());
    object.entry("version").or_insert_with(|| "0.0.0".into());
    serde_json::from_value(object.into())
}
