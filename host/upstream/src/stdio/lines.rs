use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, BufReader};

/// Above this, the buffer of one large line is not kept for the next.
const KEPT_BYTES: usize = 64 << 10;

/// Lines of any bytes. One that passes the limit comes in pieces of that length.
pub(super) struct Lines<R> {
    reader: BufReader<R>,
    line: Vec<u8>,
    limit: usize,
}

impl<R: AsyncRead + Unpin> Lines<R> {
    pub fn new(pipe: R, limit: usize) -> Self {
        Self { reader: BufReader::new(pipe), line: Vec::new(), limit }
    }

    pub async fn next(&mut self) -> Option<&[u8]> {
        self.line.clear();
        self.line.shrink_to(KEPT_BYTES);
        let length = (&mut self.reader).take(self.limit as u64).read_until(b'\n', &mut self.line).await.ok()?;
        (length > 0).then_some(&self.line)
    }
}
