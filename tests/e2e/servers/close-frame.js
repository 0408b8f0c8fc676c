// Accepts WebSockets, and on SIGTERM ends each with a close frame. Usage: node close-frame.js CODE
const crypto = require("node:crypto");
const http = require("node:http");

const code = Number(process.argv[2]);
const sockets = new Set();
const server = http.createServer((request, response) => response.end()).listen(process.env.PORT, "127.0.0.1");

server.on("upgrade", (request, socket) => {
  const key = `${request.headers["sec-websocket-key"]}258EAFA5-E914-47DA-95CA-C5AB0DC85B11`;
  const accept = crypto.createHash("sha1").update(key).digest("base64");
  socket.write(
    `HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Accept: ${accept}\r\n\r\n`,
  );
  sockets.add(socket.resume().on("error", () => {}).on("end", () => socket.end()));
});

process.on("SIGTERM", () => {
  server.close();
  for (const socket of sockets) if (socket.writable) socket.end(Buffer.from([0x88, 5, code >> 8, code & 255, ...Buffer.from("bye")]));
});
