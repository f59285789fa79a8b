//! What plugins declare.

use std::sync::Arc;

use mortise_model::{
    Choices, Conditions, HostPolicy, Location, Package, Registry, Schema, Source, Tool, advice, apps::Csp, resolve,
};
use serde_json::{Map, Value, json};

use crate::halves;

pub fn read(text: impl Into<String>) -> Package {
    Package::read(Location::Folder("plugin".into()), Source::new("manifest.json", text))
}

fn resolved(package: Package) -> Registry {
    let choices = &Choices { approved: [(package.id().clone(), package.asked_rights())].into(), ..Choices::default() };
    let policy = &HostPolicy { name_length: 50, ..HostPolicy::default() };
    let (previous, discoveries) = (&Registry::default(), &Default::default());
    resolve([Arc::new(package)], Conditions { choices, previous, policy, discoveries })
}

/// Every problem has a place in the text.
pub fn manifest(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let lines: Vec<_> = text.split('\n').collect();
    let package = read(&*text);
    assert!(package.loadable || package.problems.iter().any(|problem| problem.is_error()));
    let registry = resolved(package);
    let advice = advice::advise(&registry, &registry.plugins[0], None);
    for problem in registry.problems.values().flatten().chain(&advice) {
        assert!((1..=lines[problem.line - 1].chars().count() + 1).contains(&problem.column), "{problem}");
    }
}

/// A schema, and then a value. The quick check and the explaining one agree.
pub fn schema(input: &[u8]) {
    let (schema, value) = halves(input);
    let Ok(schema) = serde_json::from_slice::<Map<String, Value>>(schema) else { return };
    let value = serde_json::from_slice(value).unwrap_or_else(|_| json!({}));
    let Ok(compiled) = Schema::compile(schema.clone()) else { return };
    assert_eq!(compiled.check(&value).is_ok(), compiled.violations(&value).is_empty());
    // A tool's schema is folded into one object for clients.
    assert!(tool_with_input(schema).is_none_or(|tool| tool.spec.published_input["type"] == "object"));
}

pub fn tool_with_input(schema: Map<String, Value>) -> Option<Arc<Tool>> {
    let tools = json!([{"name": "t", "inputSchema": schema}]);
    let runtime = json!({"kind": "wasm", "component": "plugin.wasm"});
    let manifest = json!({"id": "p", "version": "1.0.0", "runtime": runtime, "contributes": {"tools": tools}});
    resolved(read(manifest.to_string())).tools.first().cloned()
}

/// One domain on each line. None can add a directive or a keyword.
pub fn csp(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let domains: Vec<_> = text.split('\n').collect();
    let csp = Csp::read(&json!({"connectDomains": domains, "resourceDomains": domains, "frameDomains": domains}));
    let (header, bare) = (csp.header(), Csp::default().header());
    assert_eq!(header.matches(';').count(), bare.matches(';').count());
    assert!(header.split([' ', ';']).all(|word| word.contains("://") || bare.contains(word)), "{header}");
    for value in [&header, &csp.connection_allowlist()] {
        assert!(value.bytes().all(|byte| (b' '..=b'~').contains(&byte) && byte != b','), "{value}");
    }
    assert_eq!(Csp::read(&csp.to_json()).header(), header);
}

/// A view's HTML.
pub fn markup(input: &[u8]) {
    thread_local!(static PACKAGE: Package = read(json!({
        "id": "p",
        "version": "1.0.0",
        "contributes": {"resources": [{
            "uri": "ui://p/view",
            "name": "view",
            "mimeType": "text/html;profile=mcp-app",
            "file": "view.html",
            "_meta": {"ui": {"csp": {"resourceDomains": ["https://*.cdn.example/lib/"]}}},
        }]},
    }).to_string()));
    PACKAGE.with(|package| {
        let view = &package.resources[0];
        let blocked = package.blocked_in(view, "file", &String::from_utf8_lossy(input));
        assert!(blocked.iter().all(|problem| problem.message.len() < 4096));
    });
}

/// Whatever is imported loads without an error.
pub fn openapi(input: &[u8]) {
    let options = mortise_openapi::Options { responses: true, ..Default::default() };
    let Ok(import) = mortise_openapi::import(input, &options) else { return };
    let errors: Vec<_> = read(import.manifest.to_string()).problems.into_iter().filter(|p| p.is_error()).collect();
    assert!(errors.is_empty(), "{errors:?}\n{}", import.manifest);
}
