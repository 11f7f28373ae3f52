import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

/** A chat completion whose content is this text, or this value as JSON. */
export const completion = (content, { finish = "stop", ...message } = {}) => ({
  object: "chat.completion",
  choices: [
    {
      index: 0,
      finish_reason: finish,
      message: {
        role: "assistant",
        content: content?.constructor === Object ? JSON.stringify(content) : content,
        ...message,
      },
    },
  ],
  usage: { prompt_tokens: 100, completion_tokens: 7 },
});

/** An answer that writes the HTTP response itself. */
export const http =
  (status, body, headers = {}) =>
  (response) =>
    response
      .writeHead(status, { "content-type": "application/json", ...headers })
      .end(typeof body === "string" ? body : JSON.stringify(body));

export const NEVER = () => {};

/**
 * A stand-in for an OpenAI-compatible server, closed when the test ends. `answer(request, index)` gives the content as
 * text or an object, or a function of the HTTP response. A request has `path`, `headers`, `body`, its schema's `name`,
 * all its `text`, and its `pictures` as JPEG files.
 */
export async function chatServer(t, answer) {
  const requests = [];
  const server = createServer(async (incoming, response) => {
    const body = await json(incoming).catch(() => undefined);
    if (body === undefined) return response.writeHead(400).end();
    const parts = body.messages.flatMap(({ content }) => (Array.isArray(content) ? content : [{ text: content }]));
    const request = {
      path: incoming.url,
      headers: incoming.headers,
      body,
      name: body.response_format?.json_schema?.name,
      text: parts.flatMap(({ text }) => text ?? []).join("\n"),
      pictures: parts.flatMap(({ image_url }) =>
        image_url ? [Buffer.from(image_url.url.split(",")[1], "base64")] : [],
      ),
    };
    const given = await answer(request, requests.push(request) - 1);
    (typeof given === "function" ? given : http(200, completion(given)))(response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => {
    server.close();
    server.closeAllConnections();
  };
  t.teardown(close);
  return { url: `http://127.0.0.1:${server.address().port}/v1`, requests, close };
}
