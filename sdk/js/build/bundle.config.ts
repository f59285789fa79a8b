// The bundler's configuration, which jco loads. It fills in `entry.ts` from the plugin's source.

import { join } from "node:path";
import { readExports } from "./exports.ts";

const { MORTISE_SOURCE: source = "", MORTISE_SDK: folder = "", MORTISE_WORLD: world } = process.env;
const sdk = join(folder, "src/index.ts");
const EXPORTED = "\0mortise-exported";

function read() {
  try {
    const { exported, hasHandler } = readExports(source, sdk);
    // `mortise build` looks for these words, and starts again.
    if (hasHandler && world !== "with-handler") throw new Error("the plugin needs the world with a handler");
    return exported;
  } catch (error) {
    console.error((error as Error).message);
    process.exit(1);
  }
}

const exported = read();
const supplied = new Map(
  Object.entries({ "mortise-sdk": sdk, "mortise-plugin": source, "mortise-exported": EXPORTED }),
);

export default {
  external: [/^mortise:plugin\//],
  // The engine has the web's APIs, so a package's build for browsers suits it best.
  resolve: { conditionNames: ["worker", "browser", "import", "default"], mainFields: ["browser", "module", "main"] },
  // These comments would put the author's paths in what they publish.
  experimental: { attachDebugInfo: "none" },
  transform: { target: "es2024", define: { "process.env.NODE_ENV": '"production"' } },
  // Left as a warning, this would fail later with no file or line.
  onLog(level: string, log: { code?: string }, handle: (level: string, log: unknown) => void) {
    handle(log.code === "UNRESOLVED_IMPORT" ? "error" : level, log);
  },
  // Dropping what follows a `throw` would turn the author's error into one about a missing export.
  output: { minify: false },
  plugins: [
    {
      name: "mortise",
      resolveId: (id: string) => supplied.get(id),
      load: (id: string) => (id === EXPORTED ? `export default ${JSON.stringify(exported)};` : undefined),
    },
  ],
};
