use std::{cell::RefCell, collections::BTreeMap, rc::Rc};

use crate::{
    Error, Result,
    http::{Request, Response},
};

type Server = Rc<dyn Fn(&Request) -> Response>;

#[derive(Default)]
pub struct State {
    pub readonly: bool,
    pub user: Option<String>,
    pub contributions: Vec<(String, contributions::Contribution)>,
    pub server: Option<Server>,
    pub settings: Option<String>,
    entries: BTreeMap<String, Vec<u8>>,
    uses: BTreeMap<String, u32>,
}

thread_local! {
    pub static STATE: RefCell<State> = RefCell::default();
}

pub fn lift<T>(result: Result<T>) -> Result<T> {
    result
}

pub fn report_panics() {}

pub(super) fn require_write(right: &str) -> Result<()> {
    if context::readonly() {
        return Err(Error::Denied(format!("denied: missing right `{right}`: this call is readonly")));
    }
    Ok(())
}

pub mod context {
    use super::STATE;

    pub fn plugin_id() -> String {
        "test".into()
    }

    pub fn user() -> String {
        STATE.with_borrow(|state| state.user.clone()).unwrap_or_else(|| "test".into())
    }

    pub fn administrator() -> bool {
        false
    }

    pub fn calling_plugin() -> Option<String> {
        None
    }

    pub fn readonly() -> bool {
        STATE.with_borrow(|state| state.readonly)
    }

    pub fn remaining_ms() -> u64 {
        30_000
    }
}

pub mod log {
    #[derive(Debug)]
    pub enum Level {
        Debug,
        Info,
        Warn,
        Error,
    }

    pub fn write(level: Level, message: &str) {
        eprintln!("{level:?}: {message}");
    }
}

pub mod progress {
    pub fn report(done: f64, total: Option<f64>, message: Option<&str>) {
        eprintln!("progress: {done} of {total:?}: {message:?}");
    }
}

pub mod contributions {
    use super::{Result, STATE};

    #[derive(Clone)]
    pub struct Contribution {
        pub contributor: String,
        pub data: String,
        pub approved: bool,
    }

    pub fn read(point: &str, start: u32, count: u32) -> Result<Vec<Contribution>> {
        let mut all = STATE.with_borrow(|state| state.contributions.clone());
        all.sort_by(|a, b| a.1.contributor.cmp(&b.1.contributor));
        let made = all.into_iter().filter(|(to, _)| to == point).map(|(_, contribution)| contribution);
        Ok(made.skip(start as usize).take(count as usize).collect())
    }

    pub fn file(_: &str, _: u32, path: &str) -> Result<Vec<u8>> {
        super::files::read(path)
    }

    pub fn files(_: &str, _: u32) -> Result<Vec<String>> {
        Ok(Vec::new())
    }
}

pub mod storage {
    use super::{Result, STATE, require_write};

    pub fn get(key: &str) -> Result<Option<Vec<u8>>> {
        Ok(STATE.with_borrow(|state| state.entries.get(key).cloned()))
    }

    pub fn scan(prefix: &str, after: Option<&str>) -> Result<Vec<(String, Vec<u8>)>> {
        let entries = STATE.with_borrow(|state| state.entries.clone()).into_iter();
        Ok(entries.filter(|(key, _)| key.starts_with(prefix) && Some(key.as_str()) > after).collect())
    }

    pub fn set(key: &str, value: &[u8]) -> Result<()> {
        compare_and_swap(key, get(key)?.as_deref(), Some(value)).map(drop)
    }

    pub fn delete(key: &str) -> Result<()> {
        compare_and_swap(key, get(key)?.as_deref(), None).map(drop)
    }

    pub fn compare_and_swap(key: &str, expected: Option<&[u8]>, new: Option<&[u8]>) -> Result<bool> {
        require_write("storage.write")?;
        let holds = get(key)?.as_deref() == expected;
        if holds {
            STATE.with_borrow_mut(|state| match new {
                Some(value) => state.entries.insert(key.into(), value.into()),
                None => state.entries.remove(key),
            });
        }
        Ok(holds)
    }
}

pub mod http {
    use super::{Error, Request, Response, Result, STATE, require_write};

    pub fn send(request: &Request) -> Result<Response> {
        if !["GET", "HEAD"].contains(&request.method.as_str()) {
            require_write("http.write")?;
        }
        let server = STATE.with_borrow(|state| state.server.clone());
        Ok(server.ok_or_else(|| Error::new("a native test has no network; use testing::serve_http"))?(request))
    }
}

pub mod files {
    use std::fs;

    use super::{Result, require_write};

    pub fn read(path: &str) -> Result<Vec<u8>> {
        Ok(fs::read(path)?)
    }

    pub fn write(path: &str, content: &[u8]) -> Result<()> {
        require_write("folders.write")?;
        Ok(fs::write(path, content)?)
    }

    pub fn remove(path: &str) -> Result<()> {
        require_write("folders.write")?;
        Ok(fs::remove_file(path)?)
    }

    pub fn list(path: &str) -> Result<Vec<String>> {
        fs::read_dir(path)?.map(|entry| Ok(entry?.file_name().to_string_lossy().into())).collect()
    }
}

pub mod system {
    pub use std::thread::sleep;
    use std::{
        hash::{BuildHasher, RandomState},
        time::{Duration, UNIX_EPOCH},
    };

    pub fn now() -> Duration {
        UNIX_EPOCH.elapsed().unwrap_or_default()
    }

    pub fn random() -> u64 {
        RandomState::new().hash_one(())
    }
}

/// The real host may forget at any time, so code that works there works with one that always does.
pub mod memo {
    pub fn get(_: &str) -> Option<Vec<u8>> {
        None
    }

    pub fn set(_: &str, _: &[u8]) -> super::Result<()> {
        super::require_write("memo.write")
    }
}

/// No time passes here: a window never ends.
pub mod throttle {
    pub fn admit(key: &str, limit: u32, window_ms: u32) -> super::Result<Option<u32>> {
        super::require_write("throttle")?;
        Ok(super::STATE.with_borrow_mut(|state| {
            let uses = state.uses.entry(key.into()).or_default();
            *uses += 1;
            (*uses > limit).then_some(window_ms)
        }))
    }
}

pub mod settings {
    pub fn read() -> String {
        super::STATE.with_borrow(|state| state.settings.clone()).unwrap_or_else(|| "{}".into())
    }
}

/// There are no other plugins in a native test, so there is nothing to read.
pub mod satellites {
    pub struct Row {
        pub user: String,
        pub id: String,
        pub data: String,
    }

    pub fn granted() -> Vec<String> {
        Vec::new()
    }

    pub fn scan(name: &str, _: Option<(&str, &str)>) -> super::Result<Vec<Row>> {
        Err(super::Error::new(format_args!("a native test has no satellite {name:?}")))
    }
}

/// Nor is there anything to call.
pub mod catalogue {
    use crate::tools::Call as Request;

    pub fn tools() -> Vec<String> {
        Vec::new()
    }

    pub fn describe(_: &str) -> Option<String> {
        None
    }

    pub fn request_approval(name: &str, _: &str) -> super::Result<String> {
        Err(super::Error::new(format_args!("a native test has no tool {name:?}")))
    }

    pub fn call(requests: &[Request]) -> Vec<String> {
        let unknown = |request: &Request| format!("a native test has no tool {:?}", request.name);
        let result =
            |text| crate::json!({ "content": [{ "type": "text", "text": text }], "isError": true }).to_string();
        requests.iter().map(unknown).map(result).collect()
    }
}
