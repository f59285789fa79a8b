// Has the official TypeScript client find the provider, register, sign in and call a tool. It prints the result.
// The arguments are the MCP endpoint, the account, the tool, and the command that plays the browser.
import { execFileSync } from "node:child_process";

import { Client, StreamableHTTPClientTransport, UnauthorizedError } from "@modelcontextprotocol/client";
import type { OAuthClientProvider } from "@modelcontextprotocol/client";

type Saved<Method extends keyof OAuthClientProvider> =
  NonNullable<OAuthClientProvider[Method]> extends (saved: infer Value) => unknown ? Value | undefined : never;

const [endpoint = "", account = "", name = "", program = "", ...script] = process.argv.slice(2);
// Nothing is sent there: the browser stops at the redirect.
const redirectUrl = "http://127.0.0.1/callback";
let registered: Saved<"saveClientInformation">;
let tokens: Saved<"saveTokens">;
let discovered: Saved<"saveDiscoveryState">;
let verifier = "";
let answer = new URLSearchParams();

const authProvider: OAuthClientProvider = {
  redirectUrl,
  clientMetadata: { redirect_uris: [redirectUrl], token_endpoint_auth_method: "none" },
  clientInformation: () => registered,
  saveClientInformation: (saved) => void (registered = saved),
  tokens: () => tokens,
  saveTokens: (saved) => void (tokens = saved),
  discoveryState: () => discovered,
  saveDiscoveryState: (saved) => void (discovered = saved),
  codeVerifier: () => verifier,
  saveCodeVerifier: (saved) => void (verifier = saved),
  redirectToAuthorization: (url) => {
    answer = new URL(execFileSync(program, [...script, url.href, account], { encoding: "utf8" })).searchParams;
  },
};

const transport = () => new StreamableHTTPClientTransport(new URL(endpoint), { authProvider });
const newClient = () => new Client({ name: "sign-in", version: "1.0.0" });
const first = transport();
try {
  await newClient().connect(first);
  throw new Error("the host asked for no sign-in");
} catch (error) {
  if (!(error instanceof UnauthorizedError)) throw error;
}
await first.finishAuth(answer);
const client = newClient();
await client.connect(transport());
console.log(JSON.stringify(await client.callTool({ name, arguments: { steps: [{ do: "context" }] } })));
await client.close();
