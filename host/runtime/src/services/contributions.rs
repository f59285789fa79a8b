use std::io;

use async_trait::async_trait;
use mortise_model::{Contribution, Denial, PointId};
use mortise_sandbox::{Contributions, ServiceError};

use super::CallServices;
use crate::Snapshot;

impl CallServices {
    /// Runs `read`, which blocks, on one contribution to the plugin's own point.
    async fn with_files<T: Send + 'static>(
        &self,
        point: &str,
        index: usize,
        read: impl FnOnce(&Snapshot, &Contribution) -> io::Result<T> + Send + 'static,
    ) -> Result<T, ServiceError> {
        let contribution = self.accepted(point)?.get(index).cloned();
        let contribution =
            contribution.ok_or_else(|| ServiceError::failed(format!("{point} has no contribution {index}")))?;
        let snapshot = self.call.snapshot.clone();
        let reading = tokio::task::spawn_blocking(move || read(&snapshot, &contribution));
        reading.await.map_err(ServiceError::failed)?.map_err(ServiceError::failed)
    }
}

#[async_trait]
impl Contributions for CallServices {
    fn accepted(&self, point: &str) -> Result<&[Contribution], ServiceError> {
        let (registry, plugin) = (&self.call.snapshot.registry, self.call.rights.plugin.id());
        let full = if point.contains('/') { point.to_owned() } else { format!("{plugin}/{point}") };
        let id = full.parse::<PointId>().map_err(ServiceError::failed)?;
        if registry.canonical_point(&id).owner != *plugin {
            let reason = "only a point's owner reads its contributions".into();
            return Err(Denial { right: format!("contributions:{id}"), reason }.into());
        }
        Ok(&registry.point(&id).ok_or_else(|| ServiceError::failed(format!("{plugin} has no point {id}")))?.accepted)
    }

    async fn file(&self, point: &str, index: usize, path: String) -> Result<Vec<u8>, ServiceError> {
        self.with_files(point, index, move |snapshot, contribution| {
            let explain =
                |error| io::Error::other(format!("cannot read {path:?} of {}: {error}", contribution.contributor));
            snapshot.contributed_file(contribution, &path).map(Into::into).map_err(explain)
        })
        .await
    }

    async fn files(&self, point: &str, index: usize) -> Result<Vec<String>, ServiceError> {
        self.with_files(point, index, Snapshot::contributed_files).await
    }
}
