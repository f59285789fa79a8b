//! Reads server-sent events. Text is decoded a line at a time, so a character may be split across reads.

use std::io::{self, BufRead};

/// The data of the next event, or `None` at the end of the stream.
pub fn next_data(stream: &mut impl BufRead) -> io::Result<Option<String>> {
    let (mut data, mut line) = (Vec::new(), Vec::new());
    loop {
        line.clear();
        let ended = stream.read_until(b'\n', &mut line)? == 0;
        let text = String::from_utf8_lossy(&line);
        let text = text.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']);
        if let Some(value) = text.strip_prefix("data:").map(str::trim_start).filter(|value| !value.is_empty()) {
            data.push(value.to_owned());
        } else if ended || text.is_empty() && !data.is_empty() {
            return Ok((!data.is_empty()).then(|| data.join("\n")));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_events_a_byte_at_a_time() {
        let text = "\u{feff}data: 你好\r\n\r\n: ping\n\nevent: x\ndata:a\ndata: b\n\ndata:\n\ndata: unterminated";
        let mut stream = io::BufReader::with_capacity(1, text.as_bytes());
        let events: Vec<_> = std::iter::from_fn(|| next_data(&mut stream).unwrap()).collect();
        assert_eq!(events, ["你好", "a\nb", "unterminated"]);
    }
}
