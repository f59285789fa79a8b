use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use mortise_model::{Effect, Origin, Right, Rights, organisation::Allowance};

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

#[test]
fn withdrawing_an_approval_never_adds_a_right() {
    for_seeds(300, |rng| {
        let mut world = World::random(rng);
        let before = world.resolve();
        for package in &world.packages {
            world.choices.approved.get_mut(package.id()).unwrap().retain(|_| rng.bool());
        }
        for (old, new) in before.plugins.iter().zip(&world.resolve_after(&before, 50).plugins) {
            assert!(new.granted.is_subset(&old.granted) && new.granted.is_subset(&new.asked));
        }
    });
}

#[test]
fn an_allowance_only_withholds_and_leaves_no_way_to_the_machine() {
    let withheld = AtomicUsize::new(0);
    for_seeds(300, |rng| {
        let mut world = World::random(rng);
        let unlimited = world.resolve();
        let asked = world.packages.iter().flat_map(|package| package.asked_rights());
        let allowed: Vec<_> = asked.filter(|_| rng.u8(..6) == 0).collect();
        world.choices.allowance = Allowance::Only(allowed.iter().cloned().collect());
        for (free, held) in unlimited.plugins.iter().zip(&world.resolve().plugins) {
            assert_eq!(&held.granted | &held.withheld, free.granted);
            for right in &free.granted {
                let or = |wider: Right| allowed.contains(right) || allowed.contains(&wider);
                let expected = match right {
                    Right::PrivateHttp(_) | Right::WriteFolder(_) => allowed.contains(right),
                    Right::ReadFolder(path) => or(Right::WriteFolder(path.clone())),
                    Right::Http(origin) if origin.to_string() == ORIGINS[2] => or(Right::PrivateHttp(origin.clone())),
                    _ => true,
                };
                assert_eq!(held.holds(right), expected, "{right}");
            }
            withheld.fetch_add(held.withheld.len(), Relaxed);
        }
    });
    assert!(withheld.into_inner() > 100, "the worlds are too empty to show anything");
}
