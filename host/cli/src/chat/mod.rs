//! `mortise chat`: a terminal client of the agent.

use std::{
    io::{IsTerminal, Write},
    pin::pin,
};

use anyhow::{Context, Result, bail};
use axum::http::Method;
use clap::Args;
use futures_util::TryStreamExt;
use mortise_runtime::{Config, model::PluginId};
use serde_json::{Value, json};
use tokio::{
    io::{AsyncBufReadExt, BufReader, Lines, Stdin},
    signal::ctrl_c,
};

use crate::{
    client::{Client, Target},
    output::{is_json, printable, report},
};

#[derive(Args)]
pub struct ChatOptions {
    /// Send this one message and exit, with 1 if the turn fails [default: read messages from standard input]
    message: Option<String>,
    #[command(flatten)]
    target: Target,
    /// The plugin to talk to
    #[arg(long, default_value = "mortise.agent", value_name = "ID")]
    agent: PluginId,
    /// List your conversations and exit
    #[arg(long, conflicts_with_all = ["message", "resume"])]
    list: bool,
    /// Continue this conversation
    #[arg(long, value_name = "ID")]
    resume: Option<String>,
    /// Where the chat takes place, which selects skills and the persona, such as nodeType=table (repeatable)
    #[arg(long, value_name = "KEY=VALUE", value_parser = scope_entry)]
    scope: Vec<(String, String)>,
    #[command(flatten)]
    model: ModelOptions,
}

#[derive(Args)]
#[command(next_help_heading = "Model (saved in the agent's settings)")]
struct ModelOptions {
    /// anthropic, openai or openai-compatible
    #[arg(long)]
    provider: Option<String>,
    /// The model's name at the provider
    #[arg(long)]
    model: Option<String>,
    /// The provider's address
    #[arg(long, value_name = "URL")]
    base_url: Option<String>,
    /// Take the API key from this environment variable
    #[arg(long, value_name = "VARIABLE")]
    api_key_env: Option<String>,
}

fn scope_entry(text: &str) -> Result<(String, String), &'static str> {
    let entry = text.split_once('=').filter(|(key, _)| ["fieldType", "nodeType", "nodeId"].contains(key));
    entry.map(|(key, value)| (key.into(), value.into())).ok_or("write fieldType=…, nodeType=… or nodeId=…")
}

struct Chat<'a> {
    client: &'a Client,
    api: String,
    scope: Option<Value>,
    conversation: Option<String>,
    input: Lines<BufReader<Stdin>>,
    /// Whether the model's text has left a line open.
    mid_line: bool,
}

pub async fn run(config: Config, options: ChatOptions) -> Result<bool> {
    let client = Client::of(config, &options.target).await?;
    let outcome = chat(&client, options).await;
    client.close().await;
    outcome
}

async fn chat(client: &Client, options: ChatOptions) -> Result<bool> {
    configure(client, &options.agent, options.model).await?;
    let api = format!("/plugins/{}/api", options.agent);
    if options.list {
        return list(client, &api).await.map(|()| true);
    }
    let status = client.json(Method::GET, &format!("{api}/status"), None).await?;
    if status["configured"] == false {
        bail!("{}", text(&status["message"]));
    }
    if let Some(id) = &options.resume {
        client.json(Method::GET, &format!("{api}/conversations/{id}"), None).await?;
    }

    let scope = (!options.scope.is_empty()).then(|| options.scope.into_iter().collect());
    let input = BufReader::new(tokio::io::stdin()).lines();
    let mut chat = Chat { client, api, scope, conversation: options.resume, input, mid_line: false };
    let succeeded = match options.message {
        Some(message) => chat.turn(&message).await?,
        None => chat.converse(&text(&status["model"])).await?,
    };
    chat.conversation.inspect(|id| eprintln!("To continue: --resume {id}"));
    Ok(succeeded)
}

async fn configure(client: &Client, agent: &PluginId, options: ModelOptions) -> Result<()> {
    let read_key = |name: String| std::env::var(&name).with_context(|| format!("--api-key-env: cannot read {name}"));
    let key = options.api_key_env.map(read_key).transpose()?;
    let given =
        [("provider", options.provider), ("model", options.model), ("baseUrl", options.base_url), ("apiKey", key)];
    if given.iter().all(|(_, value)| value.is_none()) {
        return Ok(());
    }
    let path = format!("/api/v1/plugins/{agent}/settings");
    let mut settings = client.json(Method::GET, &path, None).await?;
    for (name, value) in given.into_iter().filter_map(|(name, value)| Some((name, value?))) {
        // The new provider's key must not go to the old one's address.
        if name == "provider" && settings[name] != value {
            settings["baseUrl"] = Value::Null;
        }
        settings[name] = value.into();
    }
    client.json(Method::PUT, &path, Some(&settings)).await.map(drop)
}

