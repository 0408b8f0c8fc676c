// A server that drains correctly, until an option or a route makes it misbehave.
// Usage: node server.js [NAME=VALUE...]
const crypto = require("node:crypto");
const fs = require("node:fs");
const http = require("node:http");
const https = require("node:https");

const options = Object.fromEntries(process.argv.slice(2).map((word) => word.split("=")));
const unfinished = new Set();
let stopping = false;
let warmUp = Number(options["warm-up"] ?? 0);
let served = 0;

const later = (action, ms = 300) => setTimeout(action, ms);
const status = (code, headers) => (response) => later(() => response.writeHead(code, headers).end("no\n"));
function flood(stream, piece) {
  const more = () => {
    while (stream.write(piece));
  };
  stream.on("drain", more);
  more();
}

const routes = {
  "/": (response) => response.end("ok\n"),
  "/slow": (response) => later(() => response.end("done\n")),
  "/never": () => {},
  "/clock": (response) => later(() => response.end(`${Math.floor(Date.now() / 700)}\n`)),
  "/apology": (response) => later(() => response.end(stopping ? "sorry\n" : "done\n")),
  "/receipt": (response) => later(() => response.end(`${stopping ? "sorry" : "saved"} ${process.pid}\n`)),
  "/ticket": (response) => later(() => response.end(`${stopping ? "sorry" : "saved"} ${crypto.randomUUID()}\n`)),
  "/token": (response) => later(() => response.end(crypto.randomBytes(6).toString("base64url"))),
  "/limited": (response) => (++served > 4 ? status(429) : routes["/slow"])(response),
  "/accepted": status(202),
  "/private": status(401),
  "/moved": status(302, { Location: "/slow" }),
  "/blocking": (response) => {
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 100);
    response.end("done\n");
  },
  "/endless-body": (response) => flood(response, "x".repeat(65536)),
  "/endless-head": ({ socket }) => {
    socket.write("HTTP/1.1 200 OK\r\n");
    flood(socket, `X-More: ${"x".repeat(1000)}\r\n`);
  },
  "/garbage": ({ socket }) => socket.end("\x00\x01\x02 not HTTP\r\n\r\n"),
  "/drip": (response) => setInterval(() => response.write("x"), 1000),
  "/exit": () => process.exit(7),
};

function serve(request, response) {
  if (options.record) fs.appendFileSync(options.record, `${request.method} ${request.url}\n`);
  if (options.echo) console.log(`\x1b[31m${request.url}\x1b]0;title\x07 ]]> <script>`, JSON.stringify(request.headers));
  if (warmUp-- > 0) return response.writeHead(503).end();
  unfinished.add(response);
  response.on("close", () => {
    unfinished.delete(response);
    exitIfDrained();
  });
  if (stopping) response.setHeader("Connection", "close");
  const route = routes[request.url.split("?")[0]] ?? status(404);
  request.resume().on("end", () => route(response));
}

function exitIfDrained() {
  if (stopping && unfinished.size === 0) later(() => process.exit(Number(options.exit ?? 0)), options.linger ?? 0);
}

function drain() {
  stopping = true;
  server.close();
  for (const response of unfinished) if (!response.headersSent) response.setHeader("Connection", "close");
  exitIfDrained();
}

const onSignal = {
  drain,
  die: () => process.exit(0),
  freeze: () => process.kill(process.pid, "SIGSTOP"),
  "close-only": () => server.close(),
  // The listener stays open, so a client's retry would be answered.
  "hang-up": () => {
    unfinished.forEach(({ socket }) => socket.destroy());
    later(drain);
  },
  "cut-head": () => {
    unfinished.forEach(({ socket }) => socket.write("HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\n"));
    process.exit(0);
  },
};
process[options.once ? "once" : "on"]("SIGTERM", onSignal[options["on-signal"] ?? "drain"]);

if (options.lock) {
  fs.writeFileSync(options.lock, "", { flag: "wx" });
  process.on("exit", () => fs.unlinkSync(options.lock));
}

const pem = (name) => fs.readFileSync(`${name}.pem`);
const server = options.tls
  ? https.createServer({ key: pem("key"), cert: pem("cert"), ca: pem("cert"), requestCert: options.tls === "mutual" }, serve)
  : http.createServer(serve);
server.keepAliveTimeout = 60000;
server.listen(options.port ?? process.env.PORT, options.host ?? "127.0.0.1");
if (options.admin) http.createServer(status(404)).listen(options.admin, "127.0.0.1").unref();
