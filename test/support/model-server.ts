// A scripted OpenAI-compatible model on loopback.
import { once } from "node:events";
import { createServer } from "node:http";

/**
 * `script(request, number)` gives each reply: a string, or
 * `{ text, thinking, calls: [{ name, arguments }], finish, status, error, stall, drop }`.
 * `stall` leaves the stream open, and `drop` ends it with no finish reason.
 */
export async function modelServer(script) {
  const requests = [];
  const server = createServer(async (incoming, response) => {
    const request = JSON.parse(Buffer.concat(await incoming.toArray()).toString());
    requests.push(Object.defineProperty(request, "headers", { value: incoming.headers }));
    const reply = await script(request, requests.length);
    respond(response, typeof reply === "string" ? { text: reply } : reply, requests.length);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}/v1`,
    requests,
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}

function respond(response, { text, thinking, calls, finish, status, error, stall, drop }, number) {
  if (status) {
    response.writeHead(status, { "content-type": "application/json" });
    response.end(JSON.stringify({ error: { message: error ?? "scripted failure" } }));
    return;
  }
  const send = (delta, finishReason = null) => {
    const usage = finishReason ? { prompt_tokens: 1000, completion_tokens: 50, total_tokens: 1050 } : undefined;
    const choices = [{ index: 0, delta, finish_reason: finishReason }];
    response.write(`data: ${JSON.stringify({ id: `reply-${number}`, choices, usage })}\n\n`);
  };
  response.writeHead(200, { "content-type": "text/event-stream" });
  send({ role: "assistant" });
  if (thinking) send({ reasoning_content: thinking });
  if (text) send({ content: text });
  for (const [index, call] of (calls ?? []).entries()) {
    const invocation = { name: call.name, arguments: JSON.stringify(call.arguments) };
    send({ tool_calls: [{ index, id: `call_${number}_${index}`, type: "function", function: invocation }] });
  }
  if (stall) return;
  if (!drop) send({}, finish ?? (calls ? "tool_calls" : "stop"));
  response.end(drop ? "" : "data: [DONE]\n\n");
}
