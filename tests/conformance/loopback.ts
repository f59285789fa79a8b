// Preloaded into the suite, whose mock servers would otherwise listen on every interface.
import { Server } from "node:net";

type Listen = (this: Server, ...options: unknown[]) => Server;

const prototype = Server.prototype as { listen: Listen };
const listen = prototype.listen;

// Naming a host makes `listen` wait for a look-up, but the suite reads the port at once.
const lookup = (_: string, __: unknown, done: (error: null, found: unknown) => void): void => {
  done(null, [{ address: "127.0.0.1", family: 4 }]);
};

prototype.listen = function (port, ...rest) {
  const dns = process.getBuiltinModule("node:dns") as { lookup: unknown };
  const original = dns.lookup;
  dns.lookup = lookup;
  try {
    return listen.call(this, port, "127.0.0.1", ...rest.filter((option) => typeof option === "function"));
  } finally {
    dns.lookup = original;
  }
};
