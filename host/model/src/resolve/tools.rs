//! Gives tools their names and effects, and builds the table that calls are routed by.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use super::Conditions;
use crate::{Diagnostic, Effect, Plugin, PointId, Registry, Right, Tool, ToolSpec, http, manifest::Runtime, names};

/// A plugin's own tools and those in its contributions.
pub(super) fn name(
    plugin: &Arc<Plugin>,
    contributed: Vec<(Arc<ToolSpec>, PointId)>,
    conditions: Conditions<'_>,
    problems: &mut Vec<Diagnostic>,
) -> Vec<Arc<Tool>> {
    let package = &plugin.package;
    let discovered = plugin.discovery.iter().flat_map(|discovery| &discovery.tools);
    let mut specs: Vec<_> = package.tools.iter().chain(discovered).map(|spec| (spec.clone(), None)).collect();
    if let Some((first, _)) = specs.first().filter(|_| package.is_static() && package.loadable) {
        let help = r#"add "runtime": {"kind": "wasm", "component": "plugin.wasm"}, or remove the tools"#;
        problems.push(package.source.error(&first.pointer, "a static plugin cannot run tools", help));
        specs.clear();
    }
    specs.extend(contributed.into_iter().map(|(spec, point)| (spec, Some(point))));

    let mut seen = HashMap::<String, (Arc<ToolSpec>, Effect)>::new();
    specs.retain(|(spec, point)| {
        let name = &spec.declaration.name;
        let Some((first, effect)) = seen.get(name) else {
            seen.insert(name.clone(), (spec.clone(), effect_of(plugin, spec, point.as_ref())));
            return true;
        };
        // Several contributions may share one readonly tool by repeating its declaration.
        if point.is_none() || first.declaration != spec.declaration || *effect == Effect::Write {
            let message = format!("the tool {name:?} is declared twice");
            let help = "rename one; contributions may repeat a readonly tool's declaration only if it is identical";
            problems.push(package.source.error(&format!("{}/name", spec.pointer), message, help));
        }
        false
    });

    let wishes: Vec<_> =
        specs.iter().map(|(s, _)| (s.declaration.name.as_str(), s.declaration.alias.as_deref())).collect();
    let wire_names = names::wire_names(plugin.id(), &wishes, conditions.policy.name_length);
    let tools = specs.into_iter().zip(wire_names).map(|((spec, point), wire)| {
        let name = &spec.declaration.name;
        if let Some(reason) = wire.hashed_because {
            let message = format!("the name of {name:?} {reason}, so models see {:?}", wire.name);
            let help = r#"choose the name yourself with a short "alias" of letters, digits, "_" and "-""#;
            problems.push(package.source.error(&format!("{}/name", spec.pointer), message, help).into_warning());
        }
        let id = Tool::id_for(plugin.id(), spec.key());
        Arc::new(Tool {
            enabled: conditions.choices.tools.get(&id).copied().or(spec.declaration.enabled).unwrap_or(true),
            id,
            plugin: plugin.clone(),
            canonical_name: names::canonical(plugin.id(), name),
            wire_name: wire.name,
            effect: effect_of(plugin, &spec, point.as_ref()),
            spec,
            point,
        })
    });
    tools.collect()
}

fn effect_of(plugin: &Plugin, spec: &ToolSpec, point: Option<&PointId>) -> Effect {
    let tool = &spec.declaration;
    match (&plugin.package.manifest.runtime, tool.effect, &tool.http_config) {
        _ if point.is_some() => Effect::Readonly,
        (Some(Runtime::Mcp(_)), ..) => {
            let accepted = [&tool.name, "*"].iter().any(|name| plugin.holds(&Right::ReadOnlyHint(name.to_string())));
            if accepted && spec.hints_readonly() { Effect::Readonly } else { Effect::Write }
        }
        (_, Some(declared), _) => declared.kind,
        (_, None, config) => config.as_ref().map_or(Effect::Readonly, http::default_effect),
    }
}

/// Fills the routing table. `problems` is parallel to `registry.plugins`.
pub(super) fn index(registry: &mut Registry, problems: &mut [Vec<Diagnostic>]) {
    // Only a repeated key, or a name chosen to match a hash, gets this far. Withholding both means that neither can capture calls.
    let mut contested = HashSet::new();
    registry.by_name.reserve(3 * registry.tools.len());
    for tool in &registry.tools {
        for name in [&tool.canonical_name, &tool.wire_name, &tool.id] {
            if registry.by_name.insert(name.clone(), tool.clone()).is_some_and(|other| !Arc::ptr_eq(&other, tool)) {
                contested.insert(name.clone());
            }
        }
    }
    let is_contested = |tool: &Arc<Tool>| {
        [&tool.canonical_name, &tool.wire_name, &tool.id].iter().any(|name| contested.contains(*name))
    };
    if !contested.is_empty() {
        registry.by_name.retain(|_, tool| !is_contested(tool));
    }
    for tool in registry.tools.extract_if(.., |tool| is_contested(tool)) {
        let owner = registry.plugins.iter().position(|plugin| Arc::ptr_eq(plugin, &tool.plugin));
        let message =
            format!("the tool {:?} is withheld: another has its key or the name {:?}", tool.name(), tool.wire_name);
        let problem = tool.plugin.package.source.error(&tool.spec.pointer, message, "rename it");
        problems[owner.expect("a tool's plugin is listed")].push(problem);
    }
    registry.tools.sort_by(|a, b| a.canonical_name.cmp(&b.canonical_name));
}
