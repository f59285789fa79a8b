//! A program in a process group of its own, so that stopping it also stops what a wrapper script started.

use std::{io, process::Stdio, time::Duration};

use tokio::{
    process::{ChildStderr, ChildStdin, ChildStdout},
    time::timeout,
};

use crate::Command;

/// What a program gets of our environment: what it takes to find programs and a place for files.
#[cfg(unix)]
const INHERITED: [&str; 4] = ["PATH", "HOME", "LANG", "TMPDIR"];
#[cfg(not(unix))]
const INHERITED: [&str; 7] = ["PATH", "PATHEXT", "SYSTEMROOT", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "TEMP"];
/// And where its network's own certificates are, without which `npx` and `uvx` cannot fetch it.
const CERTIFICATES: [&str; 4] = ["SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE"];

/// How long a program gets to end once its input is closed, and again once it is asked to.
const GRACE: Duration = Duration::from_millis(500);

pub(super) struct Child {
    process: tokio::process::Child,
    #[cfg(unix)]
    group: Option<rustix::process::Pid>,
}

impl Child {
    pub fn spawn(command: &Command) -> io::Result<(Self, (ChildStdin, ChildStdout, ChildStderr))> {
        let mut builder = tokio::process::Command::new(&command.program);
        let inherited =
            INHERITED.into_iter().chain(CERTIFICATES).filter_map(|name| Some((name, std::env::var_os(name)?)));
        builder.args(&command.args).env_clear().envs(inherited).envs(&command.env).kill_on_drop(true);
        builder.current_dir(&command.cwd).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        #[cfg(unix)]
        builder.process_group(0);
        let mut process = builder.spawn()?;
        let (Some(stdin), Some(stdout), Some(stderr)) =
            (process.stdin.take(), process.stdout.take(), process.stderr.take())
        else {
            unreachable!("all three are piped")
        };
        let child = Self {
            #[cfg(unix)]
            group: process.id().and_then(|id| rustix::process::Pid::from_raw(id.try_into().ok()?)),
            process,
        };
        Ok((child, (stdin, stdout, stderr)))
    }

    pub async fn exited(&mut self) {
        let _ = self.process.wait().await;
    }

    /// Stops a program whose input has been closed, and says how it ended.
    pub async fn stop(mut self) -> String {
        if timeout(GRACE, self.exited()).await.is_err() {
            #[cfg(unix)]
            self.signal(rustix::process::Signal::TERM);
            if timeout(GRACE, self.exited()).await.is_err() {
                let _ = self.process.start_kill();
            }
        }
        self.process.wait().await.map_or_else(|error| error.to_string(), |status| status.to_string())
    }

    #[cfg(unix)]
    fn signal(&self, signal: rustix::process::Signal) {
        if let Some(group) = self.group {
            // It fails only if the group is already empty.
            let _ = rustix::process::kill_process_group(group, signal);
        }
    }
}

#[cfg(unix)]
impl Drop for Child {
    fn drop(&mut self) {
        self.signal(rustix::process::Signal::KILL);
    }
}
