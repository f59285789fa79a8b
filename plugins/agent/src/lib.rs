//! The agent: a model, the skills that other plugins contribute, and the host's tools.

mod briefing;
mod chat;
mod conversation;
mod event;
mod excerpt;
mod failure;
mod history;
mod host_tools;
mod micro;
mod model;
mod prompt;
mod routes;
mod run;
mod settings;
mod skills;
mod toolbox;
mod usage;
mod view;
mod window;

mortise_sdk::export!(; handler = routes::route);

#[test]
fn the_manifest_opens_the_skills_point_as_the_format_declares_it() {
    let manifest: mortise_sdk::Value = serde_json::from_str(include_str!("../manifest.json")).unwrap();
    let declared = &manifest["contributes"]["contributionPoints"][0];
    assert_eq!(*declared, mortise_skills::point_declaration(mortise_skills::POINT));
}
