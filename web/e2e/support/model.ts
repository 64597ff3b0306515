import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";

type ChatRequest = { model: string; messages: { role: string; content?: string }[] };
/** Text pieces are streamed in order; a promise among them holds the stream until it resolves. */
type Answer = (string | Promise<void>)[] | { tool: string; input: object };

/** An OpenAI-compatible streaming endpoint with scripted answers. */
export class ScriptedModel {
  readonly requests: ChatRequest[] = [];
  authorization?: string;
  /** If it is set, any other key is refused. */
  onlyKey?: string;
  private script: (request: ChatRequest) => Answer = () => [];
  private readonly server = createServer(async (request, response) => {
    this.authorization = request.headers.authorization;
    if (this.onlyKey && this.authorization !== `Bearer ${this.onlyKey}`) {
      return response.writeHead(401).end(JSON.stringify({ error: { message: "Incorrect API key provided" } }));
    }
    if (request.method === "GET") return response.end(JSON.stringify({ object: "list", data: [{ id: "scripted" }] }));
    const body = (await json(request)) as ChatRequest;
    this.requests.push(body);
    await stream(this.script(body), response);
  });

  get port() {
    return (this.server.address() as AddressInfo).port;
  }

  /** Starts the endpoint and returns the settings that point at it. */
  async listen({ slot = "dialog" } = {}) {
    await once(this.server.listen(0, "127.0.0.1"), "listening");
    return `[models]
${slot} = { provider = "api", via = "local", model = "scripted" }
[providers.api.local]
base_url = "http://127.0.0.1:${this.port}/v1"
family = "gpt"
`;
  }

  /** Sets the answer to every request from now on, since a speculative turn may ask more than once. */
  answer(script: Answer | ((request: ChatRequest) => Answer)) {
    this.script = typeof script === "function" ? script : () => script;
  }

  close() {
    this.server.close();
    this.server.closeAllConnections();
  }
}

async function stream(answer: Answer, response: ServerResponse) {
  const send = (delta: object, finish_reason: string | null = null) => {
    const chunk = { id: "chat", object: "chat.completion.chunk", created: 0, model: "scripted" };
    response.write(`data: ${JSON.stringify({ ...chunk, choices: [{ index: 0, delta, finish_reason }] })}\n\n`);
  };
  response.writeHead(200, { "Content-Type": "text/event-stream" });
  if (Array.isArray(answer)) {
    for (const piece of answer) {
      if (typeof piece === "string") send({ content: piece });
      else await piece;
    }
    send({}, "stop");
  } else {
    const call = { name: answer.tool, arguments: JSON.stringify(answer.input) };
    send({ tool_calls: [{ index: 0, id: "call", type: "function", function: call }] });
    send({}, "tool_calls");
  }
  response.end("data: [DONE]\n\n");
}
