// The service behind the HTTP tool. It also reads an MCP call, so that the same load can be aimed at it directly.
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";

interface Message {
  text?: string;
  params?: { arguments: Message };
}

const listener = createServer((request, response) => {
  json(request)
    .then((body) => {
      const message = body as Message;
      response.setHeader("Content-Type", "application/json");
      response.end(JSON.stringify({ served: (message.params?.arguments ?? message).text }));
    })
    .catch(() => response.destroy());
});
listener.listen(0, "127.0.0.1", () => {
  console.log(`http://127.0.0.1:${String((listener.address() as AddressInfo).port)}`);
});
