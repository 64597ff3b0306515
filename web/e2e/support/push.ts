import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";

type Push = { title: string; message: string; click: string };

/** Takes pushes as an ntfy server does. */
export class PushServer {
  readonly received: Push[] = [];
  working = true;
  private readonly server = createServer(async (request, response) => {
    const push = (await json(request)) as Push;
    if (this.working) this.received.push(push);
    response.writeHead(this.working ? 200 : 503).end(JSON.stringify(this.working ? { id: "push" } : {}));
  });

  /** Starts the server and returns the lines of `.env` that point at it. */
  async listen() {
    await once(this.server.listen(0, "127.0.0.1"), "listening");
    const { port } = this.server.address() as AddressInfo;
    return `NTFY_SERVER=http://127.0.0.1:${port}\nNTFY_TOPIC=topic-for-the-browser-tests\n`;
  }

  close() {
    this.server.close();
    this.server.closeAllConnections();
  }
}
