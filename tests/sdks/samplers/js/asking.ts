// Tools that speak to the MCP client.

import { announce, client, context, storage } from "mortise-sdk";

/** Reports its progress. */
export function steps() {
  context.progress(1, 2, "half");
  client.log("careful", "warn");
  return [client.meta()["a/b"], "roots" in client.capabilities()];
}

/** Asks three questions at once. @write */
export async function interview() {
  const ticket = await client.once("ticket", () => storage.update<number>("tickets", (old = 0) => old + 1));
  const [who, poem, roots] = await Promise.all([
    client.elicit("who", "Who?", { name: { type: "string" }, age: { type: "integer", optional: true } }),
    client.sample("poem", "A poem", 9),
    client.roots("roots"),
  ]);
  return [ticket, who.name, poem, roots[0]?.uri];
}

/** Announces changes. @write */
export function hide() {
  announce.resourceUpdated("sampler://dot");
  announce.setListed("prompts", "rehearse", false);
}
