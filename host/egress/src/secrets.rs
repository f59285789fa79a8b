//! Puts a plugin's secrets into its requests, and takes them out of the replies.

use bytes::Bytes;
use http::{HeaderMap, HeaderValue};
use memchr::memmem;
use mortise_model::{Denial, Origin, Secret};

/// A shorter value is too likely to be ordinary text as well.
const SHORTEST_SCRUBBED: usize = 8;
const MASK: &[u8] = b"[secret]";

/// Replaces each placeholder, or refuses if its secret is not for `origin`.
pub(crate) fn inject(headers: &mut HeaderMap, secrets: &[Secret], origin: &Origin) -> Result<(), Denial> {
    let has_placeholder = |value: &[u8]| memmem::find(value, Secret::PLACEHOLDER_START.as_bytes()).is_some();
    for value in headers.values_mut().filter(|value| has_placeholder(value.as_bytes())) {
        let own = secrets.iter().filter(|secret| secret.origin == *origin);
        let filled = own
            .fold(value.as_bytes().to_vec(), |text, s| replace(&text, s.placeholder().as_bytes(), s.value.as_bytes()));
        *value = HeaderValue::from_bytes(&filled).ok().filter(|_| !has_placeholder(&filled)).ok_or_else(|| Denial {
            right: format!("secret:{origin}"),
            reason: "a secret setting is not set for this origin, and goes to no other; see the plugin's settings"
                .into(),
        })?;
        value.set_sensitive(true);
    }
    Ok(())
}

fn replace(text: &[u8], needle: &[u8], with: &[u8]) -> Vec<u8> {
    let (mut replaced, mut done) = (Vec::with_capacity(text.len()), 0);
    for found in memmem::find_iter(text, needle) {
        replaced.extend([&text[done..found], with].concat());
        done = found + needle.len();
    }
    replaced.extend(&text[done..]);
    replaced
}

/// Masks secrets that a service echoes, in the spellings that echoes take, even across the chunks of a stream.
#[derive(Default)]
pub struct Scrubber {
    spellings: Vec<Vec<u8>>,
    held_back: Bytes,
}

impl Scrubber {
    pub fn new<'a>(secrets: impl IntoIterator<Item = &'a str>) -> Self {
        let mut spellings = Vec::new();
        for value in secrets.into_iter().filter(|value| value.len() >= SHORTEST_SCRUBBED) {
            let json = value.replace('\\', r"\\").replace('"', r#"\""#);
            let form: String = url::form_urlencoded::byte_serialize(value.as_bytes()).collect();
            let url = form.replace('+', "%20").replace("%7E", "~");
            spellings.extend(
                [value.into(), json.replace('/', r"\/"), json, url.replace("%2F", "/"), url, form]
                    .map(String::into_bytes),
            );
        }
        spellings.sort_by(|a, b| b.len().cmp(&a.len()).then(a.cmp(b)));
        spellings.dedup();
        Self { spellings, held_back: Bytes::new() }
    }

    pub fn is_idle(&self) -> bool {
        self.spellings.is_empty()
    }

    pub fn scrub(&self, text: Bytes) -> Bytes {
        let mask = |text: Bytes, spelling: &Vec<u8>| match memmem::find(&text, spelling) {
            Some(_) => replace(&text, spelling, MASK).into(),
            None => text,
        };
        self.spellings.iter().fold(text, mask)
    }

    pub(crate) fn scrub_headers(&self, headers: &mut HeaderMap) {
        for value in headers.values_mut() {
            *value = HeaderValue::from_maybe_shared(self.scrub(value.as_bytes().to_vec().into()))
                .expect("the mask is legal");
        }
    }

    /// The part of a stream that is safe to pass on. Only an end that could begin a secret is held back.
    pub(crate) fn feed(&mut self, chunk: Bytes) -> Bytes {
        let mut text =
            self.scrub(if self.held_back.is_empty() { chunk } else { [&self.held_back[..], &chunk].concat().into() });
        let earliest = text.len().saturating_sub(self.spellings.first().map_or(0, Vec::len));
        let doubtful = (earliest..text.len()).find(|at| self.spellings.iter().any(|s| s.starts_with(&text[*at..])));
        self.held_back = text.split_off(doubtful.unwrap_or(text.len()));
        text
    }

    pub(crate) fn finish(self) -> Bytes {
        self.held_back
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_masked_wherever_the_stream_is_cut() {
        let text = Bytes::from(r#"key canary+91/x, url canary%2B91%2Fx, json "canary+91\/x", not canary+9"#);
        for size in 1..text.len() {
            let mut scrubber = Scrubber::new(["canary+91/x"]);
            let mut seen: Vec<u8> = text.chunks(size).flat_map(|chunk| scrubber.feed(text.slice_ref(chunk))).collect();
            seen.extend(scrubber.finish());
            assert_eq!(
                String::from_utf8(seen).unwrap(),
                r#"key [secret], url [secret], json "[secret]", not canary+9"#
            );
        }
    }
}
