//! Matches contributions with points. The blame for a mismatch always lands on the contributor.

use std::{collections::HashMap, sync::Arc};

use serde_json::Value;

use super::{Candidate, grant};
use crate::{
    Choices, Contribution, ContributionState, Diagnostic, Package, Plugin, PluginId, Point, PointId, Registry, Right,
    Status, ToolSpec,
    diagnostic::nearest,
    package::{ContributionSpec, PointSpec},
    shape,
    source::child,
};

/// Adds to what each plugin asks for the points whose `approvalIf` one of its contributions matches.
pub(super) fn ask_for_approvals(candidates: &mut [Candidate], answering: &HashMap<PluginId, usize>, choices: &Choices) {
    for index in 0..candidates.len() {
        let needed = |spec: &Arc<ContributionSpec>| {
            let owner = &candidates[*answering.get(&spec.point.owner)?].plugin.package;
            let point = owner.points.iter().find(|point| point.declaration.id.name() == spec.point.name())?;
            needs_approval(spec, point).then(|| Right::Contribute(spec.point.under(owner.id())))
        };
        let rights: Vec<_> = candidates[index].plugin.package.contributions.iter().filter_map(needed).collect();
        if !rights.is_empty() {
            candidates[index].plugin.asked.extend(rights);
            grant(&mut candidates[index].plugin, choices);
        }
    }
}

fn needs_approval(spec: &ContributionSpec, point: &PointSpec) -> bool {
    point.approval_if.as_ref().is_some_and(|schema| schema.admits(&spec.data))
}

pub(super) fn open_points(registry: &mut Registry, standing: &[PointId]) {
    for plugin in &registry.plugins {
        for spec in &plugin.package.points {
            let id = spec.declaration.id.under(plugin.id());
            if plugin.is_active() || (plugin.status == Status::Disabled && standing.contains(&id)) {
                registry.points.insert(id, Point { spec: spec.clone(), accepted: Vec::new() });
            }
        }
    }
}

/// Checks a plugin's contributions and, if it is active, files them. Returns the tools declared in accepted ones.
pub(super) fn accept(
    registry: &mut Registry,
    plugin: &Plugin,
    problems: &mut Vec<Diagnostic>,
) -> Vec<(Arc<ToolSpec>, PointId)> {
    let package = &plugin.package;
    let mut tools = Vec::new();
    for spec in &package.contributions {
        let point = registry.canonical_point(&spec.point);
        // A plugin that is not running has opened nothing, but its author still wants to hear of every problem.
        let own = || package.points.iter().find(|own| own.declaration.id == spec.point);
        let state = match registry.points.get(&point).map(|open| &open.spec).or_else(own) {
            None => {
                problems.extend(suspect_misspelling(registry, package, spec, &point));
                ContributionState::Dormant
            }
            Some(target) => match examine(package, spec, target, problems) {
                Some(declared) => {
                    tools.extend(declared.into_iter().map(|tool| (tool, point.clone())));
                    ContributionState::Accepted
                }
                None => ContributionState::Refused,
            },
        };
        if plugin.is_active() {
            let approved = !registry.points.get(&point).is_some_and(|open| needs_approval(spec, &open.spec))
                || plugin.holds(&Right::Contribute(point.clone()));
            let contribution =
                Contribution { approved, point, contributor: plugin.id().clone(), spec: spec.clone(), state };
            if let (ContributionState::Accepted, Some(open)) = (state, registry.points.get_mut(&contribution.point)) {
                open.accepted.push(contribution.clone());
            }
            registry.contributions.push(contribution);
        }
    }
    tools
}

/// A dormant contribution is normal, unless its point looks like a slip for one that is open.
fn suspect_misspelling(
    registry: &Registry,
    package: &Package,
    spec: &ContributionSpec,
    id: &PointId,
) -> Option<Diagnostic> {
    let Some(owner) = registry.plugin(id.owner.as_str()) else {
        let meant = registry.points.keys().filter(|open| open.name() == id.name()).map(|open| open.owner.as_str());
        let help = format!("did you mean \"{}/{}\"?", nearest(id.owner.as_str(), meant)?, id.name());
        let message = format!("no plugin {} is loaded", id.owner);
        return Some(package.source.error(&format!("{}/point", spec.pointer), message, help).into_warning());
    };
    if !owner.is_active() {
        return None;
    }
    let help = match nearest(id.name(), owner.package.points.iter().map(|point| point.declaration.id.name())) {
        Some(name) => format!("did you mean \"{}/{name}\"?", spec.point.owner),
        None => "it stays dormant until that point appears".into(),
    };
    let message = format!("{} has no point {:?}", id.owner, id.name());
    Some(package.source.error(&format!("{}/point", spec.pointer), message, help).into_warning())
}

/// The tools in a contribution's data, or `None` if the point refuses it.
fn examine(
    package: &Package,
    spec: &ContributionSpec,
    point: &PointSpec,
    problems: &mut Vec<Diagnostic>,
) -> Option<Vec<Arc<ToolSpec>>> {
    let (source, id) = (&package.source, &point.declaration.id);
    let data = format!("{}/data", spec.pointer);
    let violations = point.schema.as_ref().map(|schema| schema.violations(&spec.data)).unwrap_or_default();
    for violation in &violations {
        let contributor = if package.identified { package.id().as_str() } else { "this plugin" };
        let message = format!("{contributor} contributes data that {id} refuses: {violation}");
        let help = format!("change the data to fit the schema of {id}");
        problems.push(source.error(&format!("{data}{}", violation.pointer), message, help));
    }
    // A point may let unknown keys pass, and a misspelt one would then be ignored without a word.
    let known = point.declaration.schema.as_ref().and_then(|schema| schema.get("properties")?.as_object());
    if let (Some(known), Some(given), true) = (known, spec.data.as_object(), violations.is_empty()) {
        for key in given.keys().filter(|key| !known.contains_key(*key)) {
            let unused = known.keys().filter(|known| !given.contains_key(*known)).map(String::as_str);
            problems.extend(nearest(key, unused).map(|meant| {
                let message = format!("{id} knows no key {key:?}");
                source.error(&child(&data, key), message, format!("did you mean {meant:?}?")).into_warning()
            }));
        }
    }
    if !violations.is_empty() {
        return None;
    }

    let Some((at, found)) = point.declaration.tools_at.as_ref().and_then(|at| Some((at, spec.data.pointer(at)?)))
    else {
        return Some(Vec::new());
    };
    let list = format!("{data}{at}");
    let (message, help) = match found {
        Value::Array(items) if items.is_empty() || package.component_path().is_some() => {
            // Collected first, so that every declaration is reported on.
            let tools: Vec<_> = (items.iter().enumerate())
                .map(|(index, item)| {
                    let pointer = format!("{list}/{index}");
                    let declaration = shape::read(&shape::TOOL, item, source, &pointer, problems)?;
                    ToolSpec::compile(declaration, source, pointer, problems)
                })
                .collect();
            return tools.into_iter().collect();
        }
        Value::Array(_) => (
            format!("the contribution to {id} declares tools, but only a Wasm plugin can run them"),
            r#"add "runtime": {"kind": "wasm", "component": "plugin.wasm"}, or remove the tools"#,
        ),
        _ => (format!("{id} expects a list of tools at {at}"), "write the tool declarations in a JSON array"),
    };
    problems.push(source.error(&list, message, help));
    None
}
