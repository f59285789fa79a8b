//! The MCP client of a native test, which answers what the test told it to.

use std::{cell::RefCell, collections::BTreeMap};

use serde_json::{Map, Value};

#[derive(Default)]
pub struct Client {
    pub capabilities: Option<Value>,
    pub answers: Map<String, Value>,
    pub questions: Map<String, Value>,
    kept: BTreeMap<String, String>,
}

thread_local! {
    pub static CLIENT: RefCell<Client> = RefCell::default();
}

pub mod client {
    use super::{CLIENT, Value};
    pub use crate::host::log::write as tell;
    use crate::{Error, Result, json};

    pub fn capabilities() -> String {
        let all = || json!({ "elicitation": {}, "sampling": {}, "roots": {} });
        CLIENT.with_borrow(|client| client.capabilities.clone()).unwrap_or_else(all).to_string()
    }

    pub fn meta() -> String {
        "{}".into()
    }

    pub fn ask(key: &str, method: &str, params: &str) -> Result<Option<String>> {
        let capability = method.split('/').next().unwrap_or_default();
        if !crate::client::supports(capability) {
            return Err(Error::new(format_args!("this needs an MCP client that supports {capability}")));
        }
        let question = json!({ "method": method, "params": serde_json::from_str::<Value>(params)? });
        Ok(CLIENT.with_borrow_mut(|client| {
            let answer = client.answers.get(key).map(Value::to_string);
            client.questions.extend(answer.is_none().then(|| (key.into(), question)));
            answer
        }))
    }

    pub fn keep(key: &str, value: &str) -> Result<()> {
        CLIENT.with_borrow_mut(|client| client.kept.insert(key.into(), value.into()));
        Ok(())
    }

    pub fn kept(key: &str) -> Option<String> {
        CLIENT.with_borrow(|client| client.kept.get(key).cloned())
    }

    pub fn returns_result() {}
}

/// Nobody listens in a native test.
pub mod announce {
    use crate::{Result, host::native::require_write};

    pub enum Listing {
        Tools,
        Prompts,
        Resources,
    }

    pub fn resource_updated(_: &str) -> Result<()> {
        require_write("announce")
    }

    pub fn set_listed(_: Listing, _: &str, _: bool) -> Result<()> {
        require_write("announce")
    }
}
