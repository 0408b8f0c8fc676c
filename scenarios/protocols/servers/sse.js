// Usage: node sse.js drain|abrupt|close-only
const http = require("node:http");

const mode = process.argv[2];
const streams = new Set();

const server = http.createServer((request, response) => {
  if (request.url !== "/events") return response.end("ok\n");
  // Without `Connection: close`, the socket of an ended stream would hold the exit up.
  response.writeHead(200, { "Content-Type": "text/event-stream", Connection: "close" });
  response.write("data: hello\n\n");
  streams.add(response);
  response.on("close", () => streams.delete(response));
});
server.listen(process.env.PORT, "127.0.0.1");

function tick() {
  for (const stream of streams) {
    if (!server.listening && mode === "drain") stream.end();
    else stream.write("data: tick\n\n");
  }
}
setInterval(tick, 300).unref();

if (mode !== "abrupt") process.on("SIGTERM", () => server.close());
