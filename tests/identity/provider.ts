// An OpenID provider on loopback, which prints its issuer. Anyone signs in by typing a name from ACCOUNTS.
// The one argument is the console's redirect address.
import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";

import Provider from "oidc-provider";

const ACCOUNTS: Record<string, { groups: string[] }> = { root: { groups: ["owners"] }, member: { groups: ["staff"] } };
const FORM = `<!doctype html><title>Provider</title><form method="post">
  <label>Account <input name="account"></label><button>Continue</button><button name="cancel">Cancel</button></form>`;

const server = createServer().listen(0, "127.0.0.1");
await once(server, "listening");
const issuer = `http://127.0.0.1:${(server.address() as AddressInfo).port.toString()}`;
const key = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" });

const provider = new Provider(issuer, {
  jwks: { keys: [key] },
  cookies: { keys: ["for tests"] },
  clients: [{ client_id: "console", client_secret: "console secret+/", redirect_uris: process.argv.slice(2) }],
  claims: { openid: ["sub"], groups: ["groups"] },
  findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, ...ACCOUNTS[sub] }) }),
  extraTokenClaims: (_, token) => ("accountId" in token ? ACCOUNTS[token.accountId] : undefined),
  issueRefreshToken: (_, client) => client.grantTypeAllowed("refresh_token"),
  expiresWithSession: () => false,
  rotateRefreshToken: true,
  features: {
    devInteractions: { enabled: false },
    registration: { enabled: true },
    resourceIndicators: { getResourceServerInfo: () => ({ scope: "groups", accessTokenFormat: "jwt" }) },
  },
});

async function interact(request: IncomingMessage, response: ServerResponse): Promise<void> {
  const { params } = await provider.interactionDetails(request, response);
  if (request.method === "GET") {
    response.setHeader("Content-Type", "text/html").end(FORM);
    return;
  }
  const form = new URLSearchParams(await text(request));
  if (form.has("cancel")) return provider.interactionFinished(request, response, { error: "access_denied" });
  const accountId = form.get("account") ?? "";
  const grant = new provider.Grant({ accountId, clientId: params.client_id as string });
  grant.addOIDCScope(params.scope as string);
  if (typeof params.resource === "string") grant.addResourceScope(params.resource, "groups");
  const consent = { grantId: await grant.save() };
  return provider.interactionFinished(request, response, { login: { accountId }, consent });
}

const protocol = provider.callback();
server.on("request", (request, response) => {
  void (request.url?.startsWith("/interaction/") ? interact(request, response) : protocol(request, response));
});
console.log(issuer);
