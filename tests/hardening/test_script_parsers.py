"""Seeded random input for the two parsers that are not written in Rust."""

import json
import random
import runpy
import subprocess
from itertools import pairwise
from pathlib import Path
from types import SimpleNamespace

SDK = Path(__file__).parents[2] / "sdk"
PIECES = ["Args:", "Parameters", "---", ":param ", ":ivar", "int ", "size", "名", ":", " (a)", " ", "    ", "\n", "\n"]
ENDINGS = ["\n\n", "\r\n\r\n", "\n\n: keep-alive\n\n"]

READ_STREAMS = f"""
import {{ readEvents }} from {json.dumps((SDK / "ui/src/events.ts").as_uri())};
import {{ json }} from "node:stream/consumers";
const all = [];
for (const chunks of await json(process.stdin)) {{
  const seen = [];
  try {{
    const body = ReadableStream.from(chunks.map((chunk) => Buffer.from(chunk, "hex")));
    for await (const event of readEvents(new Response(body))) seen.push(event);
  }} catch {{
    seen.push("broken");
  }}
  all.push(seen);
}}
console.log(JSON.stringify(all));
"""


def test_a_docstring_is_only_ever_taken_apart():
    read, chance, described = runpy.run_path(SDK / "python/mortise_sdk/_docstrings.py")["read"], random.Random(1), 0
    for _ in range(20_000):
        text = "".join(chance.choices(PIECES, k=chance.randrange(60)))
        description, parameters = read(SimpleNamespace(__doc__=text))
        words = " ".join([description, *parameters, *parameters.values()]).split()
        assert all(word in text for word in words), text
        described += bool(parameters)
    assert described > 100


def test_the_browser_reads_a_turn_however_it_is_cut_and_never_takes_a_part_for_the_whole():
    chance, streams, expected = random.Random(1), [], []
    for _ in range(2_000):
        texts = ["".join(chance.choices(["data:", "\n", "\u2028", "名", "😀", '"', "a"], k=5)) for _ in range(3)]
        events = [*({"type": "text", "text": text} for text in texts), {"type": "done"}]
        lines = [f"data: {json.dumps(each, ensure_ascii=False)}{chance.choice(ENDINGS)}".encode() for each in events]
        whole = b"".join(lines)
        sent = whole[: chance.choice([len(whole), chance.randrange(len(whole))])]
        cuts = sorted(chance.randrange(len(sent) + 1) for _ in range(chance.randrange(12)))
        streams.append([sent[start:end].hex() for start, end in pairwise([0, *cuts, len(sent)])])
        complete = sum(line.startswith(b"data:") for line in sent.split(b"\n")[:-1])
        expected.append(events if complete == len(events) else [*events[:complete], "broken"])
    command = ["node", "--input-type=module", "--eval", READ_STREAMS]
    assert json.loads(subprocess.check_output(command, input=json.dumps(streams).encode())) == expected
