//! The keys whose packages an organisation accepts.

use mortise_package::PublisherKey;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Error, Runtime};

const NAME_BYTES: usize = 200;
const MAX_PUBLISHERS: usize = 1_000;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Publisher {
    pub name: String,
    /// A minisign public key: its line of base64, or the text of its file.
    pub key: String,
}

impl Runtime {
    /// By name.
    pub async fn publishers(&self) -> Result<Vec<Publisher>, Error> {
        Ok(self.store().publishers().await?.into_iter().map(|(name, key)| Publisher { name, key }).collect())
    }

    /// Returns the publisher as stored. Trusting it again changes nothing.
    pub async fn trust(&self, Publisher { name, key }: Publisher) -> Result<Publisher, Error> {
        let new = Publisher { name: name.trim().into(), key: key.parse::<PublisherKey>()?.to_string() };
        // The name is a part of a path when the trust is withdrawn.
        if new.name.len() > NAME_BYTES || new.name.trim_matches('.').is_empty() || new.name.contains(char::is_control) {
            return Err(Error::Refused(format!("a publisher's name is one line of 1 to {NAME_BYTES} bytes")));
        }
        let known = self.publishers().await?;
        if known.len() >= MAX_PUBLISHERS {
            return Err(Error::Refused(format!("an organisation trusts at most {MAX_PUBLISHERS} publishers")));
        }
        if known.contains(&new) || self.store().add_publisher(&new.name, &new.key).await? {
            return Ok(new);
        }
        Err(Error::Conflict(match known.iter().find(|publisher| publisher.key == new.key) {
            Some(same) => format!("that key is trusted already, as {:?}", same.name),
            None => format!("another key is trusted as {:?}; choose another name", new.name),
        }))
    }

    /// Says whether there was such a publisher. Its installed plugins stay, but cannot be updated.
    pub async fn untrust(&self, name: &str) -> Result<bool, Error> {
        Ok(!name.contains(char::is_control) && self.store().remove_publisher(name).await?)
    }
}
