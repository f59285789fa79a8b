// Reads every file of every skill with the official client, which verifies sizes, digests and frontmatter.
// The arguments are the endpoint and "auto" or "legacy". It prints what it saw as JSON.
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { SkillsClient } from "@modelcontextprotocol/client/ext/skills";

const [url = "", mode] = process.argv.slice(2);
const patience = { timeout: 120_000 };
const versionNegotiation = { mode: mode === "legacy" ? "legacy" : "auto" } as const;
const client = new Client({ name: "skills", version: "1.0.0" }, { versionNegotiation });
await client.connect(new StreamableHTTPClientTransport(new URL(url)), patience);

const reader = new SkillsClient(client);
const { skills, invalid } = await reader.list(undefined, patience);
const verified: Record<string, boolean> = {};
for (const skill of skills) {
  for (const { uri } of typeof skill.resources === "string" ? [] : skill.resources) {
    verified[uri] = (await reader.read(skill, uri, patience)).verified;
  }
}
console.log(JSON.stringify({ invalid, verified }));
await client.close();
