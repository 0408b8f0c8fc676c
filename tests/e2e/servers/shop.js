// A server with a database pool, whose shutdown is put together from options. With none it is correct.
// Usage: node shop.js [NAME=VALUE...]
const fs = require("node:fs");
const http = require("node:http");
const net = require("node:net");
const zlib = require("node:zlib");

const options = Object.fromEntries(process.argv.slice(2).map((word) => word.split("=")));
let stopping = false;
let poolClosed = false;
let served = 0;
let open = 0;

const rows = (count) => Array.from({ length: count }, (_, id) => ({ id, name: "widget" }));
const bodies = {
  fixed: (ok) => (ok ? "done" : "sorry"),
  list: (ok) => JSON.stringify(ok ? { data: rows([40, 20, 30][served % 3]) } : { data: null, errors: ["closed"] }),
  numbers: (ok) => JSON.stringify({ code: ok ? 0 : 5, request: served }),
  page: (ok) => `${new Date().toISOString()} ${"<li>menu item</li>".repeat(9000)}${ok ? "Orders" : "Error"} #${served}`,
};
const encoders = { gzip: zlib.gzipSync, br: zlib.brotliCompressSync };

function answer(request, response, ok) {
  served++;
  open--;
  if (!ok && options.error === "hang-up") return request.socket.destroy();
  if (!ok && options.error === "cut") return response.write("d", () => request.socket.destroy());
  if (!ok && options.error === "500") response.statusCode = 500;
  if (stopping && options.notice !== "none") response.setHeader("Connection", "close");
  const body = bodies[options.body ?? "fixed"](ok);
  if (options.encoding) response.setHeader("Content-Encoding", options.encoding);
  if (stopping && options.exit === "first") response.on("finish", exit);
  response.end(options.encoding ? encoders[options.encoding](body) : body);
}

// Under load it takes longer to reach its cache, as with a cold pool.
function askCache(done) {
  const [host, port] = options.cache.split(":");
  const ask = () => {
    const cache = net.connect(port, host, () => cache.write("PING\r\n"));
    cache.once("data", () => cache.end(done));
  };
  setTimeout(() => setTimeout(ask, open > 2 ? 300 : 0), 5);
}

const server = http.createServer((request, response) => {
  if (!request.headers.host.startsWith("localhost:")) return response.writeHead(400).end();
  if (request.url === "/quit") stop();
  if (request.url === "/quit") response.setHeader("Connection", "close");
  if (request.url === "/" || request.url === "/quit") return response.end();
  open++;
  if (poolClosed) return answer(request, response, false);
  const done = () => answer(request, response, !(stopping && options.pool === "cuts"));
  request.resume().on("end", () => (options.cache ? askCache(done) : setTimeout(done, options.latency ?? 300)));
});

function exit() {
  if (options["pid-file"]) fs.unlinkSync(options["pid-file"]);
  process.exit(0);
}

function stop() {
  if (stopping) return;
  stopping = true;
  setTimeout(() => (poolClosed = options.pool === "refuses"), options.after ?? 0);
  if (options.exit === "idle") return setInterval(() => open === 0 && exit(), 5);
  setTimeout(() => {
    if (options.idle === "open") server.closeIdleConnections = () => {};
    server.close(() => options.timer || setTimeout(exit, options["clean-up"] ?? 0));
    if (options.timer) setTimeout(exit, options.timer);
  }, (open > 0 && options["busy-delay"]) || (options.delay ?? 0));
}

if (options["pid-file"]) fs.writeFileSync(options["pid-file"], `${process.pid}`);
process.on("SIGTERM", stop);
server.keepAliveTimeout = options.idle === "open" ? 500 : 60000;
server.listen(process.env.PORT);
