use async_trait::async_trait;
use mortise_model::{Caller, Right};
use mortise_sandbox::{Row, Satellites, ServiceError};
use serde::de::IgnoredAny;

use super::CallServices;
use crate::RowQuery;

#[async_trait]
impl Satellites for CallServices {
    async fn rows(&self, name: &str, after: Option<(&str, &str)>) -> Result<Vec<Row>, ServiceError> {
        let call = &self.call;
        call.rights.require(&Right::Satellite(name.into()))?;
        let user = call.rights.require(&Right::WholeSatellite(name.into())).is_err().then_some(&*call.caller.user);

        if let Some(satellite) = call.runtime.satellite(name) {
            let wanted = RowQuery { organisation: call.runtime.organisation(), user, after };
            let mut rows = satellite.rows(wanted).await.map_err(ServiceError::failed)?;
            rows.retain(|row| user.is_none_or(|user| row.user == user));
            return Ok(rows);
        }

        let published = call.snapshot.registry.satellites.get(name);
        let published =
            published.ok_or_else(|| ServiceError::failed(format!("nobody publishes the satellite {name:?}")))?;
        let root = &published.prefix;
        // A name with a slash in it would reach into another user's rows.
        user.map(Caller::check_name).transpose().map_err(ServiceError::failed)?;
        let prefix = user.map_or_else(|| root.clone(), |user| format!("{root}{user}/"));
        let mut after = after.map(|(user, id)| format!("{root}{user}/{id}"));
        loop {
            let entries = call.runtime.store().entries(&published.publisher).scan(&prefix, after.as_deref()).await;
            let entries = entries.map_err(ServiceError::failed)?;
            after = entries.last().map(|(key, _)| key.clone());
            let row = |(key, value): (String, Vec<u8>)| {
                let (user, id) = key[root.len()..].split_once('/')?;
                let data = String::from_utf8(value).ok()?;
                serde_json::from_str::<IgnoredAny>(&data).ok()?;
                Some(Row { user: user.into(), id: id.into(), data })
            };
            // Entries that are not rows are passed over, and must not make a page look like the end.
            let rows: Vec<_> = entries.into_iter().filter_map(row).collect();
            if !rows.is_empty() || after.is_none() {
                return Ok(rows);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use mortise_model::{Effect, Rights};

    use super::*;
    use crate::{Config, Runtime, Satellite, admission::Lane, launch::Launch};

    /// Forgets to filter by user.
    struct Tables;

    #[async_trait]
    impl Satellite for Tables {
        async fn rows(&self, _: RowQuery<'_>) -> Result<Vec<Row>, String> {
            Ok(["ada", "bo"].map(|user| Row { user: user.into(), id: "1".into(), data: "{}".into() }).into())
        }
    }

    #[tokio::test]
    async fn an_application_satellite_shows_what_was_granted() {
        let folder = tempfile::tempdir().unwrap();
        let manifest = r#"{"id": "reader", "version": "1.0.0", "permissions": {"satellites": ["tables"]}}"#;
        std::fs::write(folder.path().join("manifest.json"), manifest).unwrap();
        let mut config =
            Config { plugins: vec![folder.path().into()], watch: false, ..Config::new(folder.path().join("data")) };
        config.satellites.insert("tables".into(), Arc::new(Tables));
        let runtime = Runtime::start(config).await.unwrap();

        let users_seen_with = async |rights: &[&str]| {
            let rights = rights.iter().map(|right| right.parse().unwrap()).collect();
            runtime.approve(&runtime.plugin("reader").unwrap(), &rights).await.unwrap();
            let services = CallServices::new(Box::new(Launch {
                runtime: runtime.clone(),
                snapshot: runtime.snapshot(),
                rights: Rights { plugin: runtime.plugin("reader").unwrap(), effect: Effect::Readonly },
                caller: Caller::user("bo"),
                lane: Lane::TOOL,
                source: String::new(),
                exchange: Default::default(),
                lineage: Default::default(),
            }));
            services
                .rows("tables", None)
                .await
                .ok()
                .map(|rows| rows.into_iter().map(|row| row.user).collect::<Vec<_>>())
        };
        assert_eq!(users_seen_with(&[]).await, None);
        assert_eq!(users_seen_with(&["satellites:tables"]).await.unwrap(), ["bo"]);
        assert_eq!(users_seen_with(&["satellites:tables", "satellites.all:tables"]).await.unwrap(), ["ada", "bo"]);
    }
}