async fn list(client: &Client, api: &str) -> Result<()> {
    let mut query = String::new();
    loop {
        let page = client.json(Method::GET, &format!("{api}/conversations{query}"), None).await?;
        for item in page["items"].as_array().into_iter().flatten() {
            report(item, format_args!("{}  {}", text(&item["id"]), text(&item["title"])))?;
        }
        let Some(cursor) = page["nextCursor"].as_str() else { return Ok(()) };
        query = format!("?cursor={cursor}");
    }
}

impl Chat<'_> {
    async fn converse(&mut self, model: &str) -> Result<bool> {
        let (interactive, mut succeeded) = (std::io::stdin().is_terminal(), true);
        if interactive {
            eprintln!("Chatting with {model}. Ctrl-C stops an answer, and Ctrl-D leaves.");
        }
        loop {
            if interactive {
                eprint!("> ");
            }
            let line = tokio::select! {
                line = self.input.next_line() => line.context("cannot read standard input")?,
                _ = ctrl_c() => None,
            };
            match line.as_deref().map(|line| line.trim_start_matches('\u{feff}').trim()) {
                None => return Ok(succeeded || interactive),
                Some("") => {}
                Some(message) => succeeded &= self.turn(message).await?,
            }
        }
    }

    /// Says whether the turn reached its end.
    async fn turn(&mut self, message: &str) -> Result<bool> {
        let outcome = tokio::select! {
            outcome = self.follow(message) => outcome,
            _ = ctrl_c() => Err(anyhow::anyhow!("stopped")),
        };
        self.end_line()?;
        Ok(outcome.inspect_err(|error| eprintln!("error: {}", printable(&format!("{error:#}")))).is_ok())
    }

    async fn follow(&mut self, message: &str) -> Result<()> {
        let body = json!({ "message": message, "scope": self.scope, "conversationId": self.conversation });
        let mut events = pin!(self.client.events(&format!("{}/chat/turn", self.api), &body).await?);
        while let Some(event) = events.try_next().await? {
            if is_json() {
                report(&event, "")?;
            }
            let field = |name: &str| text(&event[name]);
            match &*field("type") {
                "start" => self.conversation = Some(field("conversationId")),
                "text_delta" if !is_json() => self.show(&field("text"))?,
                "skill_activated" => self.note(&format!("activated the skill {}", field("skill")))?,
                "tool_call" if event["tool"] != "activate_skill" => self.note(&format!("calling {}", field("tool")))?,
                "tool_result" if event["isError"] == true => self.note(&format!("failed: {}", field("text")))?,
                "approval_required" => self.ask_approval(&field("approvalId")).await?,
                "done" if event["stopReason"] == "end_turn" => return Ok(()),
                "done" => return self.note(&format!("stopped early: {}", field("stopReason"))),
                "error" => bail!("{}", field("message")),
                _ => {}
            }
        }
        bail!("the turn ended without an answer")
    }

    /// Shows what the host will run, not what the agent says that it will.
    async fn ask_approval(&mut self, id: &str) -> Result<()> {
        anyhow::ensure!(id.bytes().all(|byte| byte.is_ascii_alphanumeric()), "{id:?} is not an approval's id");
        let path = format!("/api/v1/approvals/{id}");
        let approval = self.client.json(Method::GET, &path, None).await?;
        self.end_line()?;
        let arguments = printable(&format!("{:#}", approval["arguments"]));
        eprint!(
            "{} asks to run {} with {arguments}\nAllow it? [y/N] ",
            text(&approval["requestedBy"]),
            text(&approval["tool"])
        );
        let answer = self.input.next_line().await?.unwrap_or_default();
        let approve = matches!(&*answer.trim().to_lowercase(), "y" | "yes");
        self.client.json(Method::POST, &path, Some(&json!({ "approve": approve }))).await?;
        self.note(if approve { "allowed" } else { "declined" })
    }

    fn show(&mut self, text: &str) -> Result<()> {
        self.mid_line = !text.ends_with('\n');
        let mut output = std::io::stdout().lock();
        Ok(output.write_all(text.as_bytes()).and_then(|()| output.flush())?)
    }

    fn end_line(&mut self) -> Result<()> {
        if self.mid_line { self.show("\n") } else { Ok(()) }
    }

    /// Standard output has only the model's text.
    fn note(&mut self, note: &str) -> Result<()> {
        self.end_line()?;
        eprintln!("[{note}]");
        Ok(())
    }
}

fn text(value: &Value) -> String {
    printable(value.as_str().unwrap_or_default())
}
