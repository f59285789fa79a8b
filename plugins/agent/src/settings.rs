//! The operator's settings. Their defaults and ranges are in the manifest.

use mortise_sdk::{Result, Value, context, settings};
use serde::Deserialize;
use serde_json::Map;

use crate::failure::{Code, Failure};

/// No tokenizer fits every model. This errs on the safe side for English and is about right for Chinese.
const BYTES_PER_TOKEN: usize = 3;

#[derive(Clone, Copy, Debug, Deserialize, Hash)]
#[serde(rename_all = "kebab-case")]
pub enum Provider {
    Anthropic,
    Openai,
    OpenaiCompatible,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Settings {
    provider: Option<Provider>,
    base_url: Option<String>,
    model: Option<String>,
    api_key: Option<String>,
    #[serde(default)]
    extra_body: Map<String, Value>,
    max_output_tokens: usize,
    context_tokens: usize,
    retries: u32,
    pub max_steps: usize,
    pub max_turn_tokens: u64,
    pub catalogue_bytes: usize,
    pub micro_turns_per_minute: u32,
}

/// All that it takes to ask a model.
pub struct Endpoint {
    pub provider: Provider,
    pub base_url: String,
    pub model: String,
    /// A placeholder, which the host replaces.
    pub api_key: Option<String>,
    pub extra_body: Map<String, Value>,
    pub max_output_tokens: usize,
    pub retries: u32,
}

impl Settings {
    pub fn read() -> Result<Self> {
        settings::read()
    }

    /// The room for a request, once the answer has its share of the context.
    pub fn context_bytes(&self) -> usize {
        (self.context_tokens - self.output_tokens()) * BYTES_PER_TOKEN
    }

    fn output_tokens(&self) -> usize {
        self.max_output_tokens.min(self.context_tokens / 4)
    }

    pub fn endpoint(&self) -> Result<Endpoint, Failure> {
        let given = |text: &Option<String>| Some(text.as_deref()?.trim().to_owned()).filter(|text| !text.is_empty());
        let provider = self.provider.ok_or_else(|| not_configured("provider"))?;
        let api_key = given(&self.api_key);
        let base_url = given(&self.base_url).ok_or_else(|| not_configured("baseUrl"))?;
        Ok(Endpoint {
            provider,
            base_url,
            model: given(&self.model).ok_or_else(|| not_configured("model"))?,
            api_key,
            extra_body: self.extra_body.clone(),
            max_output_tokens: self.output_tokens(),
            retries: self.retries,
        })
    }
}

pub fn settings_route() -> String {
    format!("PUT /api/v1/plugins/{}/settings", context::plugin_id())
}

fn not_configured(missing: &str) -> Failure {
    let message = format!(
        r#"No model is configured: the setting "{missing}" is missing. As the administrator (`mortise token` prints the bearer token), send {} with one of these bodies:
  {{"provider": "anthropic", "model": "MODEL", "apiKey": "KEY"}}
  {{"provider": "openai", "model": "MODEL", "apiKey": "KEY"}}
  {{"provider": "openai-compatible", "baseUrl": "http://127.0.0.1:8080/v1", "model": "MODEL"}}
Or run: mortise chat --provider PROVIDER --model MODEL [--base-url URL] [--api-key-env VARIABLE]"#,
        settings_route()
    );
    Failure::new(Code::NotConfigured, message)
}
