// A server with one fault in its shutdown. Usage: node causes.js FAULT [SOCKET]
const fs = require("node:fs");
const http = require("node:http");

const [fault, socketFile] = process.argv.slice(2);
const big = Buffer.alloc(16 << 20, "x");
let stopping = false;
let poolEnded = false;

const server = http.createServer((request, response) => {
  const url = new URL(request.url, "http://localhost");
  if (url.pathname === "/big") return response.end(big);
  if (url.pathname === "/events") return response.writeHead(200, { "Content-Type": "text/event-stream" }).write("data: x\n\n");
  if (poolEnded) return response.writeHead(500, { Connection: "close" }).end("no pool\n");
  setTimeout(() => {
    if (stopping && fault !== "keep-alive") response.setHeader("Connection", "close");
    response.end("done\n");
  }, Number(url.searchParams.get("ms")));
});

const exit = () => process.exit(0);
const drain = () => server.close(exit);
const faults = {
  "keep-alive": drain,
  unflushed: drain,
  deadline: () => {
    drain();
    setTimeout(exit, 1000);
  },
  timer: () => {
    server.close();
    setTimeout(exit, 1000);
  },
  "raise-again": () => {
    fs.writeSync(1, "shutting down\n");
    process.kill(process.pid, "SIGTERM");
  },
  "late-errors": () => {
    poolEnded = true;
    setTimeout(drain, 800);
  },
  // Node removes the file by itself, so a second link brings it back.
  "socket-file": () => {
    fs.linkSync(socketFile, `${socketFile}.kept`);
    server.close(() => fs.renameSync(`${socketFile}.kept`, socketFile));
  },
};
process.once("SIGTERM", () => {
  stopping = true;
  faults[fault]();
});
server.listen(socketFile ? { path: socketFile } : { host: "127.0.0.1", port: process.env.PORT });
