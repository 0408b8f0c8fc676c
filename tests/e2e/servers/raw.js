// Answers each path with fixed bytes, in pieces, and then ends the connection as told.
const net = require("node:net");

const ok = "HTTP/1.1 200 OK\r\n";
const chunked = `${ok}Transfer-Encoding: chunked\r\n\r\n`;
const END = (socket) => socket.end();
const RESET = (socket) => socket.resetAndDestroy();

const answers = {
  "/": [`${ok}Content-Length: 2\r\n\r\nok`],
  "/pieces": ["HTTP/1.", "1 200 OK\r\nContent-Le", "ngth: 4\r\n\r", "\nab", "cd"],
  "/chunks": [`${chunked}2;x=y\r\nab\r`, "\n3", "\r\ncde\r\n0\r\n", "Trailer: 1\r\n\r\n"],
  "/large": [`${ok}Content-Length: 300000\r\n\r\n${"x".repeat(300000)}`],
  "/until-close": ["HTTP/1.0 200 OK\r\n\r\nab", "cd", END],
  "/hints": [`HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n${ok}Content-Length: 2\r\n\r\nok`],
  "/empty": ["HTTP/1.1 204 No Content\r\nConnection: close\r\n\r\n"],
  "/nothing": [END],
  "/reset": [RESET],
  "/short": [`${ok}Content-Length: 4\r\n\r\nab`, END],
  "/short-reset": [`${ok}Content-Length: 4\r\n\r\nab`, RESET],
  "/short-chunks": [`${chunked}2\r\nab\r\n`, END],
  "/half-status": ["HTTP/1.1 2", END],
  "/short-head": [`${ok}X-A: b\r\n`, END],
  "/short-head-reset": [`${ok}X-A: b\r\n`, RESET],
  "/only-hints": ["HTTP/1.1 103 Early Hints\r\n\r\n", END],
  "/until-reset": ["HTTP/1.0 200 OK\r\n\r\nab", RESET],
  "/not-http": ["SSH-2.0-OpenSSH"],
  // These break the rules, and libcurl accepts them.
  "/bare-lines": ["HTTP/1.1 200 OK\nContent-Length: 2\n\nok"],
  "/bare-chunks": [`${chunked}2 \nab\n0\n\n`],
  "/no-reason": ["HTTP/1.1 200\r\nContent-Length: 2\r\n\r\nok"],
  "/odd-headers": [`${ok}X (a): b\x01\r\nX-Long: ${"x".repeat(70000)}\r\nContent-Length: 2\r\n\r\nok`],
  "/two-lengths": [`${ok}Content-Length: 9\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nab\r\n0\r\n\r\n`],
};

// It leaves out the port, which differs between instances.
function echo(request) {
  const lines = request.replace(/:\d{5}\r/, "\r").split("\r\n").sort().join("\n");
  return [`${ok}Content-Length: ${lines.length}\r\n\r\n${lines}`];
}

async function answer(socket, request) {
  const path = request.split(" ")[1];
  for (const piece of path.startsWith("/echo") ? echo(request) : answers[path]) {
    typeof piece === "string" ? socket.write(piece) : piece(socket);
    await new Promise((resolve) => setTimeout(resolve, 20));
  }
}

net
  .createServer({ noDelay: true }, (socket) => {
    socket.on("error", () => {}).on("data", (request) => answer(socket, String(request)));
  })
  .listen(process.env.PORT, "127.0.0.1");
