//! What frozen.wasm was compiled from. Each tool reports what the host answered, in Rust's debug notation.

use exports::mortise::plugin::{declarations, offers, tools};
use mortise::plugin::*;
use wasip2::http::{outgoing_handler, types as http};

wit_bindgen::generate!({ path: "plugin.wit", world: "plugin" });

struct Frozen;
export!(Frozen);
wasip2::http::proxy::export!(Frozen);

/// A JSON object of answers, each turned into a string.
macro_rules! answers {
    ($($name:ident: $answer:expr,)*) => {{
        let entries = [$(format!("{:?}:{:?}", stringify!($name), format!("{:?}", $answer))),*];
        format!("{{{}}}", entries.join(","))
    }};
}

impl tools::Guest for Frozen {
    fn call(name: String, arguments: String) -> Result<String, String> {
        Ok(match &*name {
            "echo" => arguments,
            "keep" => answers! {
                set: storage::set("row/test/1", b"7"),
                get: storage::get("row/test/1"),
                swap: storage::compare_and_swap("other", None, Some(b"x")),
                delete: storage::delete("other"),
                scan: storage::scan("", None),
                granted: satellites::granted(),
                rows: satellites::scan("frozen", None),
                denied: satellites::scan("agent", None).map_err(|error| matches!(error, types::Error::Denied(_))),
                memo_set: memo::set("m", b"1"),
                memo_get: memo::get("m"),
                admit: throttle::admit("t", 1, 60_000),
                updated: announce::resource_updated("frozen://answer"),
                listed: announce::set_listed(announce::Listing::Tools, "echo", true),
            },
            "look" => answers! {
                read: contributions::read("notes", 0, 10),
                files: contributions::files("notes", 0),
                file: contributions::file("notes", 0, "note.txt"),
                settings: settings::read(),
                plugin: context::plugin_id(),
                user: context::user(),
                administrator: context::administrator(),
                calling: context::calling_plugin(),
                readonly: context::readonly(),
                has_time: context::remaining_ms() > 0,
                log: log::write(log::Level::Warn, "logged"),
                progress: progress::report(1.0, Some(2.0), Some("half")),
            },
            "nest" => answers! {
                lists: catalogue::tools().iter().any(|tool| tool.contains("echo")),
                describes: catalogue::describe("test.frozen__echo").is_some(),
                approval: catalogue::request_approval("absent", "{}").is_ok(),
                call: catalogue::call(&[catalogue::Request {
                    name: "test.frozen__echo".into(),
                    arguments: r#"{"n":41}"#.into(),
                    approval: None,
                }])[0].contains(r#"{"n":41}"#),
            },
            "converse" => {
                let answers = answers! {
                    capabilities: client::capabilities(),
                    meta: client::meta(),
                    ask: client::ask("k", "no/such/method", "{}").is_ok(),
                    keep: client::keep("k", "v"),
                    kept: client::kept("k"),
                    tell: client::tell(log::Level::Info, "told"),
                };
                client::returns_result();
                format!(r#"{{"content":[],"structuredContent":{answers}}}"#)
            }
            "wasi" => answers! {
                status: fetch(),
                folders: wasip2::filesystem::preopens::get_directories().into_iter().map(|it| it.1).collect::<Vec<_>>(),
                clock: wasip2::clocks::wall_clock::now().seconds > 0,
                random: wasip2::random::random::get_random_bytes(4).len(),
                printed: wasip2::cli::stdout::get_stdout().blocking_write_and_flush(b"printed\n").is_ok(),
            },
            _ => return Err(format!("there is no {name}")),
        })
    }
}

fn fetch() -> Option<u16> {
    let request = http::OutgoingRequest::new(http::Fields::new());
    request.set_scheme(Some(&http::Scheme::Https)).ok()?;
    request.set_authority(Some("api.acme.example")).ok()?;
    request.set_path_with_query(Some("/tea")).ok()?;
    let pending = outgoing_handler::handle(request, None).ok()?;
    pending.subscribe().block();
    Some(pending.get()?.ok()?.ok()?.status())
}

impl offers::Guest for Frozen {
    fn answer(method: String, name: String, _params: String) -> Result<String, String> {
        Ok(format!(r#"{{"contents":[{{"text":"{method} {name}"}}]}}"#))
    }
}

impl declarations::Guest for Frozen {
    fn describe() -> String {
        "{}".into()
    }
}

impl wasip2::exports::http::incoming_handler::Guest for Frozen {
    fn handle(_request: http::IncomingRequest, reply: http::ResponseOutparam) {
        let response = http::OutgoingResponse::new(http::Fields::new());
        response.set_status_code(202).unwrap();
        http::ResponseOutparam::set(reply, Ok(response));
    }
}
