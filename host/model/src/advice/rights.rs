use std::sync::Arc;

use crate::{Diagnostic, Effect, Package, Tool};

/// Which of the things that need a right a plugin has any means to reach.
#[derive(Clone, Copy, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct Capabilities {
    pub storage: bool,
    pub http: bool,
    pub folders: bool,
    pub satellites: bool,
    pub tools: bool,
    /// It has an HTTP handler, which may write although no tool does.
    pub handler: bool,
}

pub(super) fn advise(package: &Package, tools: &[Arc<Tool>], component: Option<Capabilities>) -> Vec<Diagnostic> {
    let (asked, source) = (&package.manifest.permissions, &package.source);
    // An HTTP or MCP plugin needs further origins for redirects and for signing in.
    let has_address = package.manifest.runtime.as_ref().is_some_and(|runtime| runtime.address().is_some());
    let can = component.unwrap_or(Capabilities { http: has_address, ..Capabilities::default() });
    let reason = if component.is_some() { "the component imports nothing that uses it" } else { "no component runs" };
    let help = "remove it: an operator is asked to approve every right";

    let rights = [
        ("storage", asked.storage, can.storage),
        ("http", !asked.http.is_empty(), can.http),
        ("privateHttp", !asked.private_http.is_empty(), can.http),
        ("folders", !asked.folders.is_empty(), can.folders),
        ("satellites", !asked.satellites.is_empty(), can.satellites),
        ("tools", !asked.tools.is_empty(), can.tools),
    ];
    let unusable = rights.into_iter().filter(|(_, is_asked, is_usable)| *is_asked && !is_usable).map(|(key, ..)| {
        source.error(&format!("/permissions/{key}"), format!("the plugin asks for {key:?}, but {reason}"), help)
    });

    let never_writes = can.folders && !can.handler && tools.iter().all(|tool| tool.effect == Effect::Readonly);
    let writable = asked.folders.iter().enumerate().filter(|(_, folder)| folder.write && never_writes);
    let unwritten = writable.map(|(index, _)| {
        let message = "the plugin asks to write to a folder, but all of its tools are readonly";
        source.error(&format!("/permissions/folders/{index}/write"), message, help)
    });
    unusable.chain(unwritten).collect()
}
