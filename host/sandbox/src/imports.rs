//! The host side of `wit/plugin.wit`.

use mortise::plugin::{context, contributions, log, progress, storage, types};
use mortise_model::Effect;
use tokio::time::Instant;

use crate::{Level, Progress, ServiceError, instance::Guest};

wasmtime::component::bindgen!({
    path: "../../wit",
    world: "imports",
    imports: { "mortise:plugin/storage": async, "mortise:plugin/log": trappable },
});

const PROGRESS_MESSAGE_BYTES: usize = 1 << 10;

type Answer<T> = Result<T, types::Error>;

impl Guest {
    fn answer<T>(&mut self, result: Result<T, ServiceError>) -> Answer<T> {
        result.map_err(|error| match error {
            ServiceError::Denied(denial) => {
                self.call.note(&denial);
                types::Error::Denied(denial.to_string())
            }
            ServiceError::Limit(message) => types::Error::Limit(message),
            ServiceError::Failed(message) => types::Error::Failed(message),
        })
    }
}

impl types::Host for Guest {}

impl storage::Host for Guest {
    async fn get(&mut self, key: String) -> Answer<Option<Vec<u8>>> {
        let result = self.call.services.get(key).await;
        self.answer(result)
    }

    async fn scan(&mut self, prefix: String, after: Option<String>) -> Answer<Vec<(String, Vec<u8>)>> {
        let result = self.call.services.scan(prefix, after).await;
        self.answer(result)
    }

    async fn set(&mut self, key: String, value: Vec<u8>) -> Answer<()> {
        let result = self.call.services.write(key, Some(value), None).await;
        self.answer(result.map(drop))
    }

    async fn delete(&mut self, key: String) -> Answer<()> {
        let result = self.call.services.write(key, None, None).await;
        self.answer(result.map(drop))
    }

    async fn compare_and_swap(&mut self, key: String, expected: Option<Vec<u8>>, new: Option<Vec<u8>>) -> Answer<bool> {
        let result = self.call.services.write(key, new, Some(expected)).await;
        self.answer(result)
    }
}

impl contributions::Host for Guest {
    fn read(&mut self, point: String) -> Answer<Vec<contributions::Contribution>> {
        let lower = |accepted: &mortise_model::Contribution| contributions::Contribution {
            contributor: accepted.contributor.to_string(),
            data: accepted.spec.json.clone(),
        };
        let result = self.call.services.contributions(&point).map(|accepted| accepted.iter().map(lower).collect());
        self.answer(result)
    }
}

impl context::Host for Guest {
    fn plugin_id(&mut self) -> String {
        self.call.rights.plugin.id().to_string()
    }

    fn user(&mut self) -> String {
        self.call.services.user().into()
    }

    fn readonly(&mut self) -> bool {
        self.call.rights.effect == Effect::Readonly
    }

    fn remaining_ms(&mut self) -> u64 {
        self.call.deadline.saturating_duration_since(Instant::now()).as_millis() as u64
    }
}

impl log::Host for Guest {
    fn write(&mut self, level: log::Level, message: String) -> wasmtime::Result<()> {
        let level = match level {
            log::Level::Debug => Level::Debug,
            log::Level::Info => Level::Info,
            log::Level::Warn => Level::Warn,
            log::Level::Error => Level::Error,
        };
        Ok(self.call.journal.lock().log(&*self.call.services, level, &message)?)
    }
}

impl progress::Host for Guest {
    fn report(&mut self, done: f64, total: Option<f64>, message: Option<String>) {
        if done.is_finite() && done > self.last_progress {
            self.last_progress = done;
            let message = message.map(|text| text[..text.floor_char_boundary(PROGRESS_MESSAGE_BYTES)].into());
            self.call.services.progress(Progress { done, total: total.filter(|total| total.is_finite()), message });
        }
    }
}
