"""What can be checked of docs/deploy without a cluster."""

import re

from harness.host import REPO

MANIFEST = (REPO / "docs/deploy/mortise.yaml").read_text()


def test_a_host_starts_with_the_manifests_options_and_passes_its_probes(cluster):
    options = [option for option in re.findall(r"^ +- (--\S+)$", MANIFEST, re.M) if not option.startswith("--listen")]
    probes = re.findall(r"httpGet: { path: (\S+), .* name: Host, value: (\S+) }", MANIFEST)
    assert len(options) == 3 and len(probes) == 2
    host = cluster.start(*options, **dict(re.findall(r"name: (MORTISE_\w+), value: (\S+)", MANIFEST)))
    for path, name in [*probes, ("/api/v1/plugins", re.search(r"- host: (\S+)", MANIFEST).group(1))]:
        assert host.http.get(path, headers={"Host": name}).status_code == 200
