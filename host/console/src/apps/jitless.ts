import { config } from "zod";

// The validator of the protocol's library would otherwise try `eval`, which the console's CSP forbids.
config({ jitless: true });
