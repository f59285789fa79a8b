import { createRequire } from "node:module";
import type TypeScript from "typescript";

/** The compiler that jco brings. The plugin's own may be missing, or of a version that has no such API. */
export const ts = createRequire(process.env.MORTISE_JCO as string)("typescript-compiler-api") as typeof TypeScript;
