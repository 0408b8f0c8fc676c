// Forwards a loopback port, which it writes to the file `port`, to a Unix socket.
// Usage: node forwarder.js SOCKET
const fs = require("node:fs");
const net = require("node:net");

const server = net.createServer({ allowHalfOpen: true }, (near) => {
  const far = net.connect({ path: process.argv[2], allowHalfOpen: true });
  near.on("error", () => far.destroy()).pipe(far);
  far.on("error", () => near.destroy()).pipe(near);
});
server.listen(0, "127.0.0.1", () => fs.writeFileSync("port", `${server.address().port}\n`));
