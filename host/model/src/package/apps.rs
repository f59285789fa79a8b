//! Checks that each tool's view exists and would work in a host of MCP Apps.

use serde_json::Value;

use super::Package;
use crate::{
    Diagnostic,
    apps::{Csp, MIME_TYPE, is_view_type, markup},
    diagnostic::excerpt,
    offer::ResourceSpec,
};

const REPORTED_ADDRESSES: usize = 20;

impl Package {
    pub(super) fn check_apps(&mut self) {
        let mut problems = Vec::new();
        for tool in &self.tools {
            let (name, binding) = (&tool.declaration.name, &tool.binding);
            let mut report = |below: &str, message: String, help: &str| {
                problems.push(self.source.error(&format!("{}/_meta{below}", tool.pointer), message, help));
            };
            for (below, cause) in &binding.faults {
                let help = r#"write it like {"resourceUri": "ui://…", "visibility": ["model", "app"], "entrypoints": [{"type": "global"}]}"#;
                report(below, format!("the _meta of {name:?} is not usable: {cause}"), help);
            }
            let (message, help) = match &binding.resource_uri {
                None if binding.entrypoints.is_empty() => continue,
                None => (format!("{name:?} has an entrypoint but no view"), r#"add "resourceUri" to "ui""#),
                Some(uri) if !uri.starts_with("ui://") => {
                    (format!("the view of {name:?} is {uri:?}, which is not a ui:// URI"), "start it with ui://")
                }
                Some(uri) if !self.resources.iter().any(|resource| serves(resource, uri)) => (
                    format!("the view of {name:?} is {uri:?}, but there is no such resource"),
                    r#"declare it under "contributes", in "resources""#,
                ),
                Some(_) => continue,
            };
            report("/ui/resourceUri", message, help);
        }
        for view in self.views() {
            problems.extend(self.view_problems(view));
        }
        self.problems.extend(problems);
    }

    /// The resources that tools are bound to.
    pub fn views(&self) -> impl Iterator<Item = &ResourceSpec> {
        let bound = || self.tools.iter().filter_map(|tool| tool.binding.resource_uri.as_deref());
        self.resources.iter().filter(move |resource| bound().any(|uri| serves(resource, uri)))
    }

    fn view_problems(&self, view: &ResourceSpec) -> Vec<Diagnostic> {
        let (declared, pointer, mut problems) = (&view.declaration, &view.pointer, Vec::new());
        let mime_type = declared.mime_type.as_deref().unwrap_or("text/plain");
        if !is_view_type(mime_type) {
            let message = format!("the view {:?} has the MIME type {mime_type:?}, so no host shows it", declared.uri);
            let help = format!(r#"give "mimeType": "{MIME_TYPE}""#);
            problems.push(self.source.error(&format!("{pointer}/mimeType"), message, help));
        }
        for below in csp_of(view).refused {
            let help =
                r#"list up to 32 origins in lower case, such as "https://cdn.example" or "https://*.acme.example""#;
            let message = format!("the csp of {:?} has an unusable entry at {below}", declared.uri);
            problems.push(self.source.error(&format!("{pointer}/_meta/ui/csp{below}"), message, help));
        }
        problems.extend(declared.text.iter().flat_map(|html| self.blocked_in(view, "text", html)));
        problems
    }

    /// An error for each script or style sheet in `html`, which comes from the view's `key`, that its CSP would block.
    pub fn blocked_in(&self, view: &ResourceSpec, key: &str, html: &str) -> Vec<Diagnostic> {
        let place = view.declaration.file.as_ref().unwrap_or(&view.declaration.uri);
        let report = |(line, address)| {
            let message =
                format!("line {line} of {place} loads {:?}, which its CSP would block", excerpt(address, 200));
            let help =
                r#"put the code in the page, or list its origin in the resource's "_meta.ui.csp.resourceDomains""#;
            self.source.error(&format!("{}/{key}", view.pointer), message, help)
        };
        markup::blocked(html, &csp_of(view)).into_iter().take(REPORTED_ADDRESSES).map(report).collect()
    }
}

fn serves(resource: &ResourceSpec, uri: &str) -> bool {
    resource.declaration.uri == uri || resource.template.as_ref().is_some_and(|known| known.variables(uri).is_some())
}

fn csp_of(view: &ResourceSpec) -> Csp {
    let ui = view.declaration.meta.as_ref().and_then(|meta| meta.get("ui"));
    Csp::read(&ui.unwrap_or(&Value::Null)["csp"])
}
