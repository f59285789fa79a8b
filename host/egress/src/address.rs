//! Which addresses a host name may lead to.

use std::{
    net::{IpAddr, Ipv4Addr, SocketAddr},
    sync::LazyLock,
};

use ipnet::IpNet;
use reqwest::dns::{Addrs, Name, Resolve, Resolving};

/// Ordered from the least trust to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Reach {
    Public,
    /// Loopback, intranets and the other ranges that are not on the internet.
    Private,
    /// Where clouds hand out credentials. No name may lead here; only a grant of the address itself does.
    Metadata,
}

fn networks(blocks: &str) -> Vec<IpNet> {
    blocks.split_whitespace().map(|block| block.parse().expect("a CIDR block")).collect()
}

static METADATA: LazyLock<Vec<IpNet>> =
    LazyLock::new(|| networks("169.254.0.0/16 100.100.100.200/32 168.63.129.16/32 fe80::/10 fd00:ec2::/32"));

// IANA's special-purpose registries. Of IPv6, everything outside 2000::/3 is private too.
static PRIVATE: LazyLock<Vec<IpNet>> = LazyLock::new(|| {
    networks(
        "0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 172.16.0.0/12 192.0.0.0/24 192.0.2.0/24 192.88.99.0/24
         192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 224.0.0.0/3
         ::/3 4000::/2 8000::/1 2001::/23 2001:db8::/32 3fff::/20",
    )
});

fn reach(address: IpAddr) -> Reach {
    let address = match address {
        IpAddr::V6(v6) => match v6.segments() {
            // Mapped, NAT64 and 6to4 addresses end up at the IPv4 address inside them.
            [0, 0, 0, 0, 0, 0xffff, high, low] | [0x64, 0xff9b, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => {
                Ipv4Addr::from_bits(u32::from(high) << 16 | u32::from(low)).into()
            }
            _ => address,
        },
        IpAddr::V4(_) => address,
    };
    let within = |blocks: &[IpNet]| blocks.iter().any(|block| block.contains(&address));
    match () {
        () if within(&METADATA) => Reach::Metadata,
        () if within(&PRIVATE) => Reach::Private,
        () => Reach::Public,
    }
}

#[derive(Debug, thiserror::Error)]
#[error("its name resolves to {0}, which is not a public address")]
pub(crate) struct PrivateAddress(IpAddr);

fn admit(found: Vec<SocketAddr>, furthest: Reach) -> Result<Vec<SocketAddr>, PrivateAddress> {
    let (admitted, refused): (Vec<_>, Vec<_>) = found.into_iter().partition(|found| reach(found.ip()) <= furthest);
    match refused.first() {
        Some(refused) if admitted.is_empty() => Err(PrivateAddress(refused.ip())),
        _ => Ok(admitted),
    }
}

/// The client dials exactly what this returns, so a name cannot change between the check and the connection.
pub(crate) struct CheckedResolver(pub Reach);

impl Resolve for CheckedResolver {
    fn resolve(&self, name: Name) -> Resolving {
        let furthest = self.0;
        Box::pin(async move {
            let found = tokio::net::lookup_host((name.as_str(), 0)).await?.collect();
            Ok(Box::new(admit(found, furthest)?.into_iter()) as Addrs)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_are_classified_in_every_spelling() {
        let cases = [
            (Reach::Public, "93.184.215.14 172.32.0.1 2606:4700::1 ::ffff:93.184.215.14 64:ff9b::5db8:d70e"),
            (Reach::Private, "127.0.0.1 0.0.0.0 10.1.2.3 172.31.0.1 192.168.1.1 100.64.0.1 255.255.255.255 224.0.0.1"),
            (Reach::Private, "::1 :: fc00::1 ff02::1 ::ffff:10.0.0.1 64:ff9b::7f00:1 2002:c0a8:101:: ::10.0.0.1"),
            (Reach::Metadata, "169.254.169.254 ::ffff:169.254.169.254 fe80::1 fd00:ec2::254 100.100.100.200"),
        ];
        for (expected, addresses) in cases {
            for address in addresses.split(' ') {
                assert_eq!(reach(address.parse().unwrap()), expected, "{address}");
            }
        }
    }

    #[test]
    fn only_addresses_within_reach_are_dialled() {
        let [public, private, metadata] =
            ["93.184.215.14:0", "10.0.0.1:0", "169.254.0.1:0"].map(|a| a.parse().unwrap());
        assert_eq!(admit(vec![private, public], Reach::Public).unwrap(), [public]);
        assert_eq!(admit(vec![private, metadata], Reach::Private).unwrap(), [private]);
        assert!(admit(vec![private], Reach::Public).is_err());
    }

    #[tokio::test]
    async fn the_resolver_applies_the_rule_to_what_it_looks_up() {
        let resolve = |reach| CheckedResolver(reach).resolve("localhost".parse().unwrap());
        assert!(resolve(Reach::Public).await.is_err_and(|error| error.is::<PrivateAddress>()));
        assert!(resolve(Reach::Private).await.unwrap().all(|address| address.ip().is_loopback()));
    }
}
