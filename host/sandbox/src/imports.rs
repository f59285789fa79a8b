//! The host side of `wit/plugin.wit`.

use std::time::Duration;

use mortise::plugin::{
    announce, catalogue, client, context, contributions, log, memo, progress, satellites, settings, storage, throttle,
    types,
};
use mortise_model::{Contribution, Effect, Right};
use tokio::time::Instant;

use crate::{Level, List, Progress, ServiceError, instance::Guest};

wasmtime::component::bindgen!({
    path: "plugin.wit",
    world: "imports",
    imports: {
        "mortise:plugin/storage": async,
        "mortise:plugin/contributions.file": async,
        "mortise:plugin/contributions.files": async,
        "mortise:plugin/satellites.scan": async,
        "mortise:plugin/catalogue.call": async,
        "mortise:plugin/log": trappable,
        "mortise:plugin/client.tell": trappable,
    },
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
    fn read(&mut self, point: String, start: u32, count: u32) -> Answer<Vec<contributions::Contribution>> {
        let lower = |accepted: &Contribution| contributions::Contribution {
            contributor: accepted.contributor.to_string(),
            data: accepted.spec.json.clone(),
            approved: accepted.approved,
        };
        let asked = |all: &[Contribution]| all.iter().skip(start as usize).take(count as usize).map(lower).collect();
        let result = self.call.services.accepted(&point).map(asked);
        self.answer(result)
    }

    async fn file(&mut self, point: String, index: u32, path: String) -> Answer<Vec<u8>> {
        let result = self.call.services.file(&point, index as usize, path).await;
        self.answer(result)
    }

    async fn files(&mut self, point: String, index: u32) -> Answer<Vec<String>> {
        let result = self.call.services.files(&point, index as usize).await;
        self.answer(result)
    }
}

impl memo::Host for Guest {
    fn get(&mut self, key: String) -> Option<Vec<u8>> {
        self.call.services.recall(&key)
    }

    fn set(&mut self, key: String, value: Vec<u8>) -> Answer<()> {
        let result = self.call.services.remember(key, value);
        self.answer(result)
    }
}

impl throttle::Host for Guest {
    fn admit(&mut self, key: String, limit: u32, window_ms: u32) -> Answer<Option<u32>> {
        let result = self.call.services.admit(key, limit, Duration::from_millis(window_ms.into()));
        Ok(self.answer(result)?.map(|wait| wait.as_millis() as u32))
    }
}

impl settings::Host for Guest {
    fn read(&mut self) -> String {
        self.call.rights.plugin.settings.for_guest()
    }
}

impl satellites::Host for Guest {
    fn granted(&mut self) -> Vec<String> {
        let granted = self.call.rights.plugin.granted.iter();
        granted.filter_map(|right| if let Right::Satellite(name) = right { Some(name.clone()) } else { None }).collect()
    }

    async fn scan(&mut self, name: String, after: Option<(String, String)>) -> Answer<Vec<satellites::Row>> {
        let result =
            self.call.services.rows(&name, after.as_ref().map(|(user, id)| (user.as_str(), id.as_str()))).await;
        self.answer(result)
    }
}

impl catalogue::Host for Guest {
    fn tools(&mut self) -> Vec<String> {
        self.call.services.tools()
    }

    fn describe(&mut self, name: String) -> Option<String> {
        self.call.services.describe(&name)
    }

    fn request_approval(&mut self, name: String, arguments: String) -> Answer<String> {
        let result = self.call.services.request_approval(&name, &arguments);
        self.answer(result)
    }

    async fn call(&mut self, requests: Vec<catalogue::Request>) -> Vec<String> {
        self.call.services.call(requests).await
    }
}

impl context::Host for Guest {
    fn plugin_id(&mut self) -> String {
        self.call.rights.plugin.id().to_string()
    }

    fn user(&mut self) -> String {
        self.call.services.caller().user.to_string()
    }

    fn administrator(&mut self) -> bool {
        self.call.services.caller().administrator
    }

    fn calling_plugin(&mut self) -> Option<String> {
        self.call.services.caller().plugin.as_ref().map(ToString::to_string)
    }

    fn readonly(&mut self) -> bool {
        self.call.rights.effect == Effect::Readonly
    }

    fn remaining_ms(&mut self) -> u64 {
        self.call.deadline.saturating_duration_since(Instant::now()).as_millis() as u64
    }
}

impl From<log::Level> for Level {
    fn from(level: log::Level) -> Self {
        match level {
            log::Level::Debug => Self::Debug,
            log::Level::Info => Self::Info,
            log::Level::Warn => Self::Warn,
            log::Level::Error => Self::Error,
        }
    }
}

impl log::Host for Guest {
    fn write(&mut self, level: log::Level, message: String) -> wasmtime::Result<()> {
        Ok(self.call.journal.lock().log(&*self.call.services, level.into(), &message)?)
    }
}

impl client::Host for Guest {
    fn capabilities(&mut self) -> String {
        self.call.services.capabilities()
    }

    fn meta(&mut self) -> String {
        self.call.services.meta()
    }

    fn ask(&mut self, key: String, method: String, params: String) -> Answer<Option<String>> {
        let result = self.call.services.ask(key, &method, &params);
        self.answer(result)
    }

    fn keep(&mut self, key: String, value: String) -> Answer<()> {
        let result = self.call.services.keep(key, value);
        self.answer(result)
    }

    fn kept(&mut self, key: String) -> Option<String> {
        self.call.services.kept(&key)
    }

    fn tell(&mut self, level: log::Level, message: String) -> wasmtime::Result<()> {
        // The journal comes first, since its limit also bounds what the client gets.
        self.call.journal.lock().log(&*self.call.services, level.into(), &message)?;
        self.call.services.tell(level.into(), &message);
        Ok(())
    }

    fn returns_result(&mut self) {
        self.returns_result = true;
    }
}

impl announce::Host for Guest {
    fn resource_updated(&mut self, uri: String) -> Answer<()> {
        let result = self.call.services.resource_updated(&uri);
        self.answer(result)
    }

    fn set_listed(&mut self, listing: announce::Listing, name: String, listed: bool) -> Answer<()> {
        let list = match listing {
            announce::Listing::Tools => List::Tools,
            announce::Listing::Prompts => List::Prompts,
            announce::Listing::Resources => List::Resources,
        };
        let result = self.call.services.set_listed(list, name, listed);
        self.answer(result)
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
