const http = require('node:http');
const net = require('node:net');
const { setTimeout: sleep } = require('node:timers/promises');

const unfinished = new Set();
const idle = new Set(); // Connections that carry no request.
let stopping = false;

const server = http.createServer(async (request, response) => {
  const { socket } = request;
  idle.delete(socket);
  unfinished.add(response);
  // 'close' comes when the last byte is flushed, which may be long after end().
  response.on('close', () => {
    unfinished.delete(response);
    if (!server.listening) socket.end(() => socket.destroy());
    else if (!socket.destroyed) idle.add(socket);
  });
  // Without this a client keeps its connection, and the drain never ends.
  if (stopping) response.setHeader('Connection', 'close');

  const url = new URL(request.url, 'http://localhost');
  if (url.pathname === '/healthz' && stopping) response.statusCode = 503;
  await sleep(Number(url.searchParams.get('ms'))); // /slow?ms=300
  request.resume().on('end', () => response.end('done\n'));
});

server.on('connection', (socket) => {
  idle.add(socket.on('close', () => idle.delete(socket)));
});

async function drain() {
  if (stopping) return;
  stopping = true;
  for (const response of unfinished) {
    if (!response.headersSent) response.setHeader('Connection', 'close');
  }
  // Behind a balancer, go on serving until it has stopped routing.
  await sleep(1000 * (process.env.LAG_SECONDS ?? 0));

  // Close only the listener: server.close() also cuts responses that are ended
  // but not yet flushed. Close pools in the callback.
  net.Server.prototype.close.call(server, () => process.exit(0));
  for (const socket of idle) socket.destroy();
  // Give up before the grace period ends.
  setTimeout(() => server.closeAllConnections(), 7000);
}

process.on('SIGTERM', drain).on('SIGINT', drain);
server.listen(process.env.PORT);
