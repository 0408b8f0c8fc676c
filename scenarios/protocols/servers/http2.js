// Usage: node http2.js drain|destroy|close-only [CERTIFICATE_FOLDER]
// Without a certificate it speaks h2c.
const fs = require("node:fs");
const http2 = require("node:http2");

const [mode, folder] = process.argv.slice(2);
const read = (name) => fs.readFileSync(`${folder}/${name}.pem`);
const server = folder ? http2.createSecureServer({ key: read("key"), cert: read("cert") }) : http2.createServer();

server.on("request", (request, response) => {
  setTimeout(() => response.end("done\n"), request.url === "/slow" ? 300 : 0);
});

const stopSession = {
  drain: (session) => session.close(), // Sends GOAWAY, and lets the open streams finish.
  destroy: (session) => session.destroy(),
  "close-only": () => {},
}[mode];

const sessions = new Set();
server.on("session", (session) => {
  sessions.add(session);
  session.on("close", () => sessions.delete(session));
  if (!server.listening) stopSession(session); // Its TLS handshake spanned the signal.
});
server.listen(process.env.PORT, "127.0.0.1");

process.on("SIGTERM", () => {
  server.close();
  sessions.forEach(stopSession);
});
