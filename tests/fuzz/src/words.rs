//! Short texts with a grammar.

use std::{fmt::Debug, str::FromStr};

use mortise_model::{
    Origin, PluginId, PointId, Right,
    http::{PathPiece, path_pieces},
    offer::UriTemplate,
};
use mortise_package::PublisherKey;

use crate::{borrowed::repository::Repository, halves};

/// These are stored as text, so each must be read back as itself.
pub fn names(input: &[u8]) {
    fn survives<T: FromStr + ToString + PartialEq + Debug>(text: &str) {
        let Ok(value) = text.parse::<T>() else { return };
        assert_eq!(value.to_string().parse().ok(), Some(value));
    }
    let text = String::from_utf8_lossy(input);
    for check in [survives::<PluginId>, survives::<PointId>, survives::<Origin>, survives::<Right>] {
        check(&text);
    }
    if let Ok(key) = text.parse::<PublisherKey>() {
        assert!(key.to_string().parse::<PublisherKey>().is_ok());
    }
    // An id names a folder.
    assert!(text.parse::<PluginId>().is_err() || !(text.contains(['/', '\\']) || text.starts_with('.')));
}

/// A URI template or an HTTP tool's path, and then a URI.
pub fn templates(input: &[u8]) {
    let (template, uri) = halves(input);
    let [template, uri] = [template, uri].map(String::from_utf8_lossy);
    let pieces = path_pieces(&template).map(|piece| match piece {
        PathPiece::Text(text) => text.into(),
        PathPiece::Placeholder(name) => format!("{{{name}}}"),
    });
    assert_eq!(pieces.collect::<String>(), template);
    let variables = template.parse::<UriTemplate>().ok().and_then(|parsed| parsed.variables(&uri));
    assert!(variables.iter().flatten().all(|(name, _)| template.contains(name)));
}

/// Every error lies in the formula, and a correction is valid.
pub fn formula(input: &[u8]) {
    let (formula, fields) = (String::from_utf8_lossy(input), ["Price".into(), "名前".into()]);
    let report = formula_tips::check(&formula, Some(&fields));
    assert_eq!(report.valid, report.errors.is_empty());
    assert!(report.errors.iter().all(|error| error.position + error.length <= formula.chars().count()));
    assert!(report.corrected.is_none_or(|corrected| formula_tips::check(&corrected, Some(&fields)).valid));
}

/// What is remembered of a repository has no password, leads to the same place, and names one folder to unpack into.
pub fn git_source(input: &[u8]) {
    let Some(Ok(repository)) = Repository::recognise(&String::from_utf8_lossy(input)) else { return };
    let remembered = repository.to_string();
    let again = Repository::recognise(&remembered).expect("it has a prefix").expect("it was accepted");
    assert!(!url::Url::parse(&again.address).is_ok_and(|url| url.password().is_some()), "{remembered}");
    assert_eq!((&again.revision, &again.folder), (&repository.revision, &repository.folder));
    assert!(matches!(Vec::from_iter(repository.name().components())[..], [std::path::Component::Normal(_)]));
}
