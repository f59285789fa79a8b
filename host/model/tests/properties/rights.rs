use mortise_model::{Effect, Origin, Right, Rights};

use crate::{
    for_seeds,
    world::{ORIGINS, World},
};

#[test]
fn a_call_has_exactly_what_is_asked_and_approved_and_fits_its_effect() {
    for_seeds(300, |rng| {
        let world = World::random(rng);
        for tool in world.resolve().tools {
            assert!(tool.point.is_none() || tool.effect == Effect::Readonly);
            let package = &tool.plugin.package;
            let (asked, approved) = (package.asked_rights(), &world.choices.approved[package.id()]);
            let holds = |right: Right| asked.contains(&right) && approved.contains(&right);
            let writes = tool.effect == Effect::Write;
            let rights = Rights { plugin: tool.plugin.clone(), effect: tool.effect };

            assert_eq!(rights.read_storage().is_ok(), holds(Right::Storage));
            assert_eq!(rights.write_storage().is_ok(), holds(Right::Storage) && writes);
            for origin in ORIGINS.map(|origin| origin.parse::<Origin>().unwrap()) {
                let reachable = holds(Right::Http(origin.clone())) || holds(Right::PrivateHttp(origin.clone()));
                assert_eq!(rights.reach(&origin).is_ok(), reachable);
            }
            for folder in &package.manifest.permissions.folders {
                assert_eq!(rights.read_folder(folder).is_ok(), holds(Right::ReadFolder(folder.path.clone())));
                let writable = folder.write && holds(Right::WriteFolder(folder.path.clone())) && writes;
                assert_eq!(rights.write_folder(folder).is_ok(), writable);
            }
        }
    });
}
